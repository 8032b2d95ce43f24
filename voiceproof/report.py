"""What `run` and `grade` return."""

from collections.abc import Sequence

from pydantic import Field

from evaluations.core.call import CallRecord
from evaluations.core.gate import PASSED, gate
from evaluations.core.results import Grade
from evaluations.core.run_report import RunReport
from evaluations.core.summary import Summary, Tabulator
from scenarios_app.spec.base import BadInput

REASONS_SHOWN = 10


class Report(RunReport):
    """The fields of `--json`. From `run`, `records` holds what was said and done in each of the `calls`."""

    records: list[CallRecord] = Field(default_factory=list, exclude=True)

    @classmethod
    def of(cls, summary: Summary, grades: list[Grade], records: Sequence[CallRecord] = ()) -> "Report":
        return cls.model_construct(**dict(summary), calls=grades, records=list(records))

    def assert_passed(self, min_pass_rate: float | None = None) -> None:
        """Raises AssertionError, with the reasons, where the command would not exit with 0."""
        __tracebackhide__ = True
        if min_pass_rate is not None and not 0 <= min_pass_rate <= 1:
            raise BadInput("Give a share from 0 to 1, like 0.9.", "min_pass_rate")
        if gate(self, min_pass_rate, None).status != PASSED:
            raise AssertionError(self._in_words(min_pass_rate))

    def _in_words(self, min_pass_rate: float | None) -> str:
        """The reasons come first, since a test runner's summary shows only one line."""
        lines = [
            f"{reason.example or reason.title} ({reason.calls:,} {reason.verdict})"
            for reason in self.reasons[:REASONS_SHOWN]
        ]
        return "\n".join([*lines, gate(self, min_pass_rate, None).sentence])

    def __bool__(self) -> bool:
        """Or `assert report` would hold whatever happened."""
        return self.meets(None)

    def __str__(self) -> str:
        return self._in_words(None)

    def __repr__(self) -> str:
        return f"<Report: {self.passed:,} passed, {self.failed:,} failed, {self.inconclusive:,} inconclusive>"


def summary_of(grades: Sequence[Grade]) -> Summary:
    tabulator = Tabulator()
    for grade in grades:
        tabulator.add(grade)
    return tabulator.summary()
