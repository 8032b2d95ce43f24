"""Pulling an agent's calls. They are first listed, and then each is fetched until it has been stored."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import TypeGuard

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from pydantic_core import to_json

from evaluations.calls import intake, receiving, recordings
from evaluations.calls.arrivals import arrivals_of
from evaluations.calls.own_calls import OwnCalls
from evaluations.connectors.hosted.client import ListedCall, NotFound, PlatformClient
from evaluations.jobs import retries
from evaluations.jobs.dispatch import stopping
from evaluations.models import Agent, ConnectedAgent, PlatformCall
from evaluations.models.fields import storable
from evaluations.net.outage import Outage
from evaluations.platforms.reaching import Reached
from evaluations.scoring import scorecards
from evaluations.sources.shared.payloads import NotACall
from scenarios_app.spec.base import BadInput, Row

RECENT = timedelta(days=30)
MOST_RECENT_CALLS = 200
# A platform can list a call some time after it began, behind later ones.
OVERLAP = timedelta(hours=1)
AT_ONCE = 25
TURN_SECONDS = 15
MOST_TRIES = 100  # over four days
ABOUT_EVERY_CALL = ("setup", "busy", "unreachable")


def waiting(connection: ConnectedAgent) -> QuerySet[PlatformCall]:
    return connection.listed_calls.filter(fetch_at__lte=timezone.now())


def list_calls(connection: ConnectedAgent, platform: Reached) -> datetime:
    """Returns where the next listing begins. That goes by the platform's own times, so our clock cannot lose a call."""
    now, is_first = timezone.now(), connection.calls_since is None
    since = max(connection.calls_since or now - RECENT, _oldest_kept(connection, now))
    connection.listed_calls.filter(fetch_at=None, started_at__lt=since).delete()
    next_since, listed = since, 0
    for calls in _pages(connection, platform, since):
        wanted = [call for call in calls if call.started_at >= since]
        _note(connection, wanted[: MOST_RECENT_CALLS - listed] if is_first else wanted)
        next_since = max([next_since, *(min(call.started_at, now) - OVERLAP for call in wanted)])
        listed += len(wanted)
        if stopping.is_set():
            raise Outage("The worker was stopped while it listed the calls.", "lost")
        if is_first and listed >= MOST_RECENT_CALLS:
            break
    return next_since


def _oldest_kept(connection: ConnectedAgent, now: datetime) -> datetime:
    days = connection.team.days_of_calls
    return now - timedelta(days=days) if days else datetime.min.replace(tzinfo=now.tzinfo)


def _pages(connection: ConnectedAgent, platform: Reached, since: datetime) -> Iterator[list[ListedCall]]:
    cursor, used = None, set()
    while True:
        page = platform.loop.run(platform.client.calls(connection.external_id, since, cursor))
        yield page.calls
        if not (cursor := page.next_cursor):
            return
        if cursor in used:
            raise Outage(f"{connection.account} gave the same page of calls twice.", "lost")
        used.add(cursor)


@transaction.atomic
def _note(connection: ConnectedAgent, calls: Sequence[ListedCall]) -> None:
    """One that is under way is fetched when a list shows it ended, or else once it has dropped out of the lists."""
    now = timezone.now()
    rows = (
        PlatformCall(
            team_id=connection.team_id,
            connection=connection,
            external_id=storable(call.id, 200),
            started_at=call.started_at,
            has_ended=call.has_ended,
            fetch_at=now if call.has_ended else now + OVERLAP,
        )
        for call in calls
    )
    PlatformCall.objects.bulk_create(rows, ignore_conflicts=True)
    ended = [storable(call.id, 200) for call in calls if call.has_ended]
    connection.listed_calls.filter(external_id__in=ended, has_ended=False).update(has_ended=True, fetch_at=now)


def fetch_calls(connection: ConnectedAgent, agent: Agent, platform: Reached) -> None:
    """For one turn, newest first. Storing a call twice is harmless, so a crash loses nothing."""
    deadline = time.monotonic() + TURN_SECONDS
    while time.monotonic() < deadline and not stopping.is_set():
        if not (rows := list(waiting(connection).order_by("-started_at")[:AT_ONCE])):
            return
        fetched = platform.loop.run(_fetch_all(platform.client, rows))
        _store(agent, platform.client, list(zip(rows, fetched, strict=True)))
        for each in fetched:
            if _is_about_every_call(each):
                raise each


async def _fetch_all(client: PlatformClient, rows: list[PlatformCall]) -> list[Row | Outage]:
    async def fetch(call_id: str) -> Row | Outage:
        try:
            return await client.call(call_id)
        except Outage as outage:
            return outage
        except BadInput as error:
            return Outage(str(error), "unreadable")

    return await asyncio.gather(*(fetch(row.external_id) for row in rows))


def _is_about_every_call(fetched: Row | Outage) -> TypeGuard[Outage]:
    return isinstance(fetched, Outage) and not isinstance(fetched, NotFound) and fetched.kind in ABOUT_EVERY_CALL


@transaction.atomic
def _store(agent: Agent, client: PlatformClient, fetched: list[tuple[PlatformCall, Row | Outage]]) -> None:
    records, recorded = [], set()
    for row, document in fetched:
        if _is_about_every_call(document):
            continue
        if isinstance(document, Outage):
            _put_off(row, document.message)
            continue
        row.fetch_at, row.has_ended, row.trouble = None, True, ""
        try:
            records.append(record := client.read(document))
            if client.holds_recording(document):
                recorded.add(record.id)
        except NotACall:
            row.has_ended = False
            _put_off(row, "")
        except Exception:  # as a delivery, it says what is wrong with it, and can be read again
            receiving.receive(agent, client.label, to_json(document))
    arrivals = list(OwnCalls(agent).production_only(arrivals_of(records), intake.Counts()))
    taken = intake.take_in(agent, arrivals, scorecards.live_scorecard(agent))
    stored = {arrival.record.id: each.row for arrival, each in zip(arrivals, taken, strict=True) if each}
    recordings.await_fetching([row for call_id, row in stored.items() if call_id in recorded])
    PlatformCall.objects.bulk_update([row for row, _ in fetched], ["fetch_at", "has_ended", "tries", "trouble"])


def _put_off(row: PlatformCall, trouble: str) -> None:
    row.tries += 1
    row.fetch_at, row.trouble = retries.next_try(row.tries, MOST_TRIES), storable(trouble, 500)
