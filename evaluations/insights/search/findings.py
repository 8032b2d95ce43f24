"""From a population of calls to its findings, largest first."""

from collections.abc import Collection, Iterator
from datetime import date

from pydantic import Field

from evaluations.core.results import Result
from evaluations.core.statistics import Rate, wilson
from evaluations.insights.search import wording
from evaluations.insights.search.evidence import Share, evidence
from evaluations.insights.search.population import CallSet, Population, newest, union
from evaluations.insights.search.segments import Search, Segment
from evaluations.insights.search.shifts import Movement, Shift, movement_of, shift_in
from evaluations.insights.search.traits import MISHAPS, Kind, Trait

EXAMPLES = 3
MOSTLY, SELDOM = 0.5, 0.25
MOST_CALLS_LISTED = 5000


class Finding(Result):
    segment: dict[str, str]
    summary: str
    notes: list[str]
    calls: int
    failed: int
    failure_rate: Rate
    rest_failure_rate: float
    excess_failures: int = Field(description="How many failures would go if these calls did as well as the rest")
    share_of_calls: Shift | None = Field(description="Set if the segment has grown or shrunk")
    examples: list[int] = Field(description="The numbers of typical calls that failed")
    call_ids: list[int] = Field([], exclude=True)


class Findings(Result):
    """Only calls that passed or failed are counted."""

    calls: int = 0
    failed: int = 0
    first_day: date | None = None
    last_day: date | None = None
    movement: Movement | None = None
    findings: list[Finding] = []


def findings_in(population: Population) -> Findings:
    """Circumstances are searched first. An event, like a transfer, could otherwise hide what leads to it."""
    search = Search(population)
    circumstances = [trait for trait in search.traits if not trait.is_event]
    first = search.explain(population.everything, circumstances)
    first = [segment for segment in first if not search.is_better_told_apart(segment, first)]
    of_first = _Describer(population, search, first, population.everything)
    left = population.everything & ~union(segment.calls for segment in first)
    second = _by_events(search, left, of_first.signs.values())
    of_second = _Describer(population, search, second, left)
    described = [*of_first.findings(), *of_second.findings()]
    return Findings(
        calls=len(population.ids),
        failed=population.failed.bit_count(),
        first_day=min(population.days, default=None),
        last_day=max(population.days, default=None),
        movement=movement_of(population, dict(_kinds_of_call(population, [*first, *second]))),
        findings=sorted(described, key=lambda finding: -finding.excess_failures),
    )


def _by_events(search: Search, left: CallSet, signs: Collection[Trait | None]) -> list[Segment]:
    """Among the calls that no circumstance explains. `signs` has one item for each segment that was found by those."""
    # An end reason that marks those failures and the rest's alike is how this agent's failures end, and no finding.
    usual = {sign for sign in signs if sign and sign.kind == Kind.END_REASON and search.marks_most_failures(sign, left)}
    found = search.explain(left, [trait for trait in search.traits if trait not in usual])
    # These calls are "the rest" of those segments, so the greater part of them cannot be a finding as well.
    most = left.bit_count() * (MOSTLY if signs else 1)
    return [segment for segment in found if _has_an_event(segment) and segment.calls.bit_count() <= most]


def _has_an_event(segment: Segment) -> bool:
    return any(trait.is_event for trait in segment.traits)


def _added(part: Segment, whole: Segment) -> list[Trait]:
    return [trait for trait in part.traits if trait not in whole.traits]


def _kinds_of_call(population: Population, segments: list[Segment]) -> Iterator[tuple[str, CallSet]]:
    """A new version or a failing tool is no change in who calls, so those are left out of the mix."""
    for segment in segments:
        if traits := [trait for trait in segment.traits if not trait.is_version and trait.kind not in MISHAPS]:
            yield wording.capital(wording.named(traits)), population.with_all(traits)


