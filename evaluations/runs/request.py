"""What it takes to ask for a run. The command sends this to a portal elsewhere, or acts on it itself."""

from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import Discriminator, Field, Tag

from evaluations.connectors.agent import AgentSpec
from evaluations.core.stages import CONDITIONS, STAGES
from evaluations.grading.scorecard import Scorecard
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import Label, Spec
from scenarios_app.spec.documents import ReferenceText
from scenarios_app.spec.scenario import MAX_REPEATS, Scenario

MAX_CONCURRENCY = 2000
Condition: Any = Literal[*CONDITIONS]
Stage: Any = Literal[*STAGES]
Named = Annotated[Label, Tag("name")]


def _form(value: Any) -> str:
    return "name" if isinstance(value, str) else "file"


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
