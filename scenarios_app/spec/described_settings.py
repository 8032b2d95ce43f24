"""How each setting of a pydantic model is asked for. Every form that is made from a model starts here."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from scenarios_app.spec.base import Row

# The first follow from a setting's type. The others are named by a "control" in its `json_schema_extra`.
Control = (
    Literal["text", "integer", "number", "boolean", "choice", "lines", "text_pairs", "pairs", "json"]
    | Literal["words", "phrases", "tool", "tools", "arguments"]
)
PLAIN_CONTROLS: dict[str, Control] = {"string": "text", "integer": "integer", "number": "number", "boolean": "boolean"}


class Setting(NamedTuple):
    """A setting inside another is named like "rubric.score_1". It shows `only_if` a setting has a given value.

    `labels` words each of the `choices`, by its text.
    """

    name: str
    control: Control
    label: str
    help: str
    default: Any
    choices: list[Any]
    labels: dict[str, str]
    rows: int | None
    only_if: list[str] | None


def choice_labels(**labels: str) -> dict[str, Any]:
    """For the `json_schema_extra` of a `Literal`: how the form words each choice. `unset` words the empty one."""
    return {"labels": labels}


@cache
def settings_of(model: type[BaseModel]) -> list[Setting]:
    return list(_settings(schema_of(model, _WithLabels), "", None))


def schema_of(model: type[BaseModel], generator: type[GenerateJsonSchema] = GenerateJsonSchema) -> Row:
    """Its JSON Schema with no references, so that it can stand inside any other."""
    schema = model.model_json_schema(schema_generator=generator)
    return _inlined(schema, schema.pop("$defs", {}))


def value_at(document: Any, name: str) -> Any:
    for key in name.split("."):
        document = document.get(key) if document else None
    return document


def document_of(settings: Iterable[Setting], typed: Mapping[str, Any]) -> Row:
    """From the values of a form, by their settings' names. An empty box means the model's default."""
    document: Row = {}
    for setting in settings:
        if setting.only_if and typed.get(setting.only_if[0]) != setting.only_if[1]:
            continue
        *outer, name = setting.name.split(".")
        is_filled = typed.get(setting.name) not in ("", None)
        if not (is_filled or setting.only_if):  # a group that was asked for is kept, so that its empty boxes are named
            continue
        holder = document
        for key in outer:
            holder = holder.setdefault(key, {})
        if is_filled:
            holder[name] = typed[setting.name]
    return document


def in_sentence_case(name: str) -> str:
    return name.replace("_", " ").capitalize()


class _WithLabels(GenerateJsonSchema):
    """A setting with no title is labelled after its own name, and never after its type's."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return True

    def get_title_from_name(self, name: str) -> str:
        return in_sentence_case(name)


def _inlined(part: Any, definitions: Row) -> Any:
    if isinstance(part, list):
        return [_inlined(each, definitions) for each in part]
    if not isinstance(part, dict):
        return part
    own = {key: _inlined(value, definitions) for key, value in part.items() if key != "$ref"}
    if "$ref" not in part:
        return own
    name = part["$ref"].rpartition("/")[2]
    others = {key: value for key, value in definitions.items() if key != name}  # a model may hold itself
    return _inlined(definitions.get(name, {}), others) | own


def _settings(schema: Row, prefix: str, only_if: list[str] | None) -> Iterator[Setting]:
    for name, stated in schema["properties"].items():
        setting = _unwrapped(stated)
        if isinstance(schema.get("default"), dict) and name in schema["default"]:
            setting["default"] = schema["default"][name]
        if "properties" in setting:
            yield from _settings(setting, f"{prefix}{name}.", setting.get("only_if"))
            continue
        labels = _labels(setting)
        yield Setting(
            name=prefix + name,
            control=_control(setting),
            label=setting["title"],
            help=setting.get("description", ""),
            default=setting.get("default"),
            choices=["", *setting["enum"]] if "" in labels else setting.get("enum", []),
            labels=labels,
            rows=setting.get("rows"),
            only_if=setting.get("only_if", only_if),
        )


def _unwrapped(stated: Any) -> Row:
    """A setting of several types, such as "a number or nothing", is asked for as the first."""
    if not isinstance(stated, dict):
        return {}
    return {**stated.get("anyOf", [{}])[0], **stated}


def _labels(setting: Row) -> dict[str, str]:
    given = setting.get("labels", {})
    labels = {text: given.get(text, in_sentence_case(text)) for text in map(str, setting.get("enum", []))}
    if labels and setting.get("default") is None:
        labels[""] = given.get("unset", "Not set")
    return labels


def _control(setting: Row) -> Control:
    if "control" in setting:
        return setting["control"]
    if "enum" in setting:
        return "choice"
    if _type_of(setting.get("items")) in PLAIN_CONTROLS:
        return "lines"
    values = [setting.get("additionalProperties"), *setting.get("patternProperties", {}).values()]
    if value_type := next(filter(None, map(_type_of, values)), None):
        return "text_pairs" if value_type in PLAIN_CONTROLS else "pairs"
    return PLAIN_CONTROLS.get(_type_of(setting), "json")


def _type_of(stated: Any) -> str:
    return _unwrapped(stated).get("type", "")
