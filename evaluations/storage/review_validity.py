"""Whether a review still counts after its call was graded again."""

from collections.abc import Collection

from evaluations.core.failures import finds_nothing_new
from evaluations.models import Call, Grading, Review


def follow_gradings(call_ids: Collection[int]) -> None:
    """In the transaction that changes these calls' current gradings. A review counts only for what it was made of."""
    reviews = list(Review.objects.filter(call__in=call_ids).exclude(fault="").select_related("grading"))
    if not reviews:
        return
    gradings = Grading.objects.filter(call__in=[review.call_id for review in reviews], current=True)
    current = {grading.call_id: grading for grading in gradings}
    for review in reviews:
        call = Call.objects.filter(pk=review.call_id)
        if still_holds(review.grading, current.get(review.call_id)):
            call.update(fault=review.fault, overrule=review.correction or None)
        else:
            call.update(fault=None, overrule=None)


def still_holds(earlier: Grading | None, current: Grading | None) -> bool:
    return bool(earlier and current and not earlier.withdrawn and finds_nothing_new(earlier.grade, current.grade))
