"""The strict base of every authored document, and errors that say where the fault is."""

import difflib
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    SerializerFunctionWrapHandler,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    model_serializer,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError

Row = dict[str, Any]
State = dict[str, list[Row]]
Path = tuple[str | int, ...]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]
Label = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")
]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=64, pattern=r"^[\w-]+$")]
Model = TypeVar("Model", bound=BaseModel)

# The context for validating what was accepted before. It must open even if a plug-in that it names has gone.
STORED = {"stored": True}
PROBLEMS_SHOWN = 10
PROBLEMS_SOUGHT = 100  # in one object or table; each costs a search for the nearest name
PROBLEMS_EXPLAINED = 20_000
PLAIN_MESSAGES = {
    "missing": "This is required.",
    "string_too_short": "Fill this in.",
    "model_type": "This must be an object, written {…}.",
    "dict_type": "This must be an object, written {…}.",
    "model_attributes_type": "This must be an object, written {…}.",
    "list_type": "This must be a list, written […].",
    "string_type": "This must be text, in double quotes.",
    "int_parsing": "This must be a whole number.",
    "int_from_float": "This must be a whole number.",
    "int_type": "This must be a whole number.",
    "float_parsing": "This must be a number.",
    "decimal_parsing": "This must be a number.",
    "too_short": "Add at least one.",
}


class Problem(NamedTuple):
    path: Path
    message: str

    @property
    def place(self) -> str:
        return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in self.path).lstrip(".")

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.path else self.message


class BadInput(Exception):
    """Something a user gave us cannot be used. The message names the source, the place and the mend."""

    def __init__(self, problems: str | Iterable[Problem], source: str = "") -> None:
        self.problems = [Problem((), problems)] if isinstance(problems, str) else list(problems)
        self.source = source

    def __str__(self) -> str:
        lines = [f"{self.source}: {problem}" if self.source else str(problem) for problem in self.problems]
        hidden = len(lines) - PROBLEMS_SHOWN
        return "\n".join([*lines[:PROBLEMS_SHOWN], f"and {hidden} more"] if hidden > 0 else lines)


def suggestion(word: str, known: Iterable[str]) -> str:
    choices = sorted(known)
    if nearest := difflib.get_close_matches(word[:100].lower(), choices, n=1):
        return f'Did you mean "{nearest[0]}"?'
    return f"Use one of: {', '.join(choices)}." if choices else "There are none to choose from."


def faults(*problems: Problem) -> PydanticCustomError:
    """For validators: an error that points at places below the model being validated."""
    return PydanticCustomError("faults", "{problems}", {"problems": problems})


@cache
def _keys_of(model: type[BaseModel]) -> frozenset[str]:
    return frozenset(field.alias or name for name, field in model.model_fields.items())


class Spec(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, dict) and (unknown := [key for key in data if key not in _keys_of(cls)]):
            keys = unknown[:PROBLEMS_SOUGHT]
            raise faults(*(Problem((key,), f"Unknown key. {suggestion(key, _keys_of(cls))}") for key in keys))
        return data

    def document(self) -> dict[str, Any]:
        """The shortest JSON form that loads back to an equal spec."""
        return self.model_dump(mode="json", exclude_defaults=True)


class TextOrSpec(Spec):
    """One that sets nothing but its `text_field` is written as that text alone."""

    model_config = ConfigDict(serialize_by_alias=True)
    text_field: ClassVar[str]

    @classmethod
    def from_text(cls, written: Any) -> Any:
        return written if isinstance(written, dict | cls) else {cls.text_field: written}

    @model_serializer(mode="wrap")
    def _shortest(self, write: SerializerFunctionWrapHandler) -> Any:
        fields = type(self).model_fields
        is_plain = all(value == fields[name].default for name, value in self if name != self.text_field)
        return getattr(self, self.text_field) if is_plain else write(self)


class Record(BaseModel):
    """Logs carry extra keys of their own, so unlike an authored document a record ignores them."""

    model_config = ConfigDict(frozen=True, defer_build=True, coerce_numbers_to_str=True)


def is_stored(info: ValidationInfo) -> bool:
    return info.context == STORED


def parse(model: type[Model], data: Any, source: str = "", at: Path = (), *, stored: bool = False) -> Model:
    try:
        return model.model_validate(data, context=STORED if stored else None)
    except ValidationError as error:
        if (count := error.error_count()) > PROBLEMS_EXPLAINED:
            message = f"This has {count:,} faults, too many to list. Check that it is in the right format."
            raise BadInput([Problem(at, message)], source) from None
        raise BadInput(
            [Problem(at + path, message) for path, message in problems_in(error.errors(), data)], source
        ) from None


def problems_in(details: Iterable[Any], data: Any) -> list[Problem]:
    """Pydantic's errors about `data`, in our own words."""
    return [problem for detail in details for problem in _problems(detail, data)]


def _problems(detail: ErrorDetails, data: Any) -> list[Problem]:
    path, context, kind = _path_in(data, detail), detail.get("ctx", {}), detail["type"]
    if kind == "faults":
        return [Problem(path + below, message) for below, message in context["problems"]]
    if kind in ("union_tag_invalid", "union_tag_not_found"):
        path = (*path, context["discriminator"].strip("'"))
        if "tag" not in context:
            return [Problem(path, PLAIN_MESSAGES["missing"])]
        known = context["expected_tags"].replace("'", "").split(", ")
        return [Problem(path, f'"{context["tag"][:80]}" is not known. {suggestion(context["tag"], known)}')]
    if kind == "string_pattern_mismatch":
        names_only = context["pattern"].endswith("-]+$")
        return [Problem(path, "Use only letters, digits, _ and -." if names_only else "Keep this on one line.")]
    if kind == "too_short" and context["min_length"] > 1:
        return [Problem(path, f"Add at least {context['min_length']}.")]
    message = PLAIN_MESSAGES.get(kind) or detail["msg"].removeprefix("Value error, ")
    message = message.replace("Input should", "This must")
    return [Problem(path, message if message.endswith("?") else f"{message.rstrip('.')}.")]


def _path_in(data: Any, detail: ErrorDetails) -> Path:
    """Pydantic's location, less the union tags that the user never wrote."""
    path: list[str | int] = []
    for part in detail["loc"]:
        if (isinstance(data, Mapping) and part in data) or (isinstance(data, list) and isinstance(part, int)):
            path.append(part)
            data = data[part]  # type: ignore[index]
    return (*path, detail["loc"][-1]) if detail["type"] == "missing" else tuple(path)
