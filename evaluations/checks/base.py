"""What every metric has."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from evaluations.core.call import Speaker
from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence
from evaluations.facts.finding import Finding
from scenarios_app.spec.base import Label, Problem, Spec, Text, faults
from scenarios_app.spec.values import compiled

# Set by the scorecard that uses a metric, and not in the library.
SCORECARD_FIELDS = ("weight", "must_pass")


class Metric(Spec):
    label: ClassVar[str]

    name: Label
    kind: str
    description: str = Field("", max_length=2000, description="Optional. For people; the judge does not read it.")
    weight: float = Field(1, gt=0, le=1000)
    must_pass: bool = False


class Check(Metric):
    def evaluate(self, evidence: Evidence, group: Speaker) -> CheckResult:
        raise NotImplementedError

    def compared(self, evidence: Evidence) -> list[Any]:
        """The values from tools on which its outcome rests. It is undecided if one is masked."""
        return []

    def finding(self, evidence: Evidence, *needs_words: Speaker, needs_tools: bool = False) -> Finding:
        return Finding(evidence, self.kind, self.name, self.name, needs_tools=needs_tools, needs_words=needs_words)


def _usable(pattern: str) -> str:
    compiled(pattern)
    return pattern


class AboutWords(Check):
    when_found: ClassVar[str] = "failed"

    text: Text | None = Field(None, title="Words", description="Whole words. Numbers count however they are said.")
    pattern: Annotated[Text, AfterValidator(_usable)] | None = Field(
        None, title="Or a pattern", description=r"Like R\d{5} for an R and five digits."
    )

    @property
    def wanted(self) -> Any:
        return {"$pattern": self.pattern} if self.pattern else self.text

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if (self.text is None) == (self.pattern is None) or (self.text and not any(map(str.isalnum, self.text))):
            raise faults(Problem(("text",), "Give either words or a pattern."))
        return self


Who = Annotated[
    Literal["agent", "caller"] | None, Field(title="Whose words", description="Empty means the group that uses it.")
]


def check_bounds(model: Any, low: str, high: str) -> None:
    least, most = getattr(model, low), getattr(model, high)
    if least is None and most is None:
        raise faults(Problem((high,), "Give a lowest value, a highest value or both."))
    if least is not None and most is not None and least > most:
        raise faults(Problem((high,), "This is below the lowest value."))
