"""Reading each call's evidence once, for the traits that the search needs."""

import time

from django.db import transaction
from pydantic_core import from_json, to_json

from evaluations.insights.search.traits import Trait, traits_of
from evaluations.jobs.dispatch import stopping
from evaluations.models import Agent, Call, CallDocument, CallTraits
from evaluations.storage.inserting import insert_rows

AT_ONCE = 100
MOST_A_TURN = 50_000


def note_traits(agent: Agent, seconds: float) -> bool:
    """True if every call has been read."""
    deadline = time.monotonic() + seconds
    unread = Call.objects.filter(agent=agent, evidence__isnull=False, evidence__traits=None).order_by()
    ids = list(unread.values_list("pk", flat=True)[:MOST_A_TURN])
    for first in range(0, len(ids), AT_ONCE):
        if first and (time.monotonic() > deadline or stopping.is_set()):
            return False
        _note(ids[first : first + AT_ONCE])
    return len(ids) < MOST_A_TURN


def read_traits(document: str) -> tuple[bool, list[Trait]]:
    """Whether the call came with a time of its own, and its traits."""
    has_a_time, traits = from_json(document)
    return has_a_time, [Trait(*trait) for trait in traits]


def _note(ids: list[int]) -> None:
    """The reading is done with no lock held. A call that changed meanwhile is marked stale, and read next time."""
    read = list(CallDocument.objects.filter(pk__in=ids))
    traits = {each.pk: to_json([each.record.started_at is not None, traits_of(each.record)]).decode() for each in read}
    with transaction.atomic():
        still = CallDocument.objects.filter(pk__in=ids).select_for_update(skip_locked=True, no_key=True)
        documents = dict(still.values_list("pk", "document"))
        insert_rows(
            CallTraits(team_id=each.team_id, evidence_id=each.pk, document=traits[each.pk])
            for each in read
            if documents.get(each.pk) == each.document
        )
