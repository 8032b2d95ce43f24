"""Giving the values of a draft their types, since an editor or a spreadsheet row holds them as text."""

from collections.abc import Mapping
from typing import Any

from scenarios_app.spec.base import BadInput, Path, Problem, parse
from scenarios_app.spec.cells import read_cell
from scenarios_app.spec.fields import TypedField
from scenarios_app.spec.values import PLACEHOLDER, matcher_of

# Under these keys the user's own names and values begin, and an empty text is a value like any other.
OWN_VALUES = (
    *("args", "args_match", "final_state", "state_changes", "rows"),
    *("context", "variations", "result", "schema", "value"),
)
LISTS_OF_WORDS = ("tags", "if_asked", "choices", "facts", "useful_phrases", "claims", "not_claims", "acknowledgements")
TODAY = TypedField.model_construct(name="Today", type="date")
# What the editors put in a list for an item that has not been filled in yet.
BLANK_ITEM = {"$blank": True}


def _without_blanks(value: Any) -> Any:
    """An empty box means "not given"."""
    if isinstance(value, list):
        return [_without_blanks(part) for part in value]
    if not isinstance(value, dict) or matcher_of(value)[0]:
        return value
    kept = {key: part if key in OWN_VALUES else _without_blanks(part) for key, part in value.items() if part != ""}
    for key in LISTS_OF_WORDS:
        if isinstance(kept.get(key), list):
            kept[key] = [word for word in kept[key] if str(word).strip()]
    return kept


class Typist:
    """Types a draft in place. A draft of the wrong shape is left for pydantic to describe."""

    MISSHAPEN = (AttributeError, TypeError, KeyError)

    def __init__(self, draft: Any) -> None:
        self.draft = _without_blanks(draft)
        self.problems: list[Problem] = []
        self.blanks: dict[str, TypedField] = {}

    def parsed(self, model: Any) -> Any:
        try:
            spec = parse(model, self.draft)
        except BadInput as error:
            reported = {problem.path for problem in self.problems}
            self.problems += [problem for problem in error.problems if problem.path not in reported]
        if self.problems:
            raise BadInput(self.problems)
        return spec

    def row(self, row: Any, fields: Mapping[str, TypedField], path: Path) -> None:
        for name, value in row.items():
            row[name] = self.value(value, fields.get(name), (*path, name))

    def value(self, value: Any, field: TypedField | None, path: Path) -> Any:
        match matcher_of(value):
            case "$one_of", list(choices):
                given = [choice for choice in choices if choice not in ("", BLANK_ITEM)]
                return {"$one_of": [self.value(choice, field, path) for choice in given]}
            case "$unordered", items:
                return {"$unordered": self.value(items, field, (*path, "$unordered"))}
            case "$range", bounds:
                return {"$range": {end: self.value(v, field, path) for end, v in bounds.items() if v != ""}}
            case "$date", str(day) if field and field.type == "date" and PLACEHOLDER.fullmatch(day):
                value = day
            case None, _ if isinstance(value, dict | list):
                return self._nested(value, field, path)
        if field and isinstance(value, str) and field.type not in ("text", "any"):
            return self._read(value, field, path)
        return value

    def _nested(self, value: dict[str, Any] | list[Any], field: TypedField | None, path: Path) -> Any:
        if value == BLANK_ITEM:
            self.problems.append(Problem(path, "Fill this in, or remove it."))
            return ""
        if isinstance(value, list):
            return [self.value(item, field and field.part(index), (*path, index)) for index, item in enumerate(value)]
        return {key: self.value(part, field and field.part(key), (*path, key)) for key, part in value.items()}

    def _read(self, text: str, field: TypedField, path: Path) -> Any:
        if field is not TODAY and (whole := PLACEHOLDER.fullmatch(text)):
            self.blanks.setdefault(whole[1], field)
        if PLACEHOLDER.search(text):
            return {"$date": text} if field.type == "date" and field is not TODAY else text
        try:
            return read_cell(field, text)
        except ValueError as error:
            self.problems.append(Problem(path, f"{error}."))
            return text
