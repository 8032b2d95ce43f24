"""What every check has."""

from collections.abc import Iterable
from typing import Any, Self

from pydantic import ConfigDict

from evaluations.checks.moves import Mistake, Move
from evaluations.core.call import Speaker
from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence
from evaluations.facts.finding import Finding
from scenarios_app.spec.metrics import CheckSpec


class Check(CheckSpec):
    """A subclass needs a docstring, a `label`, its settings as fields, `read_back` and `evaluate`."""

    model_config = ConfigDict(coerce_numbers_to_str=True)  # a blank may be filled with a number

    def evaluate(self, evidence: Evidence) -> CheckResult:
        raise NotImplementedError

    def ideal(self, moves: list[Move]) -> list[Move]:
        """The self-test's ideal call, with whatever this check needs of it beyond its `demands`."""
        return moves

    def mistakes(self, ideal: list[Move]) -> Iterable[Mistake]:
        """The ideal call gone wrong, in each way that this check exists to catch."""
        return ()

    def compared(self, evidence: Evidence) -> list[Any]:
        """The values from tools on which its outcome rests. It is undecided if one is masked."""
        return []

    def awaits(self, tool: str) -> bool:
        """On one turn's answer: does it need to know that this tool succeeded in an earlier turn?"""
        demands = self.demands()
        return demands is not None and tool in demands.awaited_tools

    def in_group(self, group: Speaker) -> Self:
        """This check as a scorecard's Agent or Caller group means it."""
        return self

    def finding(self, evidence: Evidence, *needs_words: Speaker, needs_tools: bool = False) -> Finding:
        """Words the result. It is undecided if the call lacks the words or the tool log that are needed."""
        aim = self.name or self.read_back().removesuffix(".")
        return Finding(evidence, self.kind, aim, f"Not met: {aim}", needs_tools=needs_tools, needs_words=needs_words)
