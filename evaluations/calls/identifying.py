"""Keyed hashes by which a caller's calls are found, and a deleted call is known again, with no value kept in clear."""

import hmac
from collections.abc import Iterable, Sequence
from itertools import chain

from django.utils import timezone

from evaluations.calls.arrivals import Arrival
from evaluations.core import identifiers
from evaluations.core.call import CallRecord, Speech
from evaluations.models import Call, ErasedCall, Identifier, PrivacyPass
from evaluations.models.fields import storable
from evaluations.sources.catalogue import is_vendor
from scenarios_app import vault

OPENING_TURNS = 2


class Hasher:
    def __init__(self, team_id: int) -> None:
        self.team_id = team_id
        self._key, is_new = vault.team_key(team_id, "identifiers")
        # The earlier key was lost with the secret key, and what it hashed can no longer be found.
        if is_new and Identifier.objects.filter(team=team_id).exists():
            PrivacyPass.objects.create(team_id=team_id, due_at=timezone.now())

    def __call__(self, value: str) -> str:
        return hmac.digest(self._key, value.encode(errors="replace"), "sha256").hex()[:32]


def note_identifiers(hasher: Hasher, calls: Iterable[tuple[Call, Sequence[identifiers.Identifier]]]) -> None:
    rows = (
        Identifier(
            team_id=hasher.team_id,
            call_id=call.pk,
            field=storable(each.field, 300),
            digest=hasher(each.value),
            the_callers=each.the_callers,
        )
        for call, found in calls
        for each in found
    )
    Identifier.objects.bulk_create(rows, ignore_conflicts=True)


def note_erased(hasher: Hasher, calls: Iterable[Call]) -> None:
    bar(hasher, ((call.key, call.evidence.record) for call in calls))


def bar(hasher: Hasher, calls: Iterable[tuple[str, CallRecord]]) -> None:
    """These calls, each with its key, are never stored from now on."""
    digests = [hasher(name) for key, record in calls for name in _names(key, record)]
    rows = (ErasedCall(team_id=hasher.team_id, digest=digest) for digest in digests)
    ErasedCall.objects.bulk_create(rows, ignore_conflicts=True)


def which_were_erased(hasher: Hasher, arrivals: Sequence[Arrival]) -> list[bool]:
    if not ErasedCall.objects.filter(team=hasher.team_id).exists():
        return [False] * len(arrivals)
    digests = [[hasher(_names(key, arrival.record)[0]) for key in arrival.known_keys()] for arrival in arrivals]
    erased = set(ErasedCall.objects.filter(digest__in=chain(*digests)).values_list("digest", flat=True))
    return [not erased.isdisjoint(its_own) for its_own in digests]


def _names(key: str, record: CallRecord) -> list[str]:
    """What a call is known by, the surest first. Only a vendor's id is never used for another call."""
    if not record.id:
        return [key]
    if is_vendor(record.source):
        return [f"{record.id} from {record.source}"]
    opening = [event.text for event in record.events if type(event) is Speech][:OPENING_TURNS]
    letters = "".join(filter(str.isalpha, "".join(opening)))  # digits can be masked in one copy alone
    by_start = [f"{record.id} at {record.started_at.timestamp()}"] if record.started_at else []
    return [*by_start, f"{record.id} saying {letters}"]
