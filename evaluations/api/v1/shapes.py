"""What the API answers with. The description knows a shape by its class's name, so no two may share one."""

from datetime import date, datetime
from typing import Any

from ninja import Field, Schema

from evaluations.core.call import CallRecord
from evaluations.core.differences import CostChange, Interval
from evaluations.core.results import Grade
from evaluations.core.run_report import RunFacts
from evaluations.core.statistics import Rate
from evaluations.core.summary import Summary
from evaluations.dashboards.breakdown import Grouping, ToolFigures
from evaluations.dashboards.trends import Figures
from evaluations.insights.search.findings import Findings


class Refusal(Schema):
    detail: str


class Named(Schema):
    id: int
    name: str


class Document(Named):
    archived: bool
    version: int = Field(alias="current.number")
    updated_at: datetime


class ScenarioItem(Document):
    description: str
    backend: str = Field(alias="backend_name")
    is_draft: bool


class ScenarioWhole(ScenarioItem):
    file: dict[str, Any]

    @staticmethod
    def resolve_file(row: Any) -> dict[str, Any]:
        return row.current.spec.document()


class RunItem(Schema):
    id: int
    title: str
    agent: str = Field(alias="agent_version.owner.name")
    agent_version: int = Field(alias="agent_version.number")
    status: str
    message: str
    created_at: datetime
    finished_at: datetime | None
    planned: int
    passed: int
    failed: int
    inconclusive: int = Field(description="Of the trials that were played. A run's report adds those that were not.")
    saved: int = Field(description="The planned trials that stopping early left unplayed")
    pass_rate: Rate = Field(alias="counts.pass_rate")
    drafts_left_out: list[str]


class RunWhole(Summary):
    """The report of `voiceproof run --json`, without its calls. While `busy`, it is still changing."""

    run: RunFacts
    busy: bool


class CallItem(Schema):
    id: int
    external_id: str
    kind: str
    agent_id: int
    run_id: int | None
    started_at: datetime
    duration_ms: int | None
    end_reason: str
    disposition: str = Field(description="contained, transferred or abandoned. Empty where the ending is unknown.")
    verdict: str = Field(description="The grader's")
    task_verdict: str = Field(description="By a trial's checks, if it has a `conversation_verdict` too")
    conversation_verdict: str = Field(description="By a trial's criteria and must-pass metrics, if it has any")
    reviewed_verdict: str = Field(description="A reviewer's if it is `overruled`, and otherwise the grader's")
    overruled: bool
    fault: str | None = Field(description="As a reviewer sorted it: assistant, outside or grader")
    headline: str
    cost_usd: float | None
    agent_score: float | None
    caller_score: float | None

    @staticmethod
    def resolve_overruled(row: Any) -> bool:
        return bool(row.overrule)


class ReviewOut(Schema):
    reviewer: str
    reviewed_at: datetime | None
    why: str


class CallWhole(CallItem):
    call: CallRecord = Field(alias="evidence.record")
    grade: Grade | None
    review: ReviewOut | None

    @staticmethod
    def resolve_review(row: Any) -> Any:
        return row.review if row.fault else None

    @staticmethod
    def resolve_grade(row: Any) -> Grade | None:
        return next((grading.grade for grading in row.gradings.filter(current=True)), None)


class DeliveryItem(Schema):
    id: int
    received_at: datetime
    status: str = Field(description="waiting, stored, ignored or unreadable")
    message: str
    call_id: int | None


class TrialResult(Schema):
    call_id: int
    trial: int = Field(alias="call.trial.number")
    grade: Grade
    reviewed_verdict: str = Field(alias="call.reviewed_verdict")
    overruled: bool

    @staticmethod
    def resolve_overruled(row: Any) -> bool:
        return bool(row.call.overrule)


class Day(Figures):
    day: date


class FailureReason(Schema):
    title: str
    calls: int


class TrendsOut(Schema):
    """A day with no calls is left out. `movement` is the last seven days less the seven before."""

    kind: str
    since: date
    until: date
    verdicts: str
    time_zone: str
    complete: bool
    total: Figures
    movement: Interval
    cost_movement: CostChange = Field(description="The change in cost per success, as a share of the week before")
    days: list[Day]
    reasons: list[FailureReason]
    keys: list[str] = Field(description="What `by` can be")
    grouping: Grouping | None = Field(description="With `by`, the figures for each value of that key")
    tools: list[ToolFigures]


class InsightsOut(Findings):
    """The findings come largest first, and count only the calls that passed or failed."""

    complete: bool
    made_at: datetime | None
    topics: list[dict[str, Any]]
