"""How strongly counts speak for a difference between two groups of calls."""

import math
from typing import NamedTuple

from evaluations.insights.search.population import CallSet

# Chance alone gives evidence of `t` at most one time in e^t, so this allows a false finding one time in fifty.
ENOUGH = math.log(50)
# Among a million calls, differences that nobody would act on are certain too.
LEAST_ODDS_RATIO = 1.25


class Share(NamedTuple):
    hits: int
    n: int

    @classmethod
    def of(cls, hits: CallSet, among: CallSet) -> "Share":
        return cls((hits & among).bit_count(), among.bit_count())

    @property
    def rate(self) -> float:
        return self.hits / self.n if self.n else 0.0

    def without(self, part: "Share") -> "Share":
        return Share(self.hits - part.hits, self.n - part.n)


def evidence(higher: Share, lower: Share) -> float:
    """The log-likelihood ratio of two rates against one. It is 0 unless the first is notably the higher."""
    if higher.hits * (lower.n - lower.hits) <= LEAST_ODDS_RATIO * lower.hits * (higher.n - higher.hits):
        return 0.0
    both = Share(higher.hits + lower.hits, higher.n + lower.n)
    return _log_likelihood(higher) + _log_likelihood(lower) - _log_likelihood(both)


def _log_likelihood(share: Share) -> float:
    hits, n = share
    if hits in (0, n):
        return 0.0
    return hits * math.log(hits / n) + (n - hits) * math.log(1 - hits / n)
