"""Whether a run lets a build through, and why."""

from typing import NamedTuple

from evaluations.core.comparison import Comparison
from evaluations.core.summary import Summary
from portal.cli.report import FAILED, INCONCLUSIVE, PASSED
from scenarios_app.spec.wording import count, percent


class Gate(NamedTuple):
    status: int
    sentence: str


def gate(summary: Summary, minimum_rate: float | None, comparison: Comparison | None) -> Gate:
    """With a baseline and no minimum, failures that the baseline had too are let through."""
    if summary.too_inconclusive:
        return Gate(
            INCONCLUSIVE,
            f"{summary.inconclusive:,} of {count(summary.planned, 'trial')} have no verdict, which is over 10%.",
        )
    if comparison and comparison.regressed:
        return Gate(FAILED, f"There is a regression from the baseline. {comparison.sentence}")
    rate = f"The pass rate is {percent(summary.pass_rate.value)}"
    if minimum_rate is not None and not summary.meets(minimum_rate):
        return Gate(FAILED, f"{rate}, below the minimum of {percent(minimum_rate)}.")
    if comparison and not comparison.scenarios:
        return Gate(INCONCLUSIVE, comparison.sentence)
    if comparison:
        return Gate(PASSED, f"There is no regression from the baseline. {comparison.sentence}")
    if minimum_rate is not None:
        return Gate(PASSED, f"{rate}, which meets the minimum of {percent(minimum_rate)}.")
    return Gate(
        PASSED if summary.meets(None) else FAILED, f"{summary.passed:,} of {count(summary.planned, 'trial')} passed."
    )
