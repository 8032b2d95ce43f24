"""What it takes to ask for a run. The command sends this to a portal elsewhere, or acts on it itself."""

from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from evaluations.connectors.agent import AgentSpec
from evaluations.core.comparison import Side
from evaluations.core.stages import CONDITIONS, STAGES
from evaluations.grading.scorecard import Scorecard
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import Label, Spec, parse
from scenarios_app.spec.documents import ReferenceText
from scenarios_app.spec.scenario import MAX_REPEATS, Scenario

MAX_CONCURRENCY = 2000
Condition: Any = Literal[*CONDITIONS]
Stage: Any = Literal[*STAGES]
Named = Annotated[Label, Tag("name")]
Trials = Annotated[int, Field(ge=0, le=10**7)]
RunNumber = Annotated[int, Field(ge=1, lt=2**63)]


def _form(value: Any) -> str:
    return "name" if isinstance(value, str) else "file"


class BaselineScenario(Spec):
    """One of the `scenarios` of a report."""

    id: str
    version: str | None = None
    passed: Trials
    failed: Trials
    inconclusive: Trials = 0

    @classmethod
    def all_of(cls, side: Side) -> list[Self]:
        return [parse(cls, each.model_dump(include=set(cls.model_fields)), side.name) for each in side.scenarios]


class StopEarly(Spec):
    """The gate that the run is to settle. A `baseline` is a run's number, or the counts of a report's scenarios."""

    min_pass_rate: float | None = Field(None, ge=0, le=1)
    baseline: RunNumber | list[BaselineScenario] | None = None

    @model_validator(mode="after")
    def _has_a_gate(self) -> Self:
        if self.min_pass_rate is None and self.baseline is None:
            raise ValueError("Give a min_pass_rate or a baseline, so that there is something to settle.")
        return self


class RunRequest(Spec):
    """An agent or a scenario is the name of one that the team has, or the content of its file."""

    agent: Annotated[Named | Annotated[AgentSpec, Tag("file")], Discriminator(_form)]
    suite: Label | None = None
    scenarios: list[Annotated[Named | Annotated[Scenario, Tag("file")], Discriminator(_form)]] = Field(
        [], max_length=5000
    )
    backends: list[Backend] = Field([], max_length=100)
    documents: list[ReferenceText] = Field([], max_length=1000)
    scorecard: Scorecard | None = None
    repeats: int | None = Field(None, ge=1, le=MAX_REPEATS)
    concurrency: int | None = Field(None, ge=1, le=MAX_CONCURRENCY)
    max_spend_usd: Decimal | None = Field(None, gt=0, le=10**7)
    stages: list[Stage] = []
    conditions: list[Condition] = []
    title: Label | None = None
    stop_early: StopEarly | None = None
