"""`any_of`: one alternative that holds is enough, and the call fails only if every one fails."""

from collections.abc import Sequence

from evaluations.core.results import CheckResult, Verdict
from evaluations.grading.checked import CheckedCall, deciding, verdict_by

ANY_OF = "any_of"
AIM = "One of the accepted outcomes came about"
BEST_FIRST = ("passed", "inconclusive", "failed")


def nearest(alternatives: Sequence[CheckedCall]) -> CheckedCall:
    return min(alternatives, key=_distance)


def _distance(checked: CheckedCall) -> tuple[int, int, float, int]:
    """Of two that fail, the nearer is the one of which more was done."""
    own = checked.of_alternative
    return (
        BEST_FIRST.index(verdict_by(checked.checks)),
        BEST_FIRST.index(verdict_by(own)),
        -sum(result.outcome == "passed" or bool(result.events) for result in own) / (len(own) or 1),
        len(deciding(checked.checks)),
    )


def verdicts(alternatives: Sequence[CheckedCall], chosen: CheckedCall) -> list[Verdict]:
    """An alternative also answers for a common check that comes out otherwise under it, such as an unasked write."""
    return [
        verdict_by([*each.of_alternative, *(result for result in each.common if result not in chosen.common)])
        for each in alternatives
    ]


def combined(alternatives: Sequence[CheckedCall], chosen: CheckedCall) -> CheckResult:
    """One result for all of them, in the words of the nearest."""
    which = f"outcome {alternatives.index(chosen) + 1} of {len(alternatives)}"
    verdict = verdict_by(chosen.of_alternative)
    shown = deciding(chosen.of_alternative) or [result for result in chosen.of_alternative if result.mandatory]
    reasons = " ".join(result.reason for result in shown)
    if verdict == "passed":
        title, reason = AIM, f"The checks of {which} hold. {reasons}" if shown else f"Only the judge decides {which}."
    elif verdict == "failed":
        title = "None of the accepted outcomes came about"
        reason = f"{title}. The nearest is {which}: {reasons}"
    else:
        title, reason = f"Not known: {AIM}", f"It is not known whether {which} came about: {reasons}"
    return CheckResult(
        kind=ANY_OF,
        outcome=shown[0].outcome if shown else "passed",
        title=title,
        reason=reason,
        cause=shown[0].cause if shown else None,
        events=list(dict.fromkeys(index for result in shown for index in result.events)),
        rows=[row for result in shown for row in result.rows],
        claims=[mark for result in chosen.of_alternative for mark in result.claims],
        unsure=[sentence for each in alternatives for result in each.checks for sentence in result.unsure],
    )
