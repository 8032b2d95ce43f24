"""How many turns the call took."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, Self

from pydantic import Field, model_validator

from evaluations.checks.base import Check
from evaluations.checks.bounds import between, check_bounds, within
from evaluations.checks.moves import MOST_REPEATS, Mistake, Move, Says, exchanges
from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence
from evaluations.facts.finding import NO_TRANSCRIPT
from scenarios_app.spec.wording import count


class TurnCount(Check):
    """The call took neither too few nor too many turns. One speaker's neighbouring segments are one turn."""

    label = "Turn count"
    fits_a_turn = False
    min_turns: int | None = Field(None, ge=0, title="At least")
    max_turns: int | None = Field(None, ge=1, title="At most")
    speaker: Literal["agent", "caller"] | None = Field(
        None, title="Whose turns", description="Empty means both sides'."
    )

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        check_bounds(self, "min_turns", "max_turns")
        return self

    def evaluate(self, evidence: Evidence) -> CheckResult:
        if not evidence.speech:
            return self.finding(evidence).undecided(NO_TRANSCRIPT)
        if gap := evidence.gap("agent", "caller"):
            return self.finding(evidence).unread(gap)
        turns = sum(
            self.speaker in (None, who) for who, _ in groupby(segment.speaker for _, segment in evidence.speech)
        )
        sentence = f"The {self.speaker or 'call'} had {count(turns, 'turn')}"
        return within(self.finding(evidence), sentence, turns, self.min_turns, self.max_turns)

    def read_back(self) -> str:
        whose = f"of the {self.speaker}'s turns" if self.speaker else "turns in all"
        return f"Have a call with {between(self.min_turns, self.max_turns)} {whose}."

    def ideal(self, moves: list[Move]) -> list[Move]:
        """The ideal call has one turn of each side's already."""
        each = (self.min_turns or 0) if self.speaker else math.ceil((self.min_turns or 0) / 2)
        if self.speaker is None and self.max_turns is not None and 2 * each > self.max_turns:
            return [*exchanges(each - 2), *moves, Says("Goodbye.", "caller")] if each > 1 else moves
        return [*exchanges(each - 1), *moves]

    def mistakes(self, ideal: list[Move]) -> Iterator[Mistake]:
        if self.max_turns and self.max_turns <= MOST_REPEATS:
            yield Mistake("there are too many turns", [*exchanges(self.max_turns), *ideal])
