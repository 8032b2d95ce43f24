"""Keeping the daily tallies up with the calls."""

import time
from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta

from django.db import transaction
from django.db.models import Max, Min, Q
from django.utils import timezone
from pydantic_core import from_json, to_json

from evaluations.models import BlockTally, Call, DayTally, GroupTally, StaleBlock
from evaluations.models.tallies import BLOCK
from evaluations.storage import insight_marks
from evaluations.storage.counting import count_block
from evaluations.storage.inserting import insert_rows
from scenarios_app.models import Team

SETTLE = timedelta(seconds=5)  # a block that is still being written is counted now and then, and not after each write
TURN_SECONDS = 10
WHILE_WAITED_FOR = 1.5  # seconds that a page or a request may spend on counting


def mark(team_id: int, call_ids: Iterable[int]) -> None:
    """In the transaction that adds, changes or deletes these calls."""
    numbers = {pk // BLOCK for pk in call_ids}
    StaleBlock.objects.bulk_create(StaleBlock(team_id=team_id, number=number) for number in numbers)


def mark_rows(rows: Iterable[Call]) -> None:
    blocks = {(row.team_id, row.pk // BLOCK) for row in rows}
    StaleBlock.objects.bulk_create(StaleBlock(team_id=team_id, number=number) for team_id, number in blocks)


def mark_everything(team: Team) -> None:
    ids = Call.objects.filter(team=team).aggregate(first=Min("pk", default=0), last=Max("pk", default=0))
    counted = BlockTally.objects.filter(team=team).values_list("number", flat=True)
    mark(team.pk, [*range(ids["first"], ids["last"] + BLOCK, BLOCK), *(number * BLOCK for number in counted)])


def is_due() -> bool:
    return StaleBlock.objects.filter(marked_at__lt=timezone.now() - SETTLE).exists()


def tally_stale_blocks() -> None:
    for team in Team.objects.filter(pk__in=StaleBlock.objects.values("team")):
        catch_up(team, TURN_SECONDS)


def catch_up(team: Team, seconds: float) -> bool:
    """The newest calls first. False if time ran out."""
    deadline = time.monotonic() + seconds
    zone = team.zone.key
    stale = set(StaleBlock.objects.filter(team=team).values_list("number", flat=True).distinct())
    elsewhere = BlockTally.objects.filter(Q(time_zone__lt=zone) | Q(time_zone__gt=zone), team=team)
    if moved := set(elsewhere.values_list("number", flat=True)) - stale:  # the team's time zone has changed
        mark(team.pk, (number * BLOCK for number in moved))
    for number in sorted(stale | moved, reverse=True):
        if time.monotonic() > deadline:
            return False
        _recount(team.pk, number)
    return True


@transaction.atomic
def _recount(team_id: int, number: int) -> None:
    zone = Team.objects.select_for_update(no_key=True).get(pk=team_id).zone
    # The marks go before the calls are read, so that a write which this misses has left a mark of its own.
    if not StaleBlock.objects.filter(team=team_id, number=number).delete()[0]:
        return
    block = BlockTally.objects.filter(team=team_id, number=number)
    old = from_json(block.values_list("document", flat=True).first() or "{}")
    new = count_block(team_id, number, zone)
    changes, group_changes = {}, {}
    for key in {*old, *new}:
        (change := Counter(new.get(key, {}))).subtract(old.get(key, {}))
        if any(change.values()):
            agent, kind, day, *group = key.split(" ", 3)
            cell = int(agent), kind, date.fromisoformat(day)
            if group:
                name, _, value = group[0].partition("=")
                group_changes[*cell, name, value] = change
            else:
                changes[cell] = change
    _add(team_id, changes)
    _add_to_groups(team_id, group_changes)
    insight_marks.mark_stale(team_id, {int(key.split()[0]) for key in {*old, *new}})
    document = to_json({key: +counts for key, counts in new.items()}).decode()
    BlockTally.objects.bulk_create(  # no signal, so no audit entry
        [BlockTally(team_id=team_id, number=number, time_zone=zone.key, document=document)],
        update_conflicts=True,
        unique_fields=["team", "number"],
        update_fields=["time_zone", "document"],
    )


def _add(team_id: int, changes: dict[tuple[int, str, date], Counter[str]]) -> None:
    near = DayTally.objects.filter(agent__in={key[0] for key in changes}, day__in={key[2] for key in changes})
    stored = {(row.agent_id, row.kind, row.day): row.document for row in near}
    rows = []
    for (agent, kind, day), change in changes.items():
        change.update(from_json(stored.get((agent, kind, day), "{}")))
        rows.append(DayTally(team_id=team_id, agent_id=agent, kind=kind, day=day, document=to_json(+change).decode()))
    DayTally.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["agent", "kind", "day"], update_fields=["document"]
    )


def _add_to_groups(team_id: int, changes: dict[tuple[int, str, date, str, str], Counter[str]]) -> None:
    """A group with no calls left is deleted, since its value came from them."""
    near = GroupTally.objects.filter(agent__in={key[0] for key in changes}, day__in={key[2] for key in changes})
    replaced = []
    for row in near.values_list("pk", "document", "agent", "kind", "day", "key", "value", named=True):
        if (change := changes.get((row.agent, row.kind, row.day, row.key, row.value))) is not None:
            change.update(from_json(row.document))
            replaced.append(row.pk)
    GroupTally.objects.filter(pk__in=replaced).delete()
    insert_rows(
        GroupTally(
            team_id=team_id, agent_id=agent, kind=kind, day=day, key=key, value=value, document=to_json(counts).decode()
        )
        for (agent, kind, day, key, value), change in changes.items()
        if (counts := +change)
    )
