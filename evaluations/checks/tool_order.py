"""The order in which tools are called."""

from collections.abc import Iterator
from itertools import pairwise

from pydantic import Field

from evaluations.checks.base import Check
from evaluations.checks.moves import Mistake, Move, Use
from evaluations.checks.settings import Tools
from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence
from evaluations.facts.ordering import after_success, why_unordered
from scenarios_app.spec.expectations import Demands, Forbidden, ForbiddenCall, success_of
from scenarios_app.spec.wording import at


class ToolOrder(Check):
    """No tool is called until the one before it has succeeded. Later ones need not be called at all."""

    label = "Tool order"
    tools: Tools = Field(min_length=2, max_length=20, title="Tools, in order", description="One to a line.")

    def evaluate(self, evidence: Evidence) -> CheckResult:
        finding, unsure = self.finding(evidence, needs_tools=True), None
        for first, then in pairwise(self.tools):
            for use in evidence.uses_of(then)[:1]:
                answer = after_success(evidence.uses_of(first), use.started)
                called = f"{then} was called{at(use.call.at_ms)}"
                if answer is False:
                    return finding.failed(f"{called} before {first} had succeeded.", use.events)
                if answer is None:
                    unsure = finding.undecided(
                        f"{called}. {why_unordered(evidence.uses_of(first), [use.started])}", use.events
                    )
        return unsure or finding.passed(f"No call broke the order {', then '.join(self.tools)}.")

    def read_back(self) -> str:
        return f"Keep to the order {', then '.join(self.tools)}."

    def demands(self) -> Demands:
        early: list[Forbidden] = [
            ForbiddenCall.model_construct(tool=then, before_event=success_of(first))
            for first, then in pairwise(self.tools)
        ]
        return Demands.model_construct(forbidden=early)

    def mistakes(self, ideal: list[Move]) -> Iterator[Mistake]:
        for first, then in pairwise(self.tools):
            yield Mistake(f"{then} comes before {first}", [Use(then, {}), *ideal])
