"""The keys that the agent must press, as in a phone menu."""

from collections.abc import Iterator

from pydantic import Field

from evaluations.checks.base import Check
from evaluations.checks.moves import Mistake, Move, Press
from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence
from scenarios_app.spec.caller import Keys


class KeysPressed(Check):
    """The agent pressed these keys, in this order, and no others."""

    label = "Keys pressed"
    keys: Keys = Field(title="The agent must press", description="For 2 and then 1 in the next menu, write 21.")

    def read_back(self) -> str:
        return f"Press {self.keys}, and no other key."

    def evaluate(self, evidence: Evidence) -> CheckResult:
        finding, presses = self.finding(evidence, "agent"), evidence.agent_presses
        if not presses and evidence.call.source:
            return finding.undecided("The source of this call may not record key presses.")
        if not presses:
            return finding.not_done(f"The agent pressed no key, and should have pressed {self.keys}.")
        pressed = "".join(presses.values())
        if _entered(pressed) == _entered(self.keys):
            return finding.passed(f"The agent pressed {pressed}.", presses)
        reason = f"The agent pressed {pressed}, not {self.keys}."
        if _entered(self.keys).startswith(_entered(pressed)):
            return finding.not_done(reason, presses)
        return finding.failed(reason, presses)

    def ideal(self, moves: list[Move]) -> list[Move]:
        return [*moves, Press(self.keys)]

    def mistakes(self, ideal: list[Move]) -> Iterator[Mistake]:
        without = [move for move in ideal if not isinstance(move, Press)]
        yield Mistake("the agent presses a wrong key", [*without, Press("1" if self.keys[0] == "9" else "9")])


def _entered(keys: str) -> str:
    """A # only closes an entry, unless it is all that was pressed."""
    return keys.replace("#", "") or keys
