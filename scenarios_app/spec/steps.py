"""A tool as a pure function: (state, arguments) -> (state, result). Rows and tables are never changed in place."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from scenarios_app.spec import tools
from scenarios_app.spec.backend import Backend, Column
from scenarios_app.spec.base import Row, State
from scenarios_app.spec.comparisons import HOLDS, meeting, same
from scenarios_app.spec.refusals import Refusal
from scenarios_app.spec.values import compiled, matches, show, with_dates

if TYPE_CHECKING:
    from scenarios_app.spec.calculator import Calculator

ROWS_RETURNED = 50
MOST_ENTRIES = 200
FIRST_NUMBER = 1001
Source = TypeVar("Source", bound=tools.Source)


def typed_arguments(tool: tools.Tool, args: Row) -> Row:
    typed = {}
    for parameter in tool.parameters:
        value = args.get(parameter.name)
        # A schema can require an argument and yet let it be blank, or null, which counts as leaving it out.
        schema_decides = parameter.required and parameter.shape is not None and parameter.name in args
        if not schema_decides and (value is None or (isinstance(value, str) and not value.strip())):
            if parameter.required:
                raise Refusal(f"{parameter.name} is required.")
            continue
        if faults := parameter.schema_faults(value):
            raise Refusal(f"{'; '.join(faults)}.")
        if value is None:
            continue
        try:
            typed[parameter.name] = parameter.typed(value)
        except ValueError as error:
            raise Refusal(f"{error}.") from None
        if parameter.choices and not matches(choices := {"$one_of": parameter.choices}, value):
            raise Refusal(f"{parameter.name} must be {show(choices)}.")
    return typed


class Outcome(NamedTuple):
    """`answer` is a step's part of what the agent is told, and `value` is what the step's name stands for."""

    state: State
    answer: Any
    value: Any = None


@dataclass
class Invocation:
    """One call of a tool. `names` are what its formulas can use, and grow as its steps run."""

    backend: Backend
    tool: tools.Tool
    args: Row
    today: date

    @cached_property
    def names(self) -> Row:
        given = {parameter.name: self.args.get(parameter.name) for parameter in self.tool.parameters}
        return {"today": self.today.isoformat(), "args": self.args, **given}

    @cached_property
    def _calculator(self) -> "Calculator":
        from scenarios_app.spec.calculator import Calculator

        return Calculator()

    def check_guards(self, state: State, succeeded: Sequence[tuple[str, Row]]) -> None:
        for guard in self.tool.guards:
            if isinstance(guard, tools.AfterTool):
                earlier = [args for name, args in succeeded if name == guard.tool]
                allowed = any(not guard.same or self._has_same(guard.same, args) for args in earlier)
            elif isinstance(guard, tools.ArgumentGuard):
                wanted = with_dates(guard.value, self.today)
                allowed = guard.arg not in self.args or HOLDS[guard.compare](self.args[guard.arg], wanted)
            else:
                enough = len(self._found(state, guard.table, guard.where)) >= guard.count
                allowed = enough == (guard.only_if == "row_exists")
            if not allowed:
                raise Refusal(guard.message)

    def _has_same(self, name: str, earlier: Row) -> bool:
        return name in earlier and same(earlier[name], self.args.get(name))

    def run(self, state: State) -> tuple[State, Any]:
        result: Any = {}
        for step in self.tool.steps:
            if isinstance(step, tools.Forward):
                raise Refusal("This tool runs in your own system, not in the sandbox.")
            outcome = self._for_each(step, step.for_each, state) if step.for_each else self._if_due(step, state)
            if isinstance(step, tools.NamedStep) and step.name:
                # A step that did not run leaves the name to an earlier one, or else null.
                self.names[step.name] = outcome.value if outcome else self.names.get(step.name)
            if not outcome:
                continue
            state, answer = outcome.state, _told(step, outcome)
            if answer != {}:
                result = result | answer if isinstance(result, dict) and isinstance(answer, dict) else answer
            if isinstance(step, tools.Reply) and step.when:
                break
        return state, result

    def _for_each(self, step: tools.OwnStep, formula: str, state: State) -> Outcome | None:
        entries = self._calculator.value_of(formula, self.names, state) or []
        if not isinstance(entries, list) or len(entries) > MOST_ENTRIES:
            raise Refusal(f"{formula} must be a list of at most {MOST_ENTRIES} entries.")
        outcomes = []
        for entry in entries:
            self.names["each"] = entry
            if outcome := self._if_due(step, state):
                outcomes.append(outcome)
                state = outcome.state
        if isinstance(step, tools.NamedStep):
            return Outcome(state, {}, [outcome.value for outcome in outcomes])
        return next(iter(outcomes), None)

    def _if_due(self, step: tools.OwnStep, state: State) -> Outcome | None:
        return self._step(step, state) if all(self._holds(test, state) for test in step.when) else None

    def _holds(self, test: tools.Test, state: State) -> bool:
        if test.formula:
            actual = self._calculator.value_of(test.formula, self.names, state)
        else:
            actual = self.args.get(str(test.arg))
        return bool(actual) if test.value is None else HOLDS[test.compare](actual, with_dates(test.value, self.today))

    def _step(self, step: tools.OwnStep, state: State) -> Outcome:
        match step:
            case tools.Find():
                found = [state[step.table][index] for index in self._found(state, step.table, step.where)]
                if step.capacity:
                    return Outcome(state, {"available": len(found) < step.capacity}, len(found) < step.capacity)
                return Outcome(state, {"count": len(found), step.name or step.table: found[:ROWS_RETURNED]}, found)
            case tools.Get():
                return Outcome(state, {}, state[step.table][self._targets(state, step)[0]])
            case tools.Insert():
                rows = state[step.table]
                blank = {c.name: _next_number(c, rows) for c in self.backend.table[step.table].columns}
                row = self._assigned(blank, step, self._values(step.values, state))
                return Outcome({**state, step.table: [*rows, row]}, {"created": row}, row)
            case tools.Update():
                rows, targets = list(state[step.table]), self._targets(state, step)
                values = self._values(step.values, state)
                for index in targets:
                    rows[index] = self._assigned(rows[index], step, values)
                updated = [rows[index] for index in targets[:ROWS_RETURNED]]
                return Outcome({**state, step.table: rows}, {"updated": updated}, updated[0])
            case tools.Delete():
                rows, gone = state[step.table], set(self._targets(state, step))
                kept = [row for index, row in enumerate(rows) if index not in gone]
                return Outcome({**state, step.table: kept}, {"deleted": len(gone)}, rows[min(gone)])
            case tools.Compute():
                return Outcome(state, {}, self._calculator.value_of(step.formula, self.names, state))
            case tools.Validate():
                if not compiled(step.pattern).fullmatch(str(self.args.get(step.arg, "")).strip()):
                    raise Refusal(f"{step.arg} is not valid.")
                return Outcome(state, {"valid": True})
            case tools.Reply():
                return Outcome(state, step.result)
        assert isinstance(step, tools.Refuse)
        raise Refusal(step.message)

    def _values(self, sources: Sequence[Source], state: State) -> list[tuple[Source, Any]]:
        """Less those whose optional argument was left out, which do not apply."""
        return [(each, self._value(each, state)) for each in sources if not each.arg or each.arg in self.args]

    def _value(self, source: tools.Source, state: State) -> Any:
        if source.formula:
            return self._calculator.value_of(source.formula, self.names, state)
        return self.args[source.arg] if source.arg else with_dates(source.value, self.today)

    def _found(self, state: State, table: str, where: Sequence[tools.Condition]) -> list[int]:
        rows = state[table]
        indexes = list(range(len(rows)))
        for condition, wanted in self._values(where, state):
            fits, column = meeting(condition.compare, wanted), condition.column
            indexes = [index for index in indexes if fits(rows[index][column])]
        return indexes

    def _targets(self, state: State, step: tools.OnRows) -> list[int]:
        if all(condition.arg and condition.arg not in self.args for condition in step.where):
            raise Refusal(f"Say which of the {step.table} you mean.")
        if not (indexes := self._found(state, step.table, step.where)):
            raise Refusal(step.message or f"None of the {step.table} match.")
        return indexes

    def _assigned(self, row: Row, step: tools.OnTable, values: Sequence[tuple[tools.Source, Any]]) -> Row:
        changed = dict(row)
        for source, value in values:
            column = self.backend.table[step.table].column[source.column]
            try:
                if sign := {"add": 1, "subtract": -1}.get(getattr(source, "how", "")):
                    amount = Decimal(str(column.typed(value or 0)))
                    value = f"{Decimal(str(row[source.column] or 0)) + sign * amount:f}"
                changed[source.column] = None if value is None else column.typed(value)
            except ValueError as error:
                raise Refusal(f"{error}.") from None
            if value is not None and (faults := column.schema_faults(changed[source.column])):
                raise Refusal(f"{'; '.join(faults)}.")
        return changed


def _told(step: tools.OwnStep, outcome: Outcome) -> Any:
    if not isinstance(step, tools.NamedStep):
        return outcome.answer
    if step.quiet:
        return {}
    lists_rows = isinstance(step, tools.Find) and not (step.capacity or step.for_each)
    return {step.name: outcome.value} if step.name and not lists_rows else outcome.answer


def _next_number(column: Column, rows: list[Row]) -> Any:
    if not column.numbered:
        return None
    used = (str(row[column.name]).removeprefix(column.prefix) for row in rows)
    number = max((int(text) + 1 for text in used if text.isdecimal() and len(text) < 18), default=FIRST_NUMBER)
    return number if column.type == "integer" else f"{column.prefix}{number}"
