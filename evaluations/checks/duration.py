"""How long the call lasted."""

import math
from collections.abc import Iterator
from typing import Self

from pydantic import Field, model_validator

from evaluations.checks.base import Check
from evaluations.checks.bounds import between, check_bounds, within
from evaluations.checks.moves import Ending, Mistake, Move
from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence


class Duration(Check):
    """The call lasted neither too short nor too long a time."""

    label = "Duration"
    fits_a_turn = False
    min_seconds: float | None = Field(None, ge=0, title="At least, in seconds")
    max_seconds: float | None = Field(None, gt=0, title="At most, in seconds")

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        check_bounds(self, "min_seconds", "max_seconds")
        return self

    def evaluate(self, evidence: Evidence) -> CheckResult:
        if evidence.call.duration_ms is None:
            return self.finding(evidence).undecided("The call's length is not known.")
        seconds = evidence.call.duration_ms / 1000
        return within(
            self.finding(evidence), f"The call lasted {seconds:g} seconds", seconds, self.min_seconds, self.max_seconds
        )

    def read_back(self) -> str:
        return f"Have a call that lasts {between(self.min_seconds, self.max_seconds)} seconds."

    def ideal(self, moves: list[Move]) -> list[Move]:
        return [*moves, Ending(after_ms=math.ceil(self.min_seconds * 1000))] if self.min_seconds else moves

    def mistakes(self, ideal: list[Move]) -> Iterator[Mistake]:
        if self.max_seconds:
            yield Mistake("the agent takes too long", [*ideal, Ending(after_ms=math.ceil(self.max_seconds * 1000) + 1)])
