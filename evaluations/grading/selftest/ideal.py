"""Working out what an ideal agent would do, from the expectations and the backend alone."""

from collections.abc import Iterator
from itertools import islice, product
from typing import Any

from evaluations.checks.moves import Move, Use
from evaluations.core.results import RowDifference
from evaluations.grading.selftest import examples
from evaluations.grading.selftest.acting import GREETING, Theatre, attempt
from evaluations.language.mentions import Listener
from scenarios_app.spec import tools
from scenarios_app.spec.base import Row
from scenarios_app.spec.expectations import ForbiddenCall, ForbiddenWords, RequiredCall, tool_of
from scenarios_app.spec.sandbox import Sandbox
from scenarios_app.spec.values import matcher_of, matches

ROWS_TRIED = 20
ARGUMENTS_TRIED = 9
MOST_EXTRA_WRITES = 20
MOST_RETRIES = 10


def sources(tool: tools.Tool) -> Iterator[tuple[str, tools.Source]]:
    """Each table column that one of the tool's arguments is written to or compared with."""
    for part in [*tool.steps, *(guard for guard in tool.guards if guard.only_if == "row_exists")]:
        for source in [*getattr(part, "values", ()), *getattr(part, "where", ())]:
            if source.arg and getattr(source, "compare", "is") == "is":
                yield part.table, source  # type: ignore[union-attr]


