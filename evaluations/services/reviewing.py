"""Sorting, correcting, assigning and commenting. No grader's verdict is ever overwritten."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone

from evaluations.models import Call, Comment, Review
from scenarios_app.spec.base import BadInput


def _store(reviews: list[Review], columns: list[str]) -> None:
    Review.objects.bulk_create(reviews, update_conflicts=True, unique_fields=["call"], update_fields=columns)


def assign(calls: Sequence[Call], user: Any) -> None:
    _store([Review(team_id=call.team_id, call=call, assignee=user) for call in calls], ["assignee"])


def comment(calls: Sequence[Call], author: str, text: str) -> None:
    Comment.objects.bulk_create(Comment(team_id=call.team_id, call=call, author=author, text=text) for call in calls)


def reason_for(calls: Sequence[Call], correction: str) -> str:
    """Why one call was given this correction, if it has it already."""
    known = Review.objects.filter(call=calls[0], correction=correction).first() if len(calls) == 1 else None
    return known.why if known else ""


@transaction.atomic
def sort(calls: Sequence[Call], reviewer: str, fault: str, correction: str, why: str) -> None:
    """It is also written among the comments, so that a later review does not erase an earlier one."""
    if correction and not (why := why or reason_for(calls, correction)):
        raise BadInput("Say why the verdict should be different.")
    if correction and any(call.verdict in ("", correction) for call in calls):
        raise BadInput(f"Only a call with another verdict can be corrected to {correction}.")
    said = {"fault": fault, "correction": correction, "why": why, "reviewer": reviewer, "reviewed_at": timezone.now()}
    _store(
        [Review(team_id=call.team_id, call=call, graded_as=call.verdict, **said) for call in calls],
        [*said, "graded_as"],
    )
    corrected = f", and corrected to {correction}" * bool(correction)
    comment(calls, reviewer, f"Sorted as {Review.Fault(fault).label.lower()}{corrected}. {why}".strip())
