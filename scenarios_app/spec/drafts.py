"""From what the scenario editor or a spreadsheet row holds to a typed and checked scenario."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput, Path, Problem
from scenarios_app.spec.blanks import unfilled
from scenarios_app.spec.cells import read_cell
from scenarios_app.spec.check_settings import LIST_CONTROLS, controls_of
from scenarios_app.spec.fields import TypedField
from scenarios_app.spec.fit import misfits
from scenarios_app.spec.limits import check_authored
from scenarios_app.spec.scenario import Scenario
from scenarios_app.spec.setting_text import json_in, loosely_typed, pairs_in, text_pairs_in
from scenarios_app.spec.typist import TODAY, Typist

READERS_OF_TEXT: dict[str | None, Callable[[str], Any]] = {
    "text_pairs": text_pairs_in,
    "pairs": pairs_in,
    "json": json_in,
}


def scenario_from(draft: Any, backend: Backend | None) -> Scenario:
    """`backend` is the one that the draft names, if there is one."""
    check_authored(draft)
    typist = _ScenarioTypist(draft, backend)
    with suppress(*Typist.MISSHAPEN):
        typist.scenario()
    scenario = typist.parsed(Scenario)
    if problems := misfits(scenario, backend):
        raise BadInput(problems)
    if problems := list(unfilled(scenario.variants[0].description, ("description",))):
        raise BadInput(problems)
    return scenario


class _ScenarioTypist(Typist):
    def __init__(self, draft: Any, backend: Backend | None) -> None:
        super().__init__(draft)
        self.backend = backend
        self.tools = backend.tool if backend else {}
        self.tables = backend.table if backend else {}

    def scenario(self) -> None:
        if self.draft.get("backend") and not self.backend:
            self.problems.append(Problem(("backend",), "Choose one of the team's backends, or none."))
        self._caller(self.draft.get("input", {}))
        expected = self.draft.get("expected", {})
        self._expectations(expected, ("expected",))
        for index, outcome in enumerate(expected.get("any_of", [])):
            self._expectations(outcome, ("expected", "any_of", index))
        for table, rows in self.draft.get("setup", {}).get("rows", {}).items():
            self._rows(table, rows, ("setup", "rows", table))
        for row in self.draft.get("variations", []):
            row |= {name: loosely_typed(value) for name, value in row.items()}
        self.draft["blank_types"] = {
            name: field.type
            for name, field in self.blanks.items()
            if any(_needs_reading(field, row.get(name)) for row in self.draft.get("variations", []))
        }

    def _caller(self, caller: Any) -> None:
        self.row(caller.get("context", {}), {"today": TODAY}, ("input", "context"))
        for number, turn in enumerate(caller.get("turns", [])):
            entries = turn.get("expect", []) if isinstance(turn, dict) else []
            for index, entry in enumerate(entries):
                if isinstance(entry, dict) and "kind" in entry:
                    self._check(entry, ("input", "turns", number, "expect", index))

    def _expectations(self, expected: Any, path: Path) -> None:
        for group, name, args in (("tools_required", "name", "args"), ("forbidden", "tool", "args_match")):
            for index, call in enumerate(expected.get(group, [])):
                self._arguments(call.get(name), call.get(args, {}), (*path, group, index, args))
        self._state(expected, path)
        for index, check in enumerate(expected.get("checks", [])):
            self._check(check, (*path, "checks", index))
        for confirmation in expected.get("spoken_confirmation", []):
            confirmation["must_mention"] = [self.value(each, None, ()) for each in confirmation["must_mention"]]
        for entry in expected.get("forbidden", []):
            if "say" in entry:
                entry["say"] = self.value(entry["say"], None, ())

    def _check(self, check: Any, path: Path) -> None:
        controls = controls_of(check.get("kind"))
        for name, value in list(check.items()):
            control = controls.get(name)
            if control == "arguments":
                self._arguments(check.get("tool"), value, (*path, name))
            elif control == "words":
                check[name] = self.value(value, None, (*path, name))
            elif control in LIST_CONTROLS and isinstance(value, list):
                check[name] = [self.value(each, None, (*path, name)) for each in value if str(each).strip()]
            elif control in READERS_OF_TEXT and isinstance(value, str):
                try:
                    check[name] = READERS_OF_TEXT[control](value)
                except BadInput as error:
                    self.problems.append(Problem((*path, name), str(error)))
        self._state(check, path)

    def _arguments(self, name: Any, args: Any, path: Path) -> None:
        parameters = self.tools[name].parameters if name in self.tools else []
        self.row(args, {parameter.name: parameter for parameter in parameters}, path)

    def _state(self, holder: Any, path: Path) -> None:
        for table, rows in (holder.get("final_state") or {}).items():
            self._rows(table, rows, (*path, "final_state", table))
        for table, changes in (holder.get("state_changes") or {}).items():
            for kind, rows in changes.items():
                self._rows(table, rows, (*path, "state_changes", table, kind))

    def _rows(self, table: str, rows: Any, path: Path) -> None:
        if table in self.tables:
            for index, row in enumerate(rows):
                self.row(row, self.tables[table].column, (*path, index))


def _needs_reading(field: TypedField, cell: Any) -> bool:
    """Whether a variation's cell is not yet written as its field's values are."""
    try:
        return isinstance(cell, str) and read_cell(field, cell) not in (cell, {"$date": cell.lower()})
    except ValueError:
        return True
