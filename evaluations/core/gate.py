"""Whether a run lets a build through, and why."""

from typing import NamedTuple

from evaluations.core.comparison import Comparison
from evaluations.core.summary import Summary, too_inconclusive, two_rates_in_words
from scenarios_app.spec.wording import count, percent, quoted

PASSED, FAILED, INCONCLUSIVE = 0, 1, 3


class Gate(NamedTuple):
    status: int
    sentence: str


def gate(summary: Summary, minimum_rate: float | None, comparison: Comparison | None) -> Gate:
    """With a baseline and no minimum, failures that the baseline had too are let through."""
    status, sentence = _by_verdicts(summary, minimum_rate, comparison)
    early = f"It stopped early, after {summary.due:,} of {count(summary.planned, 'trial')}." if summary.saved else ""
    return Gate(status, " ".join(filter(None, [sentence, two_rates_in_words(summary), early])))


def _by_verdicts(summary: Summary, minimum_rate: float | None, comparison: Comparison | None) -> Gate:
    if summary.too_inconclusive:
        return Gate(
            INCONCLUSIVE,
            f"{summary.inconclusive:,} of {count(summary.due, 'trial')} have no verdict, which is over 10%.",
        )
    if comparison and comparison.regressed:
        return Gate(FAILED, f"There is a regression from the baseline. {comparison.sentence}")
    rate = f"The pass rate is {percent(summary.pass_rate.value)}"
    if minimum_rate is not None and not summary.meets(minimum_rate):
        return Gate(FAILED, f"{rate}, below the minimum of {percent(minimum_rate)}.")
    if comparison:
        return _without_a_regression(summary, comparison, has_minimum=minimum_rate is not None)
    if minimum_rate is not None:
        return Gate(PASSED, f"{rate}, which meets the minimum of {percent(minimum_rate)}.")
    return Gate(
        PASSED if summary.meets(None) else FAILED, f"{summary.passed:,} of {count(summary.due, 'trial')} passed."
    )


def _without_a_regression(summary: Summary, comparison: Comparison, *, has_minimum: bool) -> Gate:
    """That none was found lets the build through only if one could have been."""
    if too_inconclusive(comparison.before.inconclusive, comparison.before.planned):
        return Gate(INCONCLUSIVE, "Over 10% of the baseline has no verdict. Make a new one.")
    if not comparison.scenarios:
        return Gate(INCONCLUSIVE, comparison.sentence)
    unpaired = set(comparison.unpaired)
    if not has_minimum and (new := next((s for s in summary.scenarios if s.failed and s.id in unpaired), None)):
        return Gate(FAILED, f"{quoted(new.id)} failed, and the baseline has no result for this version of it.")
    if (worst := comparison.scenarios[0]).difference.value == -1:
        fell = f"{quoted(worst.id)} always passed and now always fails"
        return Gate(INCONCLUSIVE, f"{fell}, but with so few repeats that could be chance. Play more.")
    return Gate(PASSED, f"There is no regression from the baseline. {comparison.sentence}")
