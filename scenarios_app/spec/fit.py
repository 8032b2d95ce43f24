"""Does a scenario speak of tools, tables and values that its backend really has?

A misspelt name would otherwise fail every agent, or forbid something that can never happen.
"""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any

from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import PROBLEMS_SOUGHT, Path, Problem, Row
from scenarios_app.spec.blanks import blamed_on_row, unfilled
from scenarios_app.spec.check_settings import metric_settings
from scenarios_app.spec.expectations import Demands, Expectations, ForbiddenCall, Rule, table_counted, tool_of
from scenarios_app.spec.field_problems import unknown, wanted_problems
from scenarios_app.spec.fields import TypedField
from scenarios_app.spec.metrics import CheckSpec
from scenarios_app.spec.scenario import Scenario

NO_BACKEND = Backend(name="none")
PLAYED = {"input", "setup", "expected", "phrases", "timing_anchors"}


def misfits(scenario: Scenario, backend: Backend | None) -> list[Problem]:
    """All that keeps a scenario from being played on this backend, or on none."""
    return unfilled_blanks(scenario) or backend_misfits(scenario, backend or NO_BACKEND)


def needs_backend(scenario: Scenario) -> bool:
    """Does it speak of tables, or set up tools?"""
    return bool(backend_misfits(scenario, NO_BACKEND))


def backend_misfits(scenario: Scenario, backend: Backend) -> list[Problem]:
    return _in_each_variant(scenario, _Fit(backend).problems)


def unfilled_blanks(scenario: Scenario) -> list[Problem]:
    """Not a rule of the format, since a stored scenario that has one must still open."""
    return _in_each_variant(scenario, lambda each: unfilled(each.model_dump(include=PLAYED, exclude_defaults=True)))


def _in_each_variant(scenario: Scenario, problems_of: Callable[[Scenario], Iterator[Problem]]) -> list[Problem]:
    template = scenario.document() if scenario.variations else {}
    found = (
        blamed_on_row(problem, template, number)
        for number, variant in enumerate(scenario.variants)
        for problem in problems_of(variant)
    )
    return list(dict.fromkeys(islice(found, PROBLEMS_SOUGHT * 10)))


class _Fit:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend

    def problems(self, scenario: Scenario) -> Iterator[Problem]:
        if (today := scenario.input.today) and not 1900 <= today.year <= 2999:  # days are counted from it, both ways
            yield Problem(("input", "context", "today"), "Give a date in the years 1900 to 2999.")
        for number, turn in enumerate(scenario.input.turns):
            for index, entry in enumerate(turn.expect):
                if isinstance(entry, CheckSpec):
                    yield from self._check(entry, ("input", "turns", number, "expect", index))
        yield from self._expectations(scenario.expected, ("expected",))
        for index, alternative in enumerate(scenario.expected.any_of):
            yield from self._expectations(alternative, ("expected", "any_of", index))
        for name in scenario.setup.tools:
            if name not in self.backend.tool:
                yield unknown(("setup", "tools", name), "tool", name, self.backend.tool)
        for table, rows in scenario.setup.rows.items():
            if table in self.backend.table:
                yield from self.backend.table[table].row_problems(rows, ("setup", "rows", table))
            else:
                yield unknown(("setup", "rows", table), "table", table, self.backend.table)
        if scenario.setup.rows and self.backend.outside and not self.backend.outside.reset_url:
            yield Problem(("setup", "rows"), "Starting rows need a reset address on the backend.")

    def _expectations(self, expected: Expectations, path: Path) -> Iterator[Problem]:
        for index, required in enumerate(expected.tools_required):
            yield from self._call(required, "name", "args", (*path, "tools_required", index))
        for index, entry in enumerate(expected.forbidden):
            yield from self._forbidden(entry, (*path, "forbidden", index))
        for index, confirmation in enumerate(expected.spoken_confirmation):
            place = (*path, "spoken_confirmation", index, "after_event")
            yield from self._tool(tool_of(confirmation.after_event), place)
        yield from self._state(expected, path)
        for index, check in enumerate(expected.checks):
            yield from self._check(check, (*path, "checks", index))

    def _check(self, check: CheckSpec, path: Path) -> Iterator[Problem]:
        for setting in metric_settings(type(check)):
            value, place = getattr(check, setting.name, None), (*path, setting.name)
            if setting.control == "tool":
                yield from self._tool(value, place)
            elif setting.control == "tools":
                for name in value or ():
                    yield from self._tool(name, place)
            elif setting.control == "arguments":
                yield from self._arguments(getattr(check, "tool", ""), value or {}, place)
        if demands := check.demands():
            yield from self._state(demands, path)
            for rule in demands.rules:
                yield from self._counted(rule, path)

    def _state(self, demands: Demands, path: Path) -> Iterator[Problem]:
        for table, rows in (demands.final_state or {}).items():
            yield from self._rows(table, rows, (*path, "final_state", table))
        for table, changes in (demands.state_changes or {}).items():
            for kind, rows in changes:
                yield from self._rows(table, rows, (*path, "state_changes", table), kind)
        if demands.checks_state and not self._state_is_readable():
            yield Problem(path, "The backend's data is in your own system, with no way to read it set up.")

    def _state_is_readable(self) -> bool:
        outside = self.backend.outside
        return bool(outside.state_url or outside.queries) if outside else not self.backend.shares_state

    def _forbidden(self, entry: Any, path: Path) -> Iterator[Problem]:
        if isinstance(entry, Rule):
            for tool in entry.tools:
                yield from self._tool(tool, (*path, "tools"))
            yield from self._counted(entry, (*path, "rule"))
            return
        if isinstance(entry, ForbiddenCall):
            yield from self._call(entry, "tool", "args_match", path)
        yield from self._tool(tool_of(entry.before_event), (*path, "before_event"))

    def _counted(self, rule: Rule, path: Path) -> Iterator[Problem]:
        if rule.noun and not table_counted(rule.noun, self.backend.table):
            yield unknown(path, "table", f"{rule.noun}s", self.backend.table)

    def _tool(self, name: str | None, path: Path) -> Iterator[Problem]:
        """Where we offer no tools, any name may be that of one which the agent runs itself."""
        if name and self.backend.tools and name not in self.backend.tool:
            yield unknown(path, "tool", name, self.backend.tool)

    def _call(self, call: Any, name_key: str, args_key: str, path: Path) -> Iterator[Problem]:
        yield from self._tool(name := getattr(call, name_key), (*path, name_key))
        yield from self._arguments(name, getattr(call, args_key), (*path, args_key))

    def _arguments(self, name: str, args: Row, path: Path) -> Iterator[Problem]:
        if tool := self.backend.tool.get(name):
            parameters = {parameter.name: parameter for parameter in tool.parameters}
            yield from _field_problems(args, parameters, "argument", path)

    def _rows(self, table: str, rows: list[Row], path: Path, *below: str) -> Iterator[Problem]:
        if table not in self.backend.table:
            yield unknown(path, "table", table, self.backend.table)
            return
        for index, row in enumerate(rows):
            yield from _field_problems(row, self.backend.table[table].column, "column", (*path, *below, index))


def _field_problems(values: Row, fields: Mapping[str, TypedField], kind: str, path: Path) -> Iterator[Problem]:
    for name, wanted in values.items():
        if name not in fields:
            yield unknown((*path, name), kind, name, fields)
        else:
            yield from wanted_problems(fields[name], wanted, (*path, name))
