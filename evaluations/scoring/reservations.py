"""Sharing the judge's daily cap: estimates are set aside before requests go out, until their cost is known."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple

from django.db import Error, transaction
from django.db.models import F, QuerySet, Sum
from django.utils import timezone

from evaluations.jobs import claiming
from evaluations.models import JudgeBatch, JudgeReservation, JudgeSpend
from scenarios_app.models import Team


class Share(NamedTuple):
    """Room for the first `calls` calls. With none, `is_held_up` says that others' requests may yet leave some.

    `for_retries` is the part of the reservation that is beyond their estimates, or None where there is no cap.
    """

    calls: int
    reservation: JudgeReservation | None = None
    is_held_up: bool = False
    for_retries: Decimal | None = None


@contextmanager
def reserved(team: Team, estimates: Sequence[Decimal], retries: int = 0, part: Decimal = Decimal(1)) -> Iterator[Share]:
    """A reservation that is not settled in the block ends with it, and its estimates then count as spent.

    It is for as many calls as fit in this `part` of the room, and for the first if that fits at all.
    It also holds room for so many `retries` of each request, as far as the cap has any.
    """
    share = _reserve(team, estimates, retries, part)
    if not share.reservation:
        yield share
        return
    ours = JudgeReservation.objects.filter(pk=share.reservation.pk)
    try:
        with claiming.renewed(ours, "expires_at"):
            yield share
    finally:
        with suppress(Error):  # it then ends with its lease
            ours.update(expires_at=timezone.now())


@transaction.atomic
def _reserve(team: Team, estimates: Sequence[Decimal], retries: int, part: Decimal) -> Share:
    day = spending_day()
    spend, _ = JudgeSpend.objects.select_for_update().get_or_create(team=team, day=day)
    sums = list(accumulate(estimates))
    now, for_retries = timezone.now(), None
    if team.judge_daily_cap_usd is not None:
        in_batches = _sum(JudgeBatch.objects.filter(team=team, reserved_on=day), "reserved_usd")
        todays = JudgeReservation.objects.filter(team=team, day=day)
        in_flight = _sum(todays.filter(expires_at__gt=now), "usd")
        unknown = _sum(todays.filter(expires_at__lte=now), "likely_usd")
        left = team.judge_daily_cap_usd - spend.usd - in_batches - unknown
        room = max(left - in_flight, Decimal(0))  # what is free fits even when the cap is overspent
        if sums[0] > room:
            return Share(0, is_held_up=sums[0] <= left)
        sums = [running for running in sums if running <= max(room * part, sums[0])]
        for_retries = min(sums[-1] * retries, room - sums[-1])
    usd = sums[-1] + (for_retries or 0)
    reservation = JudgeReservation.objects.create(
        team=team, day=day, usd=usd, likely_usd=sums[-1], expires_at=now + claiming.LEASE
    )
    return Share(len(sums), reservation, for_retries=for_retries)


def _sum(rows: QuerySet[JudgeBatch] | QuerySet[JudgeReservation], column: str) -> Decimal:
    return Decimal(rows.aggregate(usd=Sum(column, default=0))["usd"])


@transaction.atomic
def settle(reservation: JudgeReservation, spent: Decimal | None) -> None:
    """Also after its lease has ended, as for a worker that was only paused."""
    add_spend(reservation.team_id, reservation.day, spent)
    JudgeReservation.objects.filter(pk=reservation.pk).delete()


def add_spend(team_id: int, day: date, spent: Decimal | None) -> None:
    JudgeSpend.objects.filter(team=team_id, day=day).update(usd=F("usd") + (spent or 0))


def add_unknown_spend(team_id: int, day: date, estimate: Decimal | None) -> None:
    JudgeReservation.objects.create(
        team_id=team_id, day=day, usd=0, likely_usd=estimate or 0, expires_at=timezone.now()
    )


def is_today_complete(team: Team) -> bool:
    """False if requests went out today whose cost never came back."""
    return not JudgeReservation.objects.filter(team=team, day=spending_day(), expires_at__lte=timezone.now()).exists()


def spending_day() -> date:
    """In the portal's time zone, so that a page in a team's own agrees with the workers."""
    return timezone.localdate(timezone=timezone.get_default_timezone())
