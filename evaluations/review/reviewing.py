"""Sorting, overruling, assigning and commenting. No grader's verdict is ever overwritten."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.utils import timezone

from evaluations.models import Call, Comment, Review
from evaluations.models.calls import Fault
from evaluations.review.reviews import ReviewState, states_of
from evaluations.storage import tallying
from evaluations.storage.review_validity import still_holds
from scenarios_app.spec.base import BadInput

SAID = ["fault", "correction", "why", "reviewer", "reviewed_at", "graded_as", "grading"]


@dataclass
class Edit:
    """`changes` has only what the reviewer changed, by its name in `ReviewState`. `seen` is what their page showed."""

    reviewer: str
    changes: Mapping[str, Any]
    text: str = ""
    seen: Mapping[int, ReviewState] = field(default_factory=dict)


@transaction.atomic
def review_one(call: Call, edit: Edit) -> None:
    """All of it is saved, or none."""
    calls, states = _locked([call])
    for each in calls:
        if conflict := _conflict(edit, each, states[each.pk]):
            raise BadInput(f"{conflict} Save again to go ahead with yours.")
    _apply(edit, calls, states)


@transaction.atomic
def review_group(shown: Sequence[Call], edit: Edit) -> list[Call]:
    """The calls that it was saved for. Those that have been dealt with since they were shown are left alone."""
    calls, states = _locked(shown)
    waiting = [call for call in calls if call.verdict == "failed" and not call.fault and not call.superseded]
    free = [call for call in waiting if not _conflict(edit, call, states[call.pk])]
    _apply(edit, free, states)
    return free


def _locked(calls: Sequence[Call]) -> tuple[list[Call], dict[int, ReviewState]]:
    ids = [call.pk for call in calls]
    locked = list(Call.objects.filter(pk__in=ids).order_by("pk").select_for_update(no_key=True))
    return locked, states_of(ids)


def _conflict(edit: Edit, call: Call, now: ReviewState) -> str:
    """What has happened since the page was opened that this edit would undo or overlook, if anything."""
    seen = edit.seen.get(call.pk, now)
    if "fault" in edit.changes and seen.grading not in (None, now.grading):
        gradings = {grading.pk: grading for grading in call.gradings.filter(pk__in=[seen.grading, now.grading or 0])}
        if not still_holds(gradings.get(seen.grading or 0), gradings.get(now.grading or 0)):
            return "The call has been graded again since you opened it, with another result."
    clashes = [name for name, mine in edit.changes.items() if getattr(now, name) not in (getattr(seen, name), mine)]
    if not clashes:
        return ""
    review = Review.objects.get(call=call)
    theirs = {
        "fault": f"it was sorted as {review.get_fault_display().lower()}",
        "correction": f"its verdict became {call.reviewed_verdict}",
        "assignee": f"it was assigned to {review.assignee or 'nobody'}",
    }
    return f"Since you opened this call, {' and '.join(theirs[name] for name in clashes)}."


def _apply(edit: Edit, calls: Sequence[Call], states: Mapping[int, ReviewState]) -> None:
    if "assignee" in edit.changes:
        user = edit.changes["assignee"]
        _store([Review(team_id=call.team_id, call=call, assignee_id=user) for call in calls], ["assignee"])
    if "fault" in edit.changes:
        _sort(edit, calls, states)
    elif "correction" in edit.changes:
        raise BadInput("To change the verdict, also choose whose fault it was.")
    elif edit.text:
        _comment(calls, edit.reviewer, edit.text)


def _sort(edit: Edit, calls: Sequence[Call], states: Mapping[int, ReviewState]) -> None:
    """It is also written among the comments, so that a later review does not erase an earlier one."""
    fault, correction = edit.changes["fault"], edit.changes.get("correction")
    if any(not call.verdict for call in calls):
        raise BadInput("A call can be sorted only once it has been graded.")
    if any(call.verdict == correction for call in calls):
        raise BadInput(f"Only a call with another verdict can be corrected to {correction}.")
    # An overrule that stays keeps its author and its reason.
    kept = {call.pk for call in calls if call.overrule and correction in (None, call.overrule)}
    anew = [call for call in calls if call.pk not in kept]
    if anew and correction and not edit.text:
        raise BadInput("Say why the verdict should be different.")

    said = {"fault": fault, "correction": correction or "", "why": edit.text, "reviewer": edit.reviewer}
    reviews = [
        Review(
            team_id=call.team_id,
            call=call,
            graded_as=call.verdict,
            grading_id=states[call.pk].grading,
            reviewed_at=timezone.now(),
            **said,
        )
        for call in anew
    ]
    _store(reviews, SAID)
    Call.objects.filter(pk__in=[call.pk for call in anew]).update(fault=fault, overrule=correction or None)
    Review.objects.filter(call__in=kept).update(fault=fault)
    Call.objects.filter(pk__in=kept).update(fault=fault)
    tallying.mark_rows(calls)

    verdict = {None: "", "": ", and put back as graded"}.get(correction, f", and corrected to {correction}")
    _comment(calls, edit.reviewer, f"Sorted as {Fault(fault).label.lower()}{verdict}. {edit.text}".strip())


def _store(reviews: list[Review], columns: list[str]) -> None:
    Review.objects.bulk_create(reviews, update_conflicts=True, unique_fields=["call"], update_fields=columns)


def _comment(calls: Sequence[Call], author: str, text: str) -> None:
    Comment.objects.bulk_create(Comment(team_id=call.team_id, call=call, author=author, text=text) for call in calls)