class _Describer:
    """For the segments that were found among the calls of `pool`."""

    def __init__(self, population: Population, search: Search, segments: list[Segment], pool: CallSet) -> None:
        self._population, self._search, self._segments, self._pool = population, search, segments, pool
        self._failed = population.failed
        self._rest = pool & ~union(segment.calls for segment in segments)
        self._listed = [each for each in segments if not any(each.lies_within(other) for other in segments)]
        self.signs = {segment.traits: self._sign(segment) for segment in segments}

    def findings(self) -> list[Finding]:
        return [self._finding(segment) for segment in self._listed]

    def _finding(self, segment: Segment) -> Finding:
        population = self._population
        others = self._others(segment)
        share, rest = Share.of(self._failed, segment.calls), Share.of(self._failed, self._rest)
        rate = wilson(share.hits, share.n)
        growth = self._growth(segment)
        sign = self.signs[segment.traits]
        typical = self._failed & segment.calls & ~others & population.with_all([sign] if sign else [])
        is_elsewhere = segment.calls != population.with_all(segment.traits)
        return Finding(
            segment={trait.key: trait.value for trait in segment.traits},
            summary=wording.summary(segment.traits, rate, rest.rate, sign, growth, is_elsewhere=is_elsewhere),
            notes=list(self._notes(segment, others)),
            calls=share.n,
            failed=share.hits,
            failure_rate=rate,
            rest_failure_rate=rest.rate,
            excess_failures=round(self._excess(segment.calls, others)),
            share_of_calls=growth,
            examples=population.newest_ids(typical, EXAMPLES),
            call_ids=population.newest_ids(segment.calls, MOST_CALLS_LISTED),
        )

    def _growth(self, segment: Segment) -> Shift | None:
        """That a version came and went says nothing of who calls."""
        population = self._population
        last_day = newest(min(population.days.values()))
        if any(trait.is_version and not population.having[trait] & last_day for trait in segment.traits):
            return None
        return shift_in(population, segment.calls, self._pool)

    def _others(self, segment: Segment) -> CallSet:
        return union(other.calls for other in self._listed if other is not segment and not segment.lies_within(other))

    def _excess(self, calls: CallSet, others: CallSet) -> float:
        """A call that is in another finding too would still fail as often as that one's calls do."""
        own, shared = Share.of(self._failed, calls & ~others), Share.of(self._failed, calls & others)
        own_excess = own.hits - own.n * Share.of(self._failed, self._rest).rate
        shared_excess = shared.hits - shared.n * Share.of(self._failed, others & ~calls).rate
        return own_excess + max(shared_excess, 0)

    def _sign(self, segment: Segment) -> Trait | None:
        """The most telling mishap that most of these failures have, and the rest's calls seldom do."""
        failures = segment.calls & ~self._others(segment) & self._failed
        signs: dict[Trait, tuple[bool, float]] = {}
        for trait in self._search.traits:
            if trait.kind in MISHAPS and not _has_an_event(segment):
                having = self._population.having[trait]
                here, elsewhere = Share.of(having, failures), Share.of(having, self._rest)
                if here.rate > MOSTLY and elsewhere.rate < SELDOM:
                    signs[trait] = (trait.kind != Kind.END_REASON, evidence(here, elsewhere))
        return max(signs, key=signs.__getitem__, default=None)

    def _notes(self, segment: Segment, others: CallSet) -> Iterator[str]:
        parts = [part for part in self._segments if part.lies_within(segment)]
        remainder = segment.calls & ~others & ~union(part.calls for part in parts)
        worse = [
            (_added(part, segment), Share.of(self._failed, part.calls).rate, self.signs[part.traits])
            for part in parts
            if self._search.is_worse(part.calls & ~others, remainder, part.traits)
        ]
        if worse:
            yield wording.worst_parts(worse)
        if failing := shift_in(self._population, self._failed, segment.calls & ~others):
            yield wording.trend(failing)
