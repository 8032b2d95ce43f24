"""When a rate moved, and how much of a move in the pass rate came from another mix of calls."""

import math
from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

from evaluations.core.results import Result
from evaluations.insights.search.evidence import ENOUGH, Share, evidence
from evaluations.insights.search.population import CallSet, Population, newest

THE_REST = "All other calls"


class Shift(Result):
    """`before` is the rate from `first_day`, and `after` the rate from the day `since`."""

    first_day: date
    since: date
    before: float
    after: float

    @property
    def is_up(self) -> bool:
        return self.after > self.before


class MovedPart(Result):
    """What one segment added to the pass rate: by its share of the calls, and by how well those went."""

    name: str
    mix: float
    within: float


class Movement(Shift):
    """`mix` and `within` add up to the change in the pass rate."""

    mix: float
    within: float
    parts: list[MovedPart]


class _Side(NamedTuple):
    share_of_calls: float
    pass_rate: float


def shift_in(population: Population, hits: CallSet, among: CallSet) -> Shift | None:
    return shift_among({day: Share.of(hits, among & newest(count)) for day, count in population.days.items()})


def shift_among(from_day: Mapping[date, Share]) -> Shift | None:
    """The clearest change in a rate, unless it has turned round since. Then that is the news.

    `from_day` has, for each day, the counts of that day and all later ones.
    """
    shift = _clearest(from_day, min(from_day)) if from_day else None
    while shift and (later := _clearest(from_day, shift.since)) and later.is_up != shift.is_up:
        shift = later
    return shift


def _clearest(from_day: Mapping[date, Share], first_day: date) -> Shift | None:
    """The day that best parts two rates, if trying every day would not have found as good a one by chance."""
    strongest, shift = ENOUGH + math.log(2 * len(from_day)), None
    for day in (day for day in from_day if day > first_day):
        after = from_day[day]
        before = from_day[first_day].without(after)
        strength = max(evidence(after, before), evidence(before, after))
        if strength > strongest:
            strongest, shift = strength, Shift(first_day=first_day, since=day, before=before.rate, after=after.rate)
    return shift


def movement_of(population: Population, segments: Mapping[str, CallSet]) -> Movement | None:
    """Kitagawa's decomposition. A call that is in several segments counts in the first."""
    everything = population.everything
    passed = everything & ~population.failed
    if not (shift := shift_in(population, passed, everything)):
        return None
    later = newest(population.days[shift.since])
    earlier = newest(population.days[shift.first_day]) & ~later
    usual_rate = (shift.before + shift.after) / 2
    parts, counted = [], 0
    for name, calls in {**segments, THE_REST: everything}.items():
        if own := calls & ~counted & (earlier | later):
            before, after = (_side(passed, own, period) for period in (earlier, later))
            mean_rate = (before.pass_rate + after.pass_rate) / 2
            mean_share = (before.share_of_calls + after.share_of_calls) / 2
            mix = (after.share_of_calls - before.share_of_calls) * (mean_rate - usual_rate)
            parts.append(MovedPart(name=name, mix=mix, within=(after.pass_rate - before.pass_rate) * mean_share))
        counted |= calls
    mix, within = sum(part.mix for part in parts), sum(part.within for part in parts)
    return Movement(**dict(shift), mix=mix, within=within, parts=parts)


def _side(passed: CallSet, calls: CallSet, period: CallSet) -> _Side:
    """A segment that is new, or gone, has only one pass rate, so all that it brings is a change of mix."""
    then = calls & period
    return _Side(Share.of(calls, period).rate, Share.of(passed, then or calls).rate)
