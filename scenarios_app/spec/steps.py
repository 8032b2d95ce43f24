"""A tool as a pure function: (state, arguments) -> (state, result). Rows and tables are never changed in place."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from scenarios_app.spec import tools
from scenarios_app.spec.backend import Backend, Column
from scenarios_app.spec.base import Row, State
from scenarios_app.spec.values import at_most, compiled, matches, show, with_dates

ROWS_RETURNED = 50
FIRST_NUMBER = 1001


class Refusal(Exception):
    """The tool says no. The agent reads the message, and the state is as it was."""


def typed_arguments(tool: tools.Tool, args: Row) -> Row:
    typed = {}
    for parameter in tool.parameters:
        value = args.get(parameter.name)
        if value is None or (isinstance(value, str) and not value.strip()):
            # A schema can require an argument and yet let it be null or blank.
            may_be_empty = parameter.name in args and parameter.shape is not None and not parameter.schema_faults(value)
            if parameter.required and not may_be_empty:
                raise Refusal(f"{parameter.name} is required.")
            continue
        if faults := parameter.schema_faults(value):
            raise Refusal(f"{'; '.join(faults)}.")
        try:
            typed[parameter.name] = parameter.typed(value)
        except ValueError as error:
            raise Refusal(f"{error}.") from None
        if parameter.choices and not matches(choices := {"$one_of": parameter.choices}, value):
            raise Refusal(f"{parameter.name} must be {show(choices)}.")
    return typed


def _holds(actual: Any, compare: tools.Comparison, wanted: Any) -> bool:
    if compare in ("is", "is_not"):
        return matches(wanted, actual) == (compare == "is")
    return at_most(wanted, actual) if compare == "at_least" else at_most(actual, wanted)


@dataclass
class Invocation:
    backend: Backend
    args: Row
    today: date | None

    def check_guards(self, tool: tools.Tool, state: State, succeeded: Sequence[tuple[str, Row]]) -> None:
        for guard in tool.guards:
            if isinstance(guard, tools.AfterTool):
                same = {guard.same: self.args.get(guard.same)} if guard.same else {}
                allowed = any(name == guard.tool and matches(same, args) for name, args in succeeded)
            elif isinstance(guard, tools.ArgumentGuard):
                wanted = with_dates(guard.value, self.today)
                allowed = guard.arg not in self.args or _holds(self.args[guard.arg], guard.compare, wanted)
            else:
                enough = len(self._found(state[guard.table], guard.where)) >= guard.count
                allowed = enough == (guard.only_if == "row_exists")
            if not allowed:
                raise Refusal(guard.message)

    def run(self, tool: tools.Tool, state: State) -> tuple[State, Any]:
        result: Any = {}
        for step in tool.steps:
            state, part = self._step(step, state)
            result = result | part if isinstance(result, dict) and isinstance(part, dict) else part
        return state, result

    def _step(self, step: tools.Step, state: State) -> tuple[State, Any]:
        match step:
            case tools.Find():
                found = [state[step.table][index] for index in self._found(state[step.table], step.where)]
                if step.capacity:
                    return state, {"available": len(found) < step.capacity}
                return state, {"count": len(found), step.table: found[:ROWS_RETURNED]}
            case tools.Insert():
                rows = state[step.table]
                blank = {c.name: _next_number(c, rows) for c in self.backend.table[step.table].columns}
                row = self._assigned(blank, step)
                return {**state, step.table: [*rows, row]}, {"created": row}
            case tools.Update():
                rows = list(state[step.table])
                targets = self._targets(rows, step)
                for index in targets:
                    rows[index] = self._assigned(rows[index], step)
                return {**state, step.table: rows}, {"updated": [rows[index] for index in targets[:ROWS_RETURNED]]}
            case tools.Delete():
                gone = set(self._targets(state[step.table], step))
                kept = [row for index, row in enumerate(state[step.table]) if index not in gone]
                return {**state, step.table: kept}, {"deleted": len(gone)}
            case tools.Validate():
                if not compiled(step.pattern).fullmatch(str(self.args.get(step.arg, "")).strip()):
                    raise Refusal(f"{step.arg} is not valid.")
                return state, {"valid": True}
            case tools.Reply():
                return state, step.result
        raise Refusal("This tool runs in your own system, not in the sandbox.")

    def _value(self, source: tools.Source) -> Any:
        return self.args.get(source.arg) if source.arg else with_dates(source.value, self.today)

    def _found(self, rows: list[Row], where: Sequence[tools.Condition]) -> list[int]:
        """A condition on an optional argument that was left out does not apply."""
        indexes = list(range(len(rows)))
        for condition in where:
            if (wanted := self._value(condition)) is not None:
                indexes = [i for i in indexes if _holds(rows[i][condition.column], condition.compare, wanted)]
        return indexes

    def _targets(self, rows: list[Row], step: tools.Update | tools.Delete) -> list[int]:
        if all(self._value(condition) is None for condition in step.where):
            raise Refusal(f"Say which of the {step.table} you mean.")
        if not (indexes := self._found(rows, step.where)):
            raise Refusal(f"None of the {step.table} match.")
        return indexes

    def _assigned(self, row: Row, step: tools.Insert | tools.Update) -> Row:
        changed = dict(row)
        for source in step.values:
            if (value := self._value(source)) is None:
                continue
            if sign := {"add": 1, "subtract": -1}.get(getattr(source, "how", "")):
                value = f"{Decimal(str(row[source.column] or 0)) + sign * Decimal(str(value)):f}"
            try:
                changed[source.column] = self.backend.table[step.table].column[source.column].typed(value)
            except ValueError as error:
                raise Refusal(f"{error}.") from None
        return changed


def _next_number(column: Column, rows: list[Row]) -> Any:
    if not column.numbered:
        return None
    used = (str(row[column.name]).removeprefix(column.prefix) for row in rows)
    number = max((int(text) + 1 for text in used if text.isdecimal() and len(text) < 18), default=FIRST_NUMBER)
    return number if column.type == "integer" else f"{column.prefix}{number}"
