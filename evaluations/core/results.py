"""What grading a call produces."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer

from evaluations.core.call import Cause
from scenarios_app.spec.base import Row

Outcome = Literal["passed", "failed", "skipped", "error"]
Verdict = Literal["passed", "failed", "inconclusive"]
Usd = Annotated[Decimal, PlainSerializer(float, when_used="json")]


class Result(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class RowDifference(Result):
    """`expected` is what was asked for, `actual` what was found, and `columns` where the two disagree."""

    table: str
    status: Literal["matched", "missing", "unexpected", "different"]
    change: Literal["held", "added", "changed", "removed"] = "held"
    expected: Row | None = None
    actual: Row | None = None
    columns: list[str] = []


class CheckResult(Result):
    """`title` is the same in every call that ends this way, so failures group by it. `reason` is this call's own."""

    kind: str
    outcome: Outcome
    title: str
    reason: str
    mandatory: bool = True
    cause: Cause | None = None
    events: list[int] = Field(default_factory=list)
    rows: list[RowDifference] = Field(default_factory=list)


class Timing(Result):
    t0_ms: int | None = None
    first_sound_ms: int | None = None
    first_useful_answer_ms: int | None = None
    task_complete_ms: int | None = None
    response_latency_ms: float | None = None
    response_rate: float | None = None
    answered: int = 0
    missed: int = 0
    interruptions: int = 0
    unknown: dict[str, str] = {}


class Grade(Result):
    id: str | None = None
    scenario: str | None = None
    verdict: Verdict
    cause: Cause | None = None
    tool_accuracy: float | None = None
    checks: list[CheckResult] = []
    timing: Timing
    cost_usd: Usd | None = None
    cost_complete: bool = False
    caller_usd: Usd | None = None

    @property
    def deciding(self) -> list[CheckResult]:
        """The checks that kept this call from passing."""
        outcomes = ("failed",) if self.verdict == "failed" else ("skipped", "error")
        return [check for check in self.checks if check.mandatory and check.outcome in outcomes]

    @property
    def reasons(self) -> dict[str, str]:
        """Sentences by the title to group them under. An outage leaves many checks undecided, but is one reason."""
        checks = self.deciding if self.verdict == "failed" else self.deciding[:1]
        return {check.title: check.reason for check in checks}
