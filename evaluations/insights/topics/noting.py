"""Reading each production call once, for its opening."""

from django.db import transaction

from evaluations.core.call import CallRecord, Speech
from evaluations.insights.topics.openings import opening_of
from evaluations.language.detection import language_of_call
from evaluations.models import Agent, Call, CallDocument, Opening
from evaluations.storage.inserting import insert_rows

AT_ONCE = 200


def unread_calls(agent: Agent, most: int) -> list[int]:
    calls = Call.objects.filter(agent=agent, kind=Call.Kind.PRODUCTION, evidence__isnull=False, evidence__opening=None)
    return list(calls.order_by("-started_at", "-pk").values_list("pk", flat=True)[:most])


def note_openings(agent: Agent, call_ids: list[int]) -> None:
    """The reading is done with no lock held. A call that changed meanwhile is read next time."""
    read = {each.pk: each for each in CallDocument.objects.filter(pk__in=call_ids)}
    openings = {pk: _opening(agent, pk, each.record) for pk, each in read.items()}
    with transaction.atomic():
        still = CallDocument.objects.filter(pk__in=read).select_for_update(skip_locked=True, no_key=True)
        insert_rows(openings[pk] for pk, text in still.values_list("pk", "document") if text == read[pk].document)


def _opening(agent: Agent, pk: int, call: CallRecord) -> Opening:
    text = opening_of(call)
    return Opening(
        team_id=agent.team_id,
        agent=agent,
        evidence_id=pk,
        text=text,
        is_english=_is_english(call),
        state=Opening.State.WAITING if text else Opening.State.SETTLED,
    )


def _is_english(call: CallRecord) -> bool:
    said = " ".join(event.text for event in call.events if isinstance(event, Speech) and event.speaker == "caller")
    return language_of_call(said.replace("\0", " "), "en") == "en"
