"""Whether one stated value agrees with one that was written. None is for what cannot be told."""

from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import combinations
from typing import Any

from evaluations.facts.evidence import Evidence
from evaluations.facts.written_values import Written
from evaluations.language.stated_values import Day, Stated, hours_meant_by

DAYS = ("date", "weekday", "days_ahead")
MOST_AMOUNTS = 12
TIME_ZONES = (timedelta(hours=-10), timedelta(), timedelta(hours=12))
_ONE_FOR_EACH_PERSON = {"people", "tickets"}


def days_of_the_call(evidence: Evidence) -> frozenset[date]:
    """The dates that "today" may have been, since a call does not say where the caller was."""
    if evidence.listener.today:
        return frozenset({evidence.listener.today})
    started = evidence.call.started_at
    return frozenset((started + shift).date() for shift in TIME_ZONES) if started else frozenset()


def is_comparable(stated: Stated, written: Written) -> bool:
    if stated.kind in DAYS:
        return written.kind in DAYS
    if written.kind == "count" and stated.kind in ("count", "hour_or_count"):
        both = stated.counts | written.counts
        is_a_quantity = written.counts == {"items"} and stated.counts == {"tickets"}
        return bool(stated.counts & written.counts) or both <= _ONE_FOR_EACH_PERSON or is_a_quantity
    return written.kind == ("time" if stated.kind == "hour_or_count" else stated.kind)


def agrees(stated: Stated, written: Written, todays: frozenset[date]) -> bool | None:
    if not written.readings:
        return None
    if stated.kind in DAYS:
        return _days_agree(stated, written, todays)
    said = stated.readings
    if written.kind == "time" and stated.kind == "hour_or_count":
        said = hours_meant_by(min(said))
    if shared := said & written.readings:
        if written.kind == "amount" and max(shared) < max(written.readings):
            return True if max(shared) % 1 else None  # 4599 is surely $45.99, but 600 may well not be $6
        return True
    if written.kind == "amount":
        return any(_is_rounded(amount, exact) for amount in said for exact in written.readings)
    if written.is_in_utc and any((one[1] - other[1]) % 30 == 0 for one in said for other in written.readings):
        return None
    return False


def follows_from(stated: Stated, written: Sequence[Written]) -> bool:
    """Is it a total or a difference of what was written?"""
    counts = [each for each in written if each.kind == "count" and each.is_an_argument][:MOST_AMOUNTS]
    if stated.kind == "amount":
        amounts = [each for each in written if each.kind == "amount" and each.readings][:MOST_AMOUNTS]
        return bool(stated.readings & _worked_out(amounts, counts))
    wanted = stated.counts | ({"adults", "children"} if "people" in stated.counts else set())
    parts = [min(each.readings) for each in counts if each.counts & wanted]
    return bool(parts) and sum(parts) in stated.readings


def _worked_out(amounts: list[Written], counts: list[Written]) -> set[Decimal]:
    distinct = {max(each.readings) for each in amounts}
    made = {sum((max(each.readings) for each in amounts), Decimal())}
    for one, other in combinations(distinct, 2):
        made |= {one + other, abs(one - other)}
    prices = [max(each.readings) for each in amounts if "total" not in each.field]
    return made | {price * min(count.readings) for price in prices for count in counts}


def _is_rounded(said: Decimal, exact: Decimal) -> bool:
    return abs(said - exact) < (1 if said == said.to_integral_value() else Decimal("0.01"))


def _days_agree(stated: Stated, written: Written, todays: frozenset[date]) -> bool | None:
    if stated.kind == written.kind != "date":
        return bool(stated.readings & written.readings)
    for one, other in ((written, stated), (stated, written)):
        if dates := _dates_of(one, todays):
            answer = _is_one_of(other, dates, todays)
            beside = {day + timedelta(days=step) for day in dates for step in (-1, 1)}
            is_a_matter_of_zone = answer is False and written.is_in_utc and _is_one_of(other, beside, todays)
            return None if is_a_matter_of_zone else answer
    if stated.kind == written.kind:
        return any(_is_the_same_day(one, other) for one in stated.readings for other in written.readings)
    return None


def _dates_of(value: Stated | Written, todays: frozenset[date]) -> set[date]:
    """Empty unless it names whole dates."""
    if value.kind == "days_ahead":
        return {today + timedelta(days=min(value.readings)) for today in todays}
    try:
        days = value.readings if value.kind == "date" else ()
        return {date(day.year, day.month, day.day) for day in days if day.month and 1900 < (day.year or 0) < 3000}
    except ValueError:
        return set()


def _is_one_of(value: Stated | Written, dates: set[date], todays: frozenset[date]) -> bool | None:
    if value.kind == "weekday":
        return any(day.weekday() in value.readings for day in dates)
    if value.kind == "days_ahead":
        return bool(_dates_of(value, todays) & dates) if todays else None
    return any(_is_the_same_day(each, Day(day.day, day.month, day.year)) for each in value.readings for day in dates)


def _is_the_same_day(one: Any, other: Any) -> bool:
    return all(None in parts or parts[0] == parts[1] for parts in zip(one, other, strict=True))