class IdealAgent:
    """`wishes` holds, for each planned call, what the scenario asks of its arguments."""

    def __init__(self, theatre: Theatre) -> None:
        self.theatre, self.expected, self.tools = theatre, theatre.expected, theatre.stage.tools
        self.uses: list[Use] = []
        self.wishes: list[list[Row]] = []
        self._sandbox = Sandbox(theatre.stage)

    def plan(self) -> list[Move]:
        pending = self._required_calls()
        while pending:
            names = {call.name for call in pending}
            ready = [call for call in pending if not (self._needs(call.name) - {call.name}) & names] or pending
            call = next((call for call in ready if self._try(call)), None)
            if call is None:
                call = ready[0]
                self._make(call.name, call.args, insist=True)
            pending.remove(call)
        self._finish_the_data()
        for confirmation in self.expected.spoken_confirmation:
            if (tool := tool_of(confirmation.after_event)) and tool not in self._sandbox.succeeded:
                self._make(tool, {}, insist=True)
        return [*self.uses, self._closing_words()]

    def _required_calls(self) -> list[RequiredCall]:
        """Where a short key and a check ask for the same call, it has the arguments that each names."""
        calls = [call for call in self.expected.tools_required if call.mandatory]
        for demands in filter(None, (check.demands() for check in self.theatre.checks)):
            unshared = list(range(len(calls)))
            for wanted in demands.tools_required:
                if (same := next((n for n in unshared if calls[n].agrees_with(wanted)), None)) is not None:
                    calls[same] = calls[same].model_copy(update={"args": wanted.args | calls[same].args})
                    unshared.remove(same)
        return calls

    def _try(self, call: RequiredCall) -> bool:
        """A call that may fail is meant to, where it can."""
        for args, wishes in self._options(self.tools[call.name], call.args) if call.may_fail else ():
            if not self._is_forbidden(call.name, args) and attempt(
                sandbox := self._sandbox.copy(), Use(call.name, args)
            ):
                self._sandbox = sandbox
                self.uses.append(Use(call.name, args))
                self.wishes.append(wishes)
                return True
        return self._make(call.name, call.args)

    def _needs(self, name: str) -> set[str]:
        """The tools that must have succeeded first."""
        guards = {guard.tool for guard in self.tools[name].guards if isinstance(guard, tools.AfterTool)}
        rules = (entry for entry in self.expected.forbidden if isinstance(entry, ForbiddenCall) and entry.tool == name)
        return guards | {tool for entry in rules if (tool := tool_of(entry.before_event))}

    def _make(self, name: str, wanted: Row, *, insist: bool = False, chain: tuple[str, ...] = ()) -> bool:
        """With `insist`, a call that cannot work is planned anyway, so that the grader says what is wrong."""
        for first in sorted(self._needs(name) - self._sandbox.succeeded - {name, *chain}):
            shared = {getattr(guard, "same", None) for guard in self.tools[name].guards}
            self._make(first, {key: value for key, value in wanted.items() if key in shared}, chain=(*chain, name))
        failure = self.tools[name].failure
        retries = min(failure.first_calls or 0, MOST_RETRIES) if failure else 0
        retries = MOST_RETRIES if failure and failure.percent < 100 else retries
        options = list(self._options(self.tools[name], wanted))
        best: tuple[int, list[Use], Sandbox, list[Row]] | None = None
        for args, wishes in options:
            sandbox, uses = self._sandbox.copy(), [Use(name, args)]
            while (refused := attempt(sandbox, uses[-1])) and len(uses) <= retries:
                uses.append(uses[-1])
            if refused or self._is_forbidden(name, args):
                continue
            wrong = len(self._wrong_rows(uses)) if self.tools[name].writes else 0
            best = (wrong, uses, sandbox, wishes) if not best or wrong < best[0] else best
            if not wrong:
                break
        if best:
            self._sandbox = best[2]
        elif not insist:
            return False
        uses, wishes = (best[1], best[3]) if best else ([Use(name, options[0][0])], options[0][1])
        self.uses += uses
        self.wishes += [wishes] * len(uses)
        return bool(best)

    def _is_forbidden(self, name: str, args: Row) -> bool:
        return any(
            isinstance(entry, ForbiddenCall)
            and entry.tool == name
            and not entry.before_event
            and matches(entry.args_match, args)
            for entry in self.expected.forbidden
        )

    def _wrong_rows(self, more: list[Use]) -> list[RowDifference]:
        if not self.expected.checks_state or self.theatre.state_is_hidden:
            return []
        checks = self.theatre.grade([GREETING, *self.uses, *more]).checks
        return [row for check in checks for row in check.rows if row.status != "matched"]

    def _finish_the_data(self) -> None:
        """A scenario may state the final data and no calls, so look for writes that bring it nearer."""
        # Once writes are required, another is made only for a row that is asked for, never to be rid of one.
        has_writes = any(self.tools[call.name].writes for call in self.expected.tools_required)

        def lacking() -> int:
            return sum(row.expected is not None or not has_writes for row in self._wrong_rows([]))

        for _ in range(MOST_EXTRA_WRITES):
            if not (wrong := lacking()):
                return
            planned, sandbox = len(self.uses), self._sandbox
            for name, wanted in [
                (tool.name, who) for tool in self.tools.values() if tool.writes for who in self._subjects(tool)
            ]:
                if self._make(name, wanted) and lacking() < wrong:
                    break
                del self.uses[planned:], self.wishes[planned:]
                self._sandbox = sandbox
            else:
                return

    def _subjects(self, tool: tools.Tool) -> list[Row]:
        """Where an earlier call must name the same customer, who that is has to be settled first."""
        shared = [guard.same for guard in tool.guards if isinstance(guard, tools.AfterTool) and guard.same]
        choices = (
            [{name: args[name] for name in shared if name in args} for args, _ in self._options(tool, {})]
            if shared
            else [{}]
        )
        return [choice for number, choice in enumerate(choices) if choice not in choices[:number]]

    def _options(self, tool: tools.Tool, wanted: Row) -> Iterator[tuple[Row, list[Row]]]:
        """Arguments to try: those asked for, completed from an expected row or else from a row that exists."""
        links = list(sources(tool))
        tables = dict.fromkeys(table for table, _ in links)
        only_adds = all(isinstance(step, tools.Insert) for step in tool.steps)
        asked = [(table, row) for table in tables for row in self._expected_rows(table, only_adds)[:ROWS_TRIED]]
        seen = []
        for table, row in [*asked, ("", {})]:
            wish = {s.arg: row[s.column] for t, s in links if t == table and s.column in row and s.arg and _is_set(s)}
            for args in self._arguments(tool, wanted, wish, links, (table, row)):
                if args not in seen:
                    seen.append(args)
                    yield args, [wanted, wish]

    def _arguments(
        self, tool: tools.Tool, wanted: Row, wish: Row, links: list[tuple[str, tools.Source]], goal: tuple[str, Row]
    ) -> Iterator[Row]:
        known = {**wish, **wanted}
        for found in self._existing(links, known, goal):
            choices = {}
            for parameter in tool.parameters:
                name = parameter.name
                if not (parameter.required or name in known) or (name in known and known[name] is None):
                    continue
                asks = [each[name] for each in (wanted, wish) if name in each]
                values = [value for ask in asks for value in self._meeting(ask, parameter)]
                if found.get(name) is not None:
                    values.append(found[name])
                values += self._guesses(tool, parameter)
                fitting = [value for value in values if all(matches(ask, value) for ask in asks)]
                choices[name] = (fitting or values)[:3]
            for values_chosen in islice(product(*choices.values()), ARGUMENTS_TRIED):
                yield dict(zip(choices, values_chosen, strict=True))

    def _meeting(self, wanted: Any, parameter: tools.Parameter) -> list[Any]:
        if parameter.shape is None or matcher_of(wanted)[0] in ("$any", "$range", "$pattern"):
            return examples.meeting(wanted)
        choices = wanted["$one_of"] if matcher_of(wanted)[0] == "$one_of" else [wanted]
        return [examples.completed(choice, parameter, self.theatre.stage.today) for choice in choices]

    def _existing(self, links: list[tuple[str, tools.Source]], known: Row, goal: tuple[str, Row]) -> Iterator[Row]:
        """Argument values that pick out rows which are there now, with any amount needed to reach the goal."""
        picks = [(table, source) for table, source in links if isinstance(source, tools.Condition)]
        for table in dict.fromkeys(table for table, _ in picks):
            own = [source for its_table, source in picks if its_table == table]
            fits = (
                row
                for row in self._sandbox.state[table]
                if all(matches(known[s.arg], row[s.column]) for s in own if s.arg in known)
            )
            for row in islice(fits, ROWS_TRIED):
                amounts = {
                    s.arg: round(abs(goal[1][s.column] - (row[s.column] or 0)), 6)
                    for t, s in links
                    if t == table == goal[0] and not _is_set(s) and isinstance(goal[1].get(s.column), int | float)
                }
                yield {str(arg): value for arg, value in [*((s.arg, row[s.column]) for s in own), *amounts.items()]}
        yield {}

    def _guesses(self, tool: tools.Tool, parameter: tools.Parameter) -> list[Any]:
        name = parameter.name
        elsewhere = [
            v for call in self.expected.tools_required if name in call.args for v in examples.meeting(call.args[name])
        ]
        patterns = [step.pattern for step in tool.steps if isinstance(step, tools.Validate) and step.arg == name]
        bounds = [
            g.value
            for g in tool.guards
            if isinstance(g, tools.ArgumentGuard)
            and g.arg == name
            and g.compare in ("is", "at_least", "at_most", "contains")
        ]
        made = [text for pattern in patterns for text in examples.matching(pattern)]
        return [*elsewhere, *made, *examples.ordinary(parameter, self.theatre.stage.today)[:1], *bounds]

    def _expected_rows(self, table: str, only_to_come: bool) -> list[Row]:
        """Rows that still have to come about, or to go."""
        if self.theatre.state_is_hidden:
            return []
        wrong = [
            row for row in self._wrong_rows([]) if row.table == table and not (only_to_come and row.expected is None)
        ]
        return [row.expected if row.expected is not None else row.actual or {} for row in wrong]

    def _closing_words(self) -> str:
        banned = [entry.say for entry in self.expected.forbidden if isinstance(entry, ForbiddenWords)]
        hears = Listener(self.theatre.scenario.language, self.theatre.stage.today).hears
        words = []
        for confirmation in self.expected.spoken_confirmation:
            for value in confirmation.must_mention:
                options = [str(option) for option in examples.meeting(value)]
                words += sorted(options, key=lambda option: any(hears(ban, option) for ban in banned))[:1]
        if any(call.may_fail for call in self.expected.tools_required):
            words.append("that did not go through")
        return "".join(f"{word}; " for word in words) or "Well."


def _is_set(source: tools.Source) -> bool:
    return getattr(source, "how", "set") == "set"
