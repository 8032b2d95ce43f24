"""Statistics that stay valid when a run is looked at again and again, and is stopped for what it shows."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache

from evaluations.core.statistics import Rate, Tally, wilson

# How many times the true odds of a pass might be the supposed odds, each with its share of the mixture.
ODDS_RATIOS = {1.1: 0.04, 1.4: 0.08, 2.3: 0.33, 4: 0.45, 10: 0.1}
EACH_TAIL = 0.025
HALVINGS = 30
NEGLIGIBLE = 1e-15


def is_above(rate: float, passed: float, n: float, risk: float) -> bool:
    """A mixture of likelihood ratios. If the true rate is no higher, the chance that this is ever true is `risk`."""
    logs = [
        math.log(share) + passed * math.log(ratio) - n * math.log(1 - rate + rate * ratio)
        for ratio, share in ODDS_RATIOS.items()
    ]
    largest = max(logs)
    evidence = largest + math.log(sum(math.exp(each - largest) for each in logs))
    return evidence >= -math.log(risk)


def is_below(rate: float, passed: float, n: float, risk: float) -> bool:
    return is_above(1 - rate, n - passed, n, risk)


def pass_rate(passed: int, n: int, *, stopped_early: bool) -> Rate:
    """Wilson's interval is too narrow for a run that ended because of its results."""
    return _rate_at_any_stop(passed, n) if stopped_early and n else wilson(passed, n)


@lru_cache(maxsize=4096)
def _rate_at_any_stop(passed: int, n: int) -> Rate:
    value = passed / n
    low = _edge(value, 0, lambda rate: is_above(rate, passed, n, EACH_TAIL))
    high = _edge(value, 1, lambda rate: is_below(rate, passed, n, EACH_TAIL))
    return Rate(value=value, low=low, high=high, n=n)


def _edge(inside: float, outside: float, is_ruled_out: Callable[[float], bool]) -> float:
    for _ in range(HALVINGS):
        middle = (inside + outside) / 2
        if is_ruled_out(middle):
            outside = middle
        else:
            inside = middle
    return outside


def chance_of_fall(pairs: Sequence[tuple[Tally, Tally]]) -> float:
    """How often so few of the passes would be on the later side, were nothing changed.

    This is Fisher's exact test, stratified by pair. A normal approximation raises false alarms after a trial or two.
    """
    totals = {0: 1.0}
    for before, after in pairs:
        of_pair = _chances_of_passes(before, after)
        combined: dict[int, float] = defaultdict(float)
        for so_far, chance in totals.items():
            for passes, its_chance in of_pair.items():
                combined[so_far + passes] += chance * its_chance
        totals = _likely(combined)
    seen = sum(after.passed for _, after in pairs)
    return sum(chance for passes, chance in totals.items() if passes <= seen)


def _chances_of_passes(before: Tally, after: Tally) -> dict[int, float]:
    """For each number of the pair's passes, the chance that so many fall on the later side."""
    passed, ways = before.passed + after.passed, _log_choose(before.n + after.n, before.passed + after.passed)
    possible = range(max(0, passed - before.n), min(passed, after.n) + 1)
    return _likely({k: math.exp(_log_choose(after.n, k) + _log_choose(before.n, passed - k) - ways) for k in possible})


def _likely(chances: dict[int, float]) -> dict[int, float]:
    return {passes: chance for passes, chance in chances.items() if chance > NEGLIGIBLE}


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
