"""From what an editor or a spreadsheet row holds, which is all text, to a typed and checked spec."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput, Path, Problem, parse
from scenarios_app.spec.blanks import unfilled
from scenarios_app.spec.cells import read_cell
from scenarios_app.spec.check_settings import LIST_CONTROLS, controls_of
from scenarios_app.spec.fields import TYPE_HINTS, TypedField
from scenarios_app.spec.fit import misfits
from scenarios_app.spec.limits import check_authored
from scenarios_app.spec.scenario import Scenario
from scenarios_app.spec.setting_text import json_in, loosely_typed, pairs_in, text_pairs_in
from scenarios_app.spec.values import PLACEHOLDER, matcher_of

# Under these keys the user's own names and values begin, and an empty text is a value like any other.
OWN_VALUES = ("args", "args_match", "final_state", "state_changes", "rows", "context", "variations", "result")
LISTS_OF_WORDS = ("tags", "if_asked", "choices", "facts", "useful_phrases", "claims", "not_claims", "acknowledgements")
TODAY = TypedField.model_construct(name="Today", type="date")
READERS_OF_TEXT: dict[str | None, Callable[[str], Any]] = {
    "text_pairs": text_pairs_in,
    "pairs": pairs_in,
    "json": json_in,
}


def scenario_from(draft: Any, backend: Backend | None) -> Scenario:
    check_authored(draft)
    typist = _Typist(draft)
    if backend:
        with suppress(*_Typist.MISSHAPEN):
            typist.scenario(backend)
    else:
        typist.problems.append(Problem(("backend",), "Choose the backend that this scenario runs on."))
    scenario = typist.parsed(Scenario)
    if backend and (problems := misfits(scenario, backend)):
        raise BadInput(problems)
    if problems := list(unfilled(scenario.variants[0].description, ("description",))):
        raise BadInput(problems)
    return scenario


def backend_from(draft: Any) -> Backend:
    check_authored(draft)
    typist = _Typist(draft)
    with suppress(*_Typist.MISSHAPEN):
        typist.backend()
    return typist.parsed(Backend)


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


def _fields(entries: list[Any]) -> dict[str, TypedField]:
    named = [entry for entry in entries if entry.get("name") and entry.get("type", "text") in TYPE_HINTS]
    return {e["name"]: TypedField.model_construct(name=e["name"], type=e.get("type", "text")) for e in named}


class _Typist:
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

    def scenario(self, backend: Backend) -> None:
        expected, context = self.draft.get("expected", {}), self.draft.get("input", {}).get("context", {})
        self._row(context, {"today": TODAY}, ("input", "context"))
        for group, name, args in (("tools_required", "name", "args"), ("forbidden", "tool", "args_match")):
            for index, call in enumerate(expected.get(group, [])):
                self._arguments(call.get(name), call.get(args, {}), backend, ("expected", group, index, args))
        self._state(expected, backend, ("expected",))
        for index, check in enumerate(expected.get("checks", [])):
            self._check(check, backend, ("expected", "checks", index))
        for table, rows in self.draft.get("setup", {}).get("rows", {}).items():
            self._rows(table, rows, backend, ("setup", "rows", table))
        for confirmation in expected.get("spoken_confirmation", []):
            confirmation["must_mention"] = [self._value(each, None, ()) for each in confirmation["must_mention"]]
        for entry in expected.get("forbidden", []):
            self._row(entry, {}, ())
        for row in self.draft.get("variations", []):
            row |= {name: loosely_typed(value) for name, value in row.items()}
        self.draft["blank_types"] = {
            name: field.type
            for name, field in self.blanks.items()
            if any(_needs_reading(field, row.get(name)) for row in self.draft.get("variations", []))
        }

    def _check(self, check: Any, backend: Backend, path: Path) -> None:
        controls = controls_of(check.get("kind"))
        for name, value in list(check.items()):
            control = controls.get(name)
            if control == "arguments":
                self._arguments(check.get("tool"), value, backend, (*path, name))
            elif control == "words":
                check[name] = self._value(value, None, (*path, name))
            elif control in LIST_CONTROLS and isinstance(value, list):
                check[name] = [self._value(each, None, (*path, name)) for each in value if str(each).strip()]
            elif control in READERS_OF_TEXT and isinstance(value, str):
                try:
                    check[name] = READERS_OF_TEXT[control](value)
                except BadInput as error:
                    self.problems.append(Problem((*path, name), str(error)))
        self._state(check, backend, path)

    def _arguments(self, name: Any, args: Any, backend: Backend, path: Path) -> None:
        if tool := backend.tool.get(name):
            self._row(args, {parameter.name: parameter for parameter in tool.parameters}, path)

    def _state(self, holder: Any, backend: Backend, path: Path) -> None:
        for table, rows in (holder.get("final_state") or {}).items():
            self._rows(table, rows, backend, (*path, "final_state", table))
        for table, changes in (holder.get("state_changes") or {}).items():
            for kind, rows in changes.items():
                self._rows(table, rows, backend, (*path, "state_changes", table, kind))

    def _rows(self, table: str, rows: Any, backend: Backend, path: Path) -> None:
        if table in backend.table:
            for index, row in enumerate(rows):
                self._row(row, backend.table[table].column, (*path, index))

    def backend(self) -> None:
        columns = {table.get("name"): _fields(table.get("columns", [])) for table in self.draft.get("tables", [])}
        for number, table in enumerate(self.draft.get("tables", [])):
            for index, row in enumerate(table.get("rows", [])):
                self._row(row, columns[table.get("name")], ("tables", number, "rows", index))
        for number, tool in enumerate(self.draft.get("tools", [])):
            parameters = _fields(tool.get("parameters", []))
            for index, parameter in enumerate(tool.get("parameters", [])):
                path = ("tools", number, "parameters", index, "choices")
                field = parameters.get(parameter.get("name"))
                parameter["choices"] = [self._value(each, field, path) for each in parameter.get("choices", [])]
            for group in ("guards", "steps"):
                for index, part in enumerate(tool.get(group, [])):
                    self._part(part, parameters, columns.get(part.get("table"), {}), ("tools", number, group, index))

    def _part(self, part: Any, parameters: Mapping[str, Any], columns: Mapping[str, Any], path: Path) -> None:
        if "value" in part:
            part["value"] = self._value(part["value"], parameters.get(part.get("arg")), (*path, "value"))
        if "result" in part:
            part["result"] = {name: loosely_typed(value) for name, value in part["result"].items()}
        for group in ("where", "values"):
            for index, source in enumerate(part.get(group, [])):
                if "value" in source:
                    field = columns.get(source.get("column"))
                    source["value"] = self._value(source["value"], field, (*path, group, index, "value"))

    def _row(self, row: Any, fields: Mapping[str, TypedField], path: Path) -> None:
        for name, value in row.items():
            row[name] = self._value(value, fields.get(name), (*path, name))

    def _value(self, value: Any, field: TypedField | None, path: Path) -> Any:
        match matcher_of(value):
            case "$one_of", choices:
                return {"$one_of": [self._value(choice, field, path) for choice in choices if choice != ""]}
            case "$range", bounds:
                return {"$range": {end: self._value(v, field, path) for end, v in bounds.items() if v != ""}}
            case "$date", str(day) if field and field.type == "date" and PLACEHOLDER.fullmatch(day):
                value = day
        if not (field and isinstance(value, str)) or field.type == "text":
            return value
        if field is not TODAY and (whole := PLACEHOLDER.fullmatch(value)):
            self.blanks.setdefault(whole[1], field)
        if PLACEHOLDER.search(value):
            return {"$date": value} if field.type == "date" and field is not TODAY else value
        try:
            return read_cell(field, value)
        except ValueError as error:
            self.problems.append(Problem(path, f"{error}."))
            return value


def _needs_reading(field: TypedField, cell: Any) -> bool:
    """Whether a variation's cell is not yet written as its field's values are."""
    try:
        return isinstance(cell, str) and read_cell(field, cell) not in (cell, {"$date": cell.lower()})
    except ValueError:
        return True
