"""A metric for the LLM judge."""

from typing import Literal, Self

from pydantic import Field, model_validator

from evaluations.core.results import Description
from scenarios_app.spec.base import Label, Problem, Spec, Text, faults
from scenarios_app.spec.described_settings import choice_labels
from scenarios_app.spec.metrics import Metric

NOT_APPLICABLE = "not_applicable"
MOST_CATEGORIES = 50


class Levels(Spec):
    score_1: Text = Field(title="What earns a 1")
    score_2: Text = Field(title="What earns a 2")
    score_3: Text = Field(title="What earns a 3")
    score_4: Text = Field(title="What earns a 4")
    score_5: Text = Field(title="What earns a 5")


class Rubric(Metric):
    """The judge reads the call and answers your question: pass or fail, a score, a category or a value."""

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
        "agent", title="Whose conduct", description="The other side is context. A category or a value ignores this."
    )
    scoring: Literal["binary", "scale", "category", "value"] = Field(
        "binary",
        description="A category or a value describes the whole call, and never passes or fails it.",
        json_schema_extra=choice_labels(
            binary="Pass or fail",
            scale="A score from 1 to 5",
            category="One of your categories",
            value="A value from the call",
        ),
    )
    categories: list[Label] = Field(
        [],
        max_length=MOST_CATEGORIES,
        description="One to a line. Add one such as Other, for calls that fit none of the rest.",
        json_schema_extra={"only_if": ["scoring", "category"], "rows": 5},
    )
    rubric: Levels | None = Field(None, json_schema_extra={"only_if": ["scoring", "scale"]})
    model: Label | None = Field(None, description="Empty means the team's judge.")
    alone: bool = Field(False, title="Judge it in a request of its own, apart from the call's other rubrics")

    @property
    def describes(self) -> Description | None:
        return self.scoring if self.scoring == "category" or self.scoring == "value" else None

    @model_validator(mode="after")
    def _categories_fit(self) -> Self:
        if self.describes and "=" in self.name:
            raise faults(Problem(("name",), 'Its answers are searched as name=value, so the name cannot have "=".'))
        if self.scoring != "category":
            if self.categories:
                raise faults(Problem(("scoring",), 'Categories need "category" here.'))
            return self
        distinct = {category.lower() for category in self.categories}
        if NOT_APPLICABLE in distinct:
            raise faults(Problem(("categories",), f'The judge can always answer "{NOT_APPLICABLE}". Leave it out.'))
        if len(distinct) < max(len(self.categories), 2):
            raise faults(Problem(("categories",), "Give at least two categories, and each only once."))
        return self

    @model_validator(mode="after")
    def _levels_fit(self) -> Self:
        if self.scoring == "scale" and not self.rubric:
            raise faults(Problem(("rubric",), "A scale needs a description of each score, score_1 to score_5."))
        if self.scoring != "scale" and self.rubric:
            raise faults(Problem(("scoring",), 'Descriptions of scores need "scale" here.'))
        return self
