"""Acting out a list of tool calls and words on a scenario's sandbox, and grading the call that results."""

from typing import Any, cast

from evaluations.checks.base import Check
from evaluations.checks.ended_by import EndedByCheck
from evaluations.checks.moves import Ending, FailedUse, Move, Pause, Press, Says, Use
from evaluations.core.call import CallRecord, EndedBy
from evaluations.facts.evidence import NOTHING_TAUGHT, Taught
from evaluations.grading.checked import CheckedCall, deciding
from evaluations.grading.grading import evidence_of
from evaluations.grading.known_tools import described
from evaluations.grading.selftest import examples
from evaluations.grading.selftest.blame import with_needs_of
from evaluations.grading.selftest.scripted import ActedScript
from scenarios_app.spec.expectations import Expectations
from scenarios_app.spec.phrases import Phrases
from scenarios_app.spec.refusals import Refusal
from scenarios_app.spec.sandbox import Sandbox, Stage
from scenarios_app.spec.scenario import Scenario

STATE_KINDS = ("final_state", "more_than_one_")
GREETING = Says("I have a request.", "caller")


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
        self.ended_by: EndedBy = "caller"
        self._ended_by_tool: EndedBy | None = None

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
            case Press():
                self.events.append({"type": "keys", "speaker": "agent", "digits": move.keys, "at_ms": self.now_ms})
            case Pause():
                self.now_ms = max(self.now_ms + move.ms, 0)
            case Ending():
                self.end_reason = move.reason or self.end_reason
                self.end_ms = max(self.end_ms, move.after_ms)
                self.ended_by = move.by or self.ended_by

    def record(self) -> CallRecord:
        facts: dict[str, Any] = {"duration_ms": max(self.now_ms, self.end_ms), "end_reason": self.end_reason}
        facts["ended_by"] = self._ended_by_tool or self.ended_by
        if not self.stage.backend.shares_state:
            facts |= {"initial_state": self.stage.state, "final_state": self.sandbox.state}
        return CallRecord.model_validate({"events": self.events}).model_copy(update=facts)

    def _say(self, move: Says) -> None:
        text = str(next(iter(examples.meeting(move.words)), "Hm."))
        times = {"start_ms": self.now_ms, "end_ms": self.now_ms + move.ms}
        self.events.append({"type": "speech", "speaker": move.speaker, "text": text, "script_turn": move.turn, **times})
        self.now_ms += move.ms
        self.end_ms = max(self.end_ms, self.now_ms)

    def _log(self, use: Use, refusal: str | None) -> None:
        tool = self.stage.tools.get(use.name)
        if tool and tool.ends_call and refusal is None and not self._ended_by_tool:
            self._ended_by_tool = "agent" if tool.ends_call == "hang_up" else "transfer"
        both = {"id": len(self.events), "at_ms": self.now_ms}
        self.events.append({"type": "tool_call", "name": use.name, "args": use.args, **described(tool), **both})
        self.events.append({"type": "tool_result", "ok": refusal is None, "result": refusal, **both})


class Theatre:
    """Where a scenario has alternatives, each is acted out by itself."""

    def __init__(
        self, scenario: Scenario, stage: Stage, phrases: Phrases | None, alternative: Expectations | None = None
    ) -> None:
        self.scenario, self.stage, self.phrases, self.alternative = scenario, stage, phrases, alternative
        self.script = ActedScript(scenario)
        parts = [scenario.expectations, *([alternative] if alternative else [])]
        demands = scenario.demands.including(alternative.all_demands) if alternative else scenario.demands
        self.expected = self.script.planned_first(demands)
        self._ended_by = next((part.ended_by for part in parts if part.ended_by), None)
        self._of_whole_call = cast(list[Check], [check for part in parts for check in part.checks])
        endings = [check for part in parts for check in part.all_checks if isinstance(check, EndedByCheck)]
        # The checks that act out mistakes of their own, each with the number of its turn if it has one.
        self.tried: list[tuple[Check, int | None]] = [(check, None) for check in [*self._of_whole_call, *endings]]
        self.tried += [(check, number) for number, checks in self.script.checks.items() for check in checks]
        # The checks that may name more arguments for a call that the scenario's short keys require.
        self.checks = [check for check, _ in self.tried]
        if alternative:
            self.checks += cast(list[Check], alternative.all_checks)
        # What the team's own system would do to its data cannot be known here, so that is left out.
        self.state_is_hidden = stage.backend.shares_state and self.expected.checks_state
        self._graded: dict[str, CheckedCall] = {}

    def sandbox_after(self, moves: list[Move]) -> Sandbox:
        sandbox = Sandbox(self.stage)
        for move in moves:
            if isinstance(move, Use):
                attempt(sandbox, move)
        return sandbox

    def in_full(self, moves: list[Move], *, is_idle: bool = False) -> list[Move]:
        """The agent's moves as a whole call, with what each check needs of an ideal one."""
        scripted, left = self.script.acted(moves, is_idle=is_idle)
        ending = [Ending(by=self._ended_by)] if self._ended_by and not is_idle else []
        whole_call = [*scripted, *with_needs_of(self._of_whole_call, [GREETING, *left]), *ending]
        return [move for move in whole_call if not (is_idle and isinstance(move, Press))]

    def grade(self, whole_call: list[Move]) -> CheckedCall:
        """Planning asks about the same moves many times."""
        if (key := repr(whole_call)) not in self._graded:
            take = Take(self.stage)
            for move in whole_call:
                take.act(move)
            checked = self._checked(take.record(), NOTHING_TAUGHT)
            # Acted words are bare values like "branch", which claim nothing however odd they look to the reader.
            if unsure := [sentence for result in checked.checks for sentence in result.unsure]:
                checked = self._checked(take.record(), Taught(sentences=dict.fromkeys(unsure, "neither")))
            self._graded[key] = checked
        return self._graded[key]

    def _checked(self, call: CallRecord, taught: Taught) -> CheckedCall:
        return CheckedCall(evidence_of(call, self.scenario, self.phrases, taught), self.scenario, self.alternative)

    def faults(self, moves: list[Move], *, is_idle: bool = False) -> list[str]:
        """Why these moves would not pass. One of `tried` that an acted call cannot decide is no fault."""
        checked = self.grade(self.in_full(moves, is_idle=is_idle))
        own = (checked.result_of(check) for check, _ in self.tried)
        untried = [result for result in own if result.outcome == "skipped"]
        hidden = STATE_KINDS if self.stage.backend.shares_state else ()
        faults = (result for result in deciding(checked.checks) if result not in untried)
        return [result.reason for result in faults if not result.kind.startswith(hidden)]
