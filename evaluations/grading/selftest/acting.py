"""Acting out a list of tool calls and words on a scenario's sandbox, and grading the call that results."""

from typing import Any, NamedTuple

from evaluations.core.call import CallRecord
from evaluations.core.results import Grade
from evaluations.grading.grading import grade
from scenarios_app.spec.base import Row
from scenarios_app.spec.phrases import Phrases
from scenarios_app.spec.sandbox import Sandbox, Stage
from scenarios_app.spec.scenario import Scenario
from scenarios_app.spec.steps import Refusal

STATE_KINDS = ("final_state", "more_than_one_")


class Use(NamedTuple):
    name: str
    args: Row


Move = Use | str


def attempt(sandbox: Sandbox, use: Use) -> str | None:
    """Make the call, and return the refusal if there is one. A forwarded tool is taken to succeed."""
    try:
        if sandbox.stage.tools[use.name].forward:
            sandbox.admit(*use)
            sandbox.successes.append(use)
        else:
            sandbox.call(*use)
    except Refusal as refusal:
        return str(refusal)
    return None


class Theatre:
    def __init__(self, scenario: Scenario, stage: Stage, phrases: Phrases | None) -> None:
        self.stage, self.phrases = stage, phrases
        self.expected = scenario.expectations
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

    def grade(self, moves: list[Move]) -> Grade:
        """Planning asks about the same moves many times."""
        if (key := repr(moves)) not in self._grades:
            self._grades[key] = self._act_and_grade(moves)
        return self._grades[key]

    def _act_and_grade(self, moves: list[Move]) -> Grade:
        sandbox = Sandbox(self.stage)
        events: list[dict[str, Any]] = [{"type": "speech", "speaker": "caller", "text": "Hello."}]
        for number, move in enumerate(moves):
            if isinstance(move, str):
                events.append({"type": "speech", "speaker": "agent", "text": move})
                continue
            refusal, writes = attempt(sandbox, move), self.stage.tools[move.name].writes
            events.append({"type": "tool_call", "id": number, "name": move.name, "args": move.args, "writes": writes})
            events.append({"type": "tool_result", "id": number, "ok": refusal is None, "result": refusal})
        states = (
            {} if self.stage.backend.shares_state else {"initial_state": self.stage.state, "final_state": sandbox.state}
        )
        return grade(
            CallRecord.model_validate({"events": events}).model_copy(update=states), self.scenario, self.phrases
        )

    def faults(self, moves: list[Move]) -> list[str]:
        """Why these moves would not pass."""
        hidden = STATE_KINDS if self.stage.backend.shares_state else ()
        return [check.reason for check in self.grade(moves).deciding if not check.kind.startswith(hidden)]
