"""Acting out a list of tool calls and words on a scenario's sandbox, and grading the call that results."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from evaluations.checks.base import Check
from evaluations.checks.moves import Ending, FailedUse, Move, Pause, Says, Use
from evaluations.core.call import CallRecord
from evaluations.core.results import CheckResult, Grade
from evaluations.grading.grading import grade
from evaluations.grading.known_tools import described
from evaluations.grading.selftest import examples
from scenarios_app.spec.phrases import Phrases
from scenarios_app.spec.sandbox import Sandbox, Stage
from scenarios_app.spec.scenario import Scenario
from scenarios_app.spec.steps import Refusal

logger = logging.getLogger(__name__)
STATE_KINDS = ("final_state", "more_than_one_")
GREETING = Says("I have a request.", "caller")


class BrokenCheck(Exception):
    """A check's own part in the self-test raised an error. A plug-in's can raise anything."""


@contextmanager
def blamed_on(check: Check) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        logger.exception("The %s check broke", check.kind)
        raise BrokenCheck(f"The {check.kind} check broke: {error!r}.") from error


def attempt(sandbox: Sandbox, use: Use) -> str | None:
    """Make the call, and return the refusal if there is one. A forwarded tool is taken to succeed."""
    if use.name not in sandbox.stage.tools:
        return f"There is no tool called {use.name}."
    try:
        if sandbox.stage.tools[use.name].forward:
            sandbox.admit(*use)
            sandbox.successes.append(use)
        else:
            sandbox.call(*use)
    except Refusal as refusal:
        return str(refusal)
    return None


class Take:
    """One call, as it is being acted. Only speech and pauses take time."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.sandbox = stage, Sandbox(stage)
        self.events: list[dict[str, Any]] = []
        self.now_ms = self.end_ms = 0
        self.end_reason: str | None = None

    def act(self, move: Move) -> None:
        match move:
            case str():
                self._say(Says(move))
            case Says():
                self._say(move)
            case Use():
                self._log(move, attempt(self.sandbox, move))
            case FailedUse():
                self._log(Use(move.tool or next(iter(self.stage.tools), "a_tool"), {}), "It is not available.")
            case Pause():
                self.now_ms = max(self.now_ms + move.ms, 0)
            case Ending():
                self.end_reason = move.reason or self.end_reason
                self.end_ms = max(self.end_ms, move.after_ms)

    def record(self) -> CallRecord:
        facts: dict[str, Any] = {"duration_ms": max(self.now_ms, self.end_ms), "end_reason": self.end_reason}
        if not self.stage.backend.shares_state:
            facts |= {"initial_state": self.stage.state, "final_state": self.sandbox.state}
        return CallRecord.model_validate({"events": self.events}).model_copy(update=facts)

    def _say(self, move: Says) -> None:
        text = str(next(iter(examples.meeting(move.words)), "Hm."))
        times = {"start_ms": self.now_ms, "end_ms": self.now_ms + move.ms}
        self.events.append({"type": "speech", "speaker": move.speaker, "text": text, **times})
        self.now_ms += move.ms
        self.end_ms = max(self.end_ms, self.now_ms)

    def _log(self, use: Use, refusal: str | None) -> None:
        tool = self.stage.tools.get(use.name)
        both = {"id": len(self.events), "at_ms": self.now_ms}
        self.events.append({"type": "tool_call", "name": use.name, "args": use.args, **described(tool), **both})
        self.events.append({"type": "tool_result", "ok": refusal is None, "result": refusal, **both})


class Theatre:
    def __init__(self, scenario: Scenario, stage: Stage, phrases: Phrases | None) -> None:
        self.stage, self.phrases = stage, phrases
        self.expected = scenario.expectations.all_demands
        self.checks = cast(list[Check], scenario.expectations.checks)
        # What the team's own system would do to its data cannot be known here, so that is left out.
        self.state_is_hidden = stage.backend.shares_state and self.expected.checks_state
        self.scenario = scenario
        self._grades: dict[str, Grade] = {}

    def sandbox_after(self, moves: list[Move]) -> Sandbox:
        sandbox = Sandbox(self.stage)
        for move in moves:
            if isinstance(move, Use):
                attempt(sandbox, move)
        return sandbox

    def in_full(self, moves: list[Move]) -> list[Move]:
        """The agent's moves as a whole call, with what each check needs of an ideal one."""
        whole = [GREETING, *moves]
        for check in self.checks:
            with blamed_on(check):
                whole = list(check.ideal(whole))
        return whole

    def grade(self, whole_call: list[Move]) -> Grade:
        """Planning asks about the same moves many times."""
        if (key := repr(whole_call)) not in self._grades:
            take = Take(self.stage)
            for move in whole_call:
                take.act(move)
            self._grades[key] = grade(take.record(), self.scenario, self.phrases)
        return self._grades[key]

    def results_of_checks(self, whole_call: list[Move]) -> list[CheckResult]:
        """One for each of `checks`, whose results come last."""
        results = self.grade(whole_call).checks
        return results[len(results) - len(self.checks) :]

    def faults(self, moves: list[Move]) -> list[str]:
        """Why these moves would not pass. One of `checks` that an acted call cannot decide is no fault."""
        whole_call = self.in_full(moves)
        untried = [result for result in self.results_of_checks(whole_call) if result.outcome == "skipped"]
        hidden = STATE_KINDS if self.stage.backend.shares_state else ()
        deciding = self.grade(whole_call).deciding
        return [result.reason for result in deciding if result not in untried and not result.kind.startswith(hidden)]
