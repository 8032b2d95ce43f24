"""Who must end the call."""

from collections.abc import Iterator

from evaluations.checks.base import Check
from evaluations.checks.moves import Ending, Mistake, Move, Use
from evaluations.core.call import EndedBy
from evaluations.core.results import CheckResult
from evaluations.facts.ending import ended_by
from evaluations.facts.evidence import Evidence
from evaluations.facts.finding import Finding

ASKED = {
    "agent": "End the call by hanging up.",
    "caller": "Stay on the line until the caller hangs up.",
    "transfer": "End the call by transferring it.",
}
DONE = {"agent": "The agent hung up", "caller": "The caller hung up", "transfer": "The call was transferred"}
MISSED = {
    "agent": "The agent did not hang up",
    "caller": "The agent did not stay on the line",
    "transfer": "The call was not transferred",
}


class EndedByCheck(Check):
    """A scenario's `ended_by`."""

    label = "Who ends the call"
    who: EndedBy

    def read_back(self) -> str:
        return ASKED[self.who]

    def evaluate(self, evidence: Evidence) -> CheckResult:
        finding = Finding(evidence, self.kind, DONE[self.who], MISSED[self.who])
        ender = ended_by(evidence.call)
        if ender is None:
            return finding.undecided("The call does not say who ended it.")
        if ender == self.who:
            return finding.passed(f"{finding.aim}.")
        reason = f"{finding.fault}. {DONE[ender]} instead."
        return finding.not_done(reason) if ender == "caller" else finding.failed(reason)

    def mistakes(self, ideal: list[Move]) -> Iterator[Mistake]:
        without_tools = [move for move in ideal if not isinstance(move, Use)]  # one of them may end the call
        if self.who == "caller":
            yield Mistake("the agent hangs up", [*without_tools, Ending(by="agent")])
        else:
            yield Mistake("the agent stays on the line", [*without_tools, Ending(by="caller")])
