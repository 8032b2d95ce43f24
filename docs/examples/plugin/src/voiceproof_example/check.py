"""A check that the agent lets the caller get a word in."""

from collections.abc import Iterator

from pydantic import Field

from voiceproof.plugins import Check, CheckResult, Evidence, Mistake, Move


class ShortTurns(Check):
    """The agent never talks for long without a break."""

    label = "Short turns"
    max_words: int = Field(40, ge=1, le=1000, title="At most this many words")

    def read_back(self) -> str:
        return f"Say at most {self.max_words} words at a time."

    def evaluate(self, evidence: Evidence) -> CheckResult:
        finding = self.finding(evidence, "agent")
        if not evidence.spoke("agent"):
            return finding.undecided("The transcript has nothing from the agent.")
        for passage in evidence.agent_passages:
            if len(passage.words) > self.max_words:
                return finding.failed(f"The agent said {len(passage.words)} words at once.", passage.events)
        return finding.passed("Every turn was short.")

    def mistakes(self, ideal: list[Move]) -> Iterator[Mistake]:
        yield Mistake("the agent talks at length", [*ideal, "word " * (self.max_words + 1)])
