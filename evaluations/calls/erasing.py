"""Finding one caller's calls, and erasing those that an admin has chosen."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db import transaction

from evaluations.calls import deleting
from evaluations.calls.identifying import Hasher
from evaluations.core import identifiers, phone_numbers
from evaluations.models import Call, Delivery, Identifier, PrivacyPass
from scenarios_app.models import Team
from scenarios_app.spec.base import BadInput

MOST_CALLS = 1000


@dataclass
class Match:
    """A call that holds the value in these `fields`. It `is_theirs` unless it may well be somebody else's."""

    call: Call
    fields: list[str] = field(default_factory=list)
    is_theirs: bool = False
    number: str = ""


class Found(NamedTuple):
    """`numbers` are the telephone numbers that the calls are from. With several, the typed one was ambiguous."""

    matches: list[Match]
    deliveries: list[Delivery]
    numbers: list[str]
    has_more: bool


class Erased(NamedTuple):
    """`kept` are the unreadable deliveries that mention the caller, but were not chosen."""

    calls: int
    deliveries: int
    kept: list[Delivery]


def find(team: Team, caller: str) -> Found:
    hasher = Hasher(team.pk)
    if PrivacyPass.objects.filter(team=team).exists():
        raise BadInput("A worker is still going through the stored calls, so some would be missed. Try again soon.")
    number_of = {hasher(value): number for value, number in identifiers.wanted(caller).items()}
    found = Identifier.objects.filter(team=team, digest__in=number_of)
    rows = found.select_related("call__agent", "call__origin__scenario")
    matches, has_more = dict[int, Match](), False
    # Digits that are a customer's id can, by chance, be a stranger's telephone number in some country.
    as_an_id = hasher(identifiers.as_text(caller))
    is_an_id = rows.filter(digest=as_an_id, the_callers=True).exists()
    for row in rows.order_by("-the_callers", "-call").iterator():
        if len(matches) == MOST_CALLS and row.call_id not in matches:
            has_more = True
            break
        match = matches.setdefault(row.call_id, Match(row.call))
        match.fields.append(row.field)
        if row.the_callers and (row.digest == as_an_id or not is_an_id):
            match.is_theirs, match.number = True, match.number or number_of[row.digest]
    numbers = sorted({match.number for match in matches.values()} - {""})
    if len(numbers) > 1:
        for match in matches.values():
            match.is_theirs = False
    theirs = [match.call.external_id for match in matches.values() if match.is_theirs]
    deliveries = deleting.deliveries_holding(team.pk, [*_patterns_of(caller), *map(deleting.whole_word, theirs)])
    return Found(list(matches.values()), deliveries, numbers, has_more)


@transaction.atomic
def erase(team: Team, caller: str, call_ids: Collection[int], delivery_ids: Collection[int]) -> Erased:
    """Deletes what was both chosen and still matches."""
    found = find(team, caller)
    calls = [match.call.pk for match in found.matches if match.call.pk in call_ids]
    deliveries = [delivery.pk for delivery in found.deliveries if delivery.pk in delivery_ids]
    deleting.delete_for_good(team.pk, calls, deliveries)
    kept = [delivery for delivery in found.deliveries if delivery.pk not in delivery_ids]
    return Erased(len(calls), len(deliveries), kept)


def _patterns_of(caller: str) -> list[str]:
    """For raw text, where a telephone number can have spaces and the like between its digits."""
    numbers = phone_numbers.spellings(caller)
    spread = "|".join("[ ()./-]{0,2}".join(number.lstrip("+")) for number in numbers)
    return [deleting.whole_word(caller), rf"\b0*(?:{spread})\b" if spread else ""]
