"""Finding the plainest segments of calls that explain their failures.

A segment's score is the evidence that it fails more than the rest, less the cost of having looked for it. Each key
has an equal share of the chance of a false finding, and each of its values an equal share of that. So a pair has to
beat its parents by more than luck would give, and a key with many values takes nothing from the others.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from evaluations.insights.search.evidence import ENOUGH, Share, evidence
from evaluations.insights.search.population import FEWEST_CALLS, CallSet, Population, union
from evaluations.insights.search.traits import Kind, Trait

MOST_SEGMENTS = 12
MOST_TRAITS = 3
EXTRA_TRAIT_COST = 2.0
# A bad pair shows in its parents, so pairs are only tried for the worst few values of the worst keys.
MOST_PARENTS = 40
MOST_PARENTS_A_KEY = 3
NEARLY_ALL = 0.8


class Segment(NamedTuple):
    traits: tuple[Trait, ...]
    calls: CallSet

    def lies_within(self, other: "Segment") -> bool:
        return self.calls != other.calls and self.calls & other.calls == self.calls


class Search:
    def __init__(self, population: Population) -> None:
        self._having, self._failed = population.having, population.failed
        self._everything, order = population.everything, list(Kind)
        varying = [trait for trait, calls in self._having.items() if calls != self._everything]
        self.traits = sorted(varying, key=lambda trait: (order.index(Kind(trait.kind)), trait))
        values = Counter(trait.key for trait in self.traits)
        self._costs = {trait: math.log(len(values) * values[trait.key]) for trait in self.traits}

    def explain(self, pool: CallSet, traits: Sequence[Trait]) -> list[Segment]:
        """Each segment's calls are set aside before the next is sought, so what merely goes with it is not found."""
        found: list[Segment] = []
        left = pool
        while len(found) < MOST_SEGMENTS and (best := self._best(left, traits)):
            found.append(Segment(best, self._calls(best, pool)))
            left &= ~found[-1].calls
        parts = []
        for segment in found:
            worse = list(self._worse_parts(segment, found, pool, traits))
            if len(segment.traits) == 1 or len(worse) == 1:  # a pair is plainer than several parts of it
                parts += worse
        return self._without_the_explained([*parts, *found], pool)

    def is_worse(self, calls: CallSet, others: CallSet, traits: Sequence[Trait]) -> bool:
        """For calls that were picked out by those traits."""
        return self._score(calls, others, traits) > ENOUGH

    def marks_most_failures(self, trait: Trait, among: CallSet) -> bool:
        return Share.of(self._having[trait], among & self._failed).rate > NEARLY_ALL

    def is_better_told_apart(self, segment: Segment, found: list[Segment]) -> bool:
        """True if it only joins two troubles: a bad part of it, and an event that explains its other failures."""
        if not any(other.lies_within(segment) for other in found):
            return False
        own = _own_calls(segment, found)
        rest = self._everything & ~union(other.calls for other in found)
        events = [trait for trait in self.traits if trait.is_event and not self.marks_most_failures(trait, rest)]
        return any(
            self.is_worse(rest & having, rest & ~having, ()) and not self.is_worse(own & ~having, rest & ~having, ())
            for having in (self._having[event] for event in events)
        )

    def _best(self, pool: CallSet, traits: Sequence[Trait]) -> tuple[Trait, ...]:
        singles = dict(self._scores(pool, (), traits))
        scores: dict[tuple[Trait, ...], float] = {(trait,): score for trait, score in singles.items()}
        for parent in _worst_of_each_key(singles):
            for trait, score in self._scores(pool, (parent,), traits):
                scores[parent, trait] = score
        best = max(scores, key=scores.__getitem__, default=())
        return best if best and scores[best] > ENOUGH else ()

    def _scores(
        self, pool: CallSet, parent: tuple[Trait, ...], traits: Iterable[Trait]
    ) -> Iterator[tuple[Trait, float]]:
        """Of `parent` with each trait added, against the rest of the pool."""
        whole = Share.of(self._failed, pool)
        within = self._calls(parent, pool)
        cost = sum(self._costs[trait] + EXTRA_TRAIT_COST for trait in parent)
        taken = {trait.key for trait in parent}
        for trait in traits:
            share = Share.of(self._failed, within & self._having[trait])
            if share.n >= FEWEST_CALLS and trait.key not in taken:
                yield trait, evidence(share, whole.without(share)) - cost - self._costs[trait]

    def _worse_parts(
        self, segment: Segment, found: list[Segment], pool: CallSet, traits: Sequence[Trait]
    ) -> Iterator[Segment]:
        """A segment may owe its failures to a few parts of it, none of which was the best when taken alone."""
        left = _own_calls(segment, found)
        candidates = [*traits, *self._harmless_tools(segment, pool & ~union(each.calls for each in found))]
        while len(segment.traits) < MOST_TRAITS:
            scores = dict(self._scores(left, (), candidates))
            best = max(scores, key=scores.__getitem__, default=None)
            if not best or scores[best] - EXTRA_TRAIT_COST <= ENOUGH:
                return
            calls = segment.calls & self._having[best]
            kept = [trait for trait in segment.traits if trait.key != best.key]
            is_enough_alone = calls == pool & self._having[best]
            traits_of_part = (best,) if is_enough_alone else (*kept, best)
            yield Segment(traits_of_part, self._calls(traits_of_part, pool))
            left &= ~calls

    def _harmless_tools(self, segment: Segment, rest: CallSet) -> Iterator[Trait]:
        """A tool that works well elsewhere says where a segment fails. Any other may be a mere sign of failure."""
        for trait in self.traits:
            users = rest & self._having[trait]
            is_candidate = trait.kind == Kind.TOOL and len(segment.traits) == 1 and users.bit_count() >= FEWEST_CALLS
            if is_candidate and not self.is_worse(users, rest & ~users, ()):
                yield trait

    def _without_the_explained(self, segments: list[Segment], pool: CallSet) -> list[Segment]:
        """One stays only if it fails more than the rest where no other segment accounts for that."""
        segments = list({segment.calls: segment for segment in segments}.values())
        while segments:
            rest = pool & ~union(segment.calls for segment in segments)
            scores = [self._score(_own_calls(segment, segments), rest, segment.traits) for segment in segments]
            if min(scores) > ENOUGH:
                break
            del segments[scores.index(min(scores))]
        return segments

    def _score(self, calls: CallSet, others: CallSet, traits: Sequence[Trait]) -> float:
        cost = sum(self._costs[trait] for trait in traits) + EXTRA_TRAIT_COST * len(traits[1:])
        return evidence(Share.of(self._failed, calls), Share.of(self._failed, others)) - cost

    def _calls(self, traits: Iterable[Trait], pool: CallSet) -> CallSet:
        for trait in traits:
            pool &= self._having[trait]
        return pool


def _own_calls(segment: Segment, segments: Iterable[Segment]) -> CallSet:
    """Those that are in no other segment, unless that one holds all of this."""
    rivals = [other for other in segments if other is not segment and not segment.lies_within(other)]
    return segment.calls & ~union(rival.calls for rival in rivals)


def _worst_of_each_key(scores: dict[Trait, float]) -> list[Trait]:
    taken: Counter[str] = Counter()
    worst = []
    for trait in sorted(scores, key=scores.__getitem__, reverse=True):
        taken[trait.key] += 1
        if taken[trait.key] <= MOST_PARENTS_A_KEY:
            worst.append(trait)
    return worst[:MOST_PARENTS]
