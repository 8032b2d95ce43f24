"""Durations counted in bins 4% wide, so that days can be added up. A percentile is then within 2%, or 1 ms."""

import math
from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate

from evaluations.core.statistics import Percentiles, percentiles_by_rank

GROWTH = 1.04
_STEP = math.log(GROWTH)


def bin_of(ms: float) -> int:
    return round(math.log(ms) / _STEP) if ms >= 1 else -1


def percentiles(bins: Mapping[int, int]) -> Percentiles:
    order = sorted(bins)
    ranks = list(accumulate(bins[number] for number in order))

    def value_at(rank: int) -> float:
        number = order[bisect_right(ranks, rank)]
        return GROWTH**number if number >= 0 else 0

    return percentiles_by_rank(ranks[-1] if ranks else 0, value_at)
