"""Why the call ended."""

from collections.abc import Iterator
from typing import Self

from pydantic import Field, model_validator

from evaluations.checks.base import Check
from evaluations.checks.moves import Ending, Mistake, Move
from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence
from scenarios_app.spec.base import Label, Problem, faults
from scenarios_app.spec.wording import listed, quoted


class EndReason(Check):
    """The call ended in an accepted way. Reasons are the source's own, as a call's page shows them."""

    label = "End reason"
    fits_a_turn = False
    one_of: list[Label] = Field([], title="Must be one of", description="One to a line.")
    none_of: list[Label] = Field([], title="Must not be any of", description="One to a line.")

    @model_validator(mode="after")
    def _lists_some(self) -> Self:
        if not (self.one_of or self.none_of):
            raise faults(Problem(("one_of",), "List at least one reason, here or as one that it must not be."))
        return self

    def evaluate(self, evidence: Evidence) -> CheckResult:
        finding, reason = self.finding(evidence), (evidence.call.end_reason or "").strip()
        if not reason:
            return finding.undecided("The call does not say why it ended.")
        allowed, refused = ({each.casefold() for each in reasons} for reasons in (self.one_of, self.none_of))
        if reason.casefold() in refused or (allowed and reason.casefold() not in allowed):
            return finding.not_done(f"The call ended with {quoted(reason)}, which is not accepted.")
        return finding.passed(f"The call ended with {quoted(reason)}.")

    def read_back(self) -> str:
        parts = []
        if self.one_of:
            parts.append(f"with {listed([quoted(reason) for reason in self.one_of], 'or')}")
        if self.none_of:
            parts.append(f"not with {listed([quoted(reason) for reason in self.none_of], 'or')}")
        return f"Have a call that ends {listed(parts)}."

    def ideal(self, moves: list[Move]) -> list[Move]:
        accepted = (reason for reason in self.one_of if reason not in self.none_of)
        return [*moves, Ending(next(accepted, "an ordinary ending"))]

    def mistakes(self, ideal: list[Move]) -> Iterator[Mistake]:
        reason = self.none_of[0] if self.none_of else "something else"
        yield Mistake(f"the reason for ending is {quoted(reason)}", [*ideal, Ending(reason)])
