"""A metric for the LLM judge."""

from typing import Literal, Self

from pydantic import Field, model_validator

from scenarios_app.spec.base import Label, Problem, Spec, Text, faults
from scenarios_app.spec.described_settings import choice_labels
from scenarios_app.spec.metrics import Metric


class Levels(Spec):
    score_1: Text = Field(title="What earns a 1")
    score_2: Text = Field(title="What earns a 2")
    score_3: Text = Field(title="What earns a 3")
    score_4: Text = Field(title="What earns a 4")
    score_5: Text = Field(title="What earns a 5")


class Rubric(Metric):
    """The judge reads the call and answers your question: pass or fail, or a score from 1 to 5."""

    label = "Judge"
    kind: Literal["judge"]
    prompt: Text = Field(title="What the judge should decide", json_schema_extra={"rows": 4})
    reference: Text | None = Field(
        None,
        title="Reference",
        description="Optional. Facts for the judge to check answers against.",
        json_schema_extra={"rows": 2},
    )
    speaker: Literal["agent", "caller"] = Field(
        "agent", title="Whose conduct", description="The other side is context."
    )
    scoring: Literal["binary", "scale"] = Field(
        "binary", json_schema_extra=choice_labels(binary="Pass or fail", scale="A score from 1 to 5")
    )
    rubric: Levels | None = Field(None, json_schema_extra={"only_if": ["scoring", "scale"]})
    model: Label | None = Field(None, description="Empty means the team's judge.")
    alone: bool = Field(False, title="Judge it in a request of its own, apart from the call's other rubrics")

    @model_validator(mode="after")
    def _levels_fit(self) -> Self:
        if self.scoring == "scale" and not self.rubric:
            raise faults(Problem(("rubric",), "A scale needs a description of each score, score_1 to score_5."))
        if self.scoring == "binary" and self.rubric:
            raise faults(Problem(("scoring",), 'Descriptions of scores need "scale" here.'))
        return self
