"""A check that is kept as it was written, because no class can read it."""

from typing import Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from evaluations.checks.base import Check
from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence
from scenarios_app.spec.base import Row, parse
from scenarios_app.spec.metrics import Metric
from scenarios_app.spec.readback import with_fields


class UnreadCheck(Check):
    """Its plug-in is missing, has changed or is broken, or it has blanks that only a variation can fill."""

    label = "Not available"
    settings: Row = Field(exclude=True)
    why: str = Field(exclude=True)
    sentence: str = Field(exclude=True)

    @classmethod
    def holding(cls, document: Row, why: str, sentence: str) -> Self:
        common = {key: value for key, value in document.items() if key in Metric.model_fields}
        settings = {key: value for key, value in document.items() if key not in common}
        return parse(cls, {**common, "settings": settings, "why": why, "sentence": sentence})

    @model_serializer(mode="wrap")
    def _as_written(self, write: SerializerFunctionWrapHandler) -> Row:
        return {**write(self), **self.settings}

    def read_back(self) -> str:
        return f"{self.sentence}{with_fields(self.settings)}."

    def evaluate(self, evidence: Evidence) -> CheckResult:
        return CheckResult(
            kind=self.kind, outcome="error", title="A check could not be run", reason=self.why, cause="grader"
        )
