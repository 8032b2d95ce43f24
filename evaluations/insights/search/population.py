"""Decided calls, newest first. A set of them is an integer with a bit for each, so a million are quick to cross."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import NamedTuple

from evaluations.insights.search.traits import Kind, Trait

CallSet = int
FEWEST_CALLS = 5
# These bound the memory that unique ids take. A common value is met long before either is reached.
MOST_KEYS = 1000
MOST_VALUES = 2000
LONGEST_SPAN_HOURS = 12


class Observed(NamedTuple):
    """`hour` is None if the call came with no time of its own."""

    id: int
    failed: bool
    day: date
    hour: int | None
    traits: Iterable[Trait]


@dataclass
class Population:
    """`days` gives the number of calls on or after each day."""

    ids: "array[int]"
    failed: CallSet
    days: dict[date, int]
    having: dict[Trait, CallSet]

    @classmethod
    def of(cls, newest_first: Iterable[Observed]) -> "Population":
        ids, failed = array("q"), array("I")
        days: dict[date, int] = {}
        hours: dict[int | None, array[int]] = defaultdict(lambda: array("I"))
        keys: dict[tuple[str, str], dict[Trait, array[int]]] = {}
        for place, call in enumerate(newest_first):
            ids.append(call.id)
            days[call.day] = place + 1
            hours[call.hour].append(place)
            if call.failed:
                failed.append(place)
            for trait in call.traits:
                _note(keys, trait, place)
        having = {
            trait: _set_of(places)
            for values in keys.values()
            for trait, places in values.items()
            if len(places) >= FEWEST_CALLS
        }
        having.update(_spans([_set_of(hours[hour]) for hour in range(24)]))
        return cls(ids, _set_of(failed), days, having)

    @property
    def everything(self) -> CallSet:
        return newest(len(self.ids))

    def since(self, first: date | None) -> "Population":
        days = {day: n for day, n in self.days.items() if not first or day >= first}
        size = max(days.values(), default=0)
        kept = newest(size)
        having = {trait: calls & kept for trait, calls in self.having.items()}
        common = {trait: calls for trait, calls in having.items() if calls.bit_count() >= FEWEST_CALLS}
        return Population(self.ids[:size], self.failed & kept, days, common)

    def with_all(self, traits: Iterable[Trait]) -> CallSet:
        calls = self.everything
        for trait in traits:
            calls &= self.having[trait]
        return calls

    def newest_ids(self, calls: CallSet, most: int) -> list[int]:
        members = re.finditer("1", f"{calls:b}"[::-1])
        return [self.ids[member.start()] for member in islice(members, most)]


def newest(count: int) -> CallSet:
    return (1 << count) - 1


def union(sets: Iterable[CallSet]) -> CallSet:
    joined = 0
    for calls in sets:
        joined |= calls
    return joined


def _note(keys: "dict[tuple[str, str], dict[Trait, array[int]]]", trait: Trait, place: int) -> None:
    key = (trait.kind, trait.field)
    if key not in keys:
        if trait.field and len(keys) >= MOST_KEYS:
            return
        keys[key] = {}
    values = keys[key]
    if trait in values:
        values[trait].append(place)
    elif len(values) < MOST_VALUES:
        values[trait] = array("I", [place])


def _set_of(ascending_places: "array[int]") -> CallSet:
    if not ascending_places:
        return 0
    bits = bytearray(ascending_places[-1] // 8 + 1)
    for place in ascending_places:
        bits[place // 8] |= 1 << place % 8
    return int.from_bytes(bits, "little")


def _spans(by_hour: list[CallSet]) -> Iterator[tuple[Trait, CallSet]]:
    """Every run of hours that has calls in its first and its last."""
    for first in range(24):
        calls = 0
        for last in range(first, first + LONGEST_SPAN_HOURS):
            calls |= by_hour[last % 24]
            if by_hour[first] and by_hour[last % 24]:
                yield Trait(Kind.HOURS, f"{first:02}:00 to {(last + 1) % 24:02}:00"), calls
