"""Intervals, pass^k and percentiles."""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist, fmean
from typing import NamedTuple

from evaluations.core.results import Result

Z = NormalDist().inv_cdf(0.975)


class Rate(Result):
    value: float | None = None
    low: float | None = None
    high: float | None = None
    n: int = 0


class Tally(NamedTuple):
    """One scenario's decided trials."""

    passed: int
    n: int


class Percentiles(Result):
    """`too_few` names the percentiles that have, on average, less than one observation beyond them."""

    n: int = 0
    p50: float | None = None
    p90: float | None = None
    p95: float | None = None
    too_few: list[str] = []


def wilson(passed: int, n: int) -> Rate:
    if not n:
        return Rate()
    low, high = _wilson_bounds(passed / n, n, Z)
    return Rate(value=passed / n, low=low, high=high, n=n)


def _wilson_bounds(share: float, n: float, z: float) -> tuple[float, float]:
    centre = (share + z * z / (2 * n)) / (1 + z * z / n)
    half = z * math.sqrt(share * (1 - share) / n + z * z / (4 * n * n)) / (1 + z * z / n)
    return (centre - half if share > 0 else 0.0), (centre + half if share < 1 else 1.0)


def clustered(tallies: Sequence[Tally]) -> Rate | None:
    """The interval for "scenarios like these", whose n is the number of scenarios.

    It is Wilson's at the effective sample size of the cluster-robust variance, with Student's t.
    """
    tallies = [tally for tally in tallies if tally.n]
    if len(tallies) < 2:
        return None
    n, scenarios = sum(tally.n for tally in tallies), len(tallies)
    share = sum(tally.passed for tally in tallies) / n
    variance = clustered_variance(tallies)
    effective = min(n, share * (1 - share) / variance) if variance else n
    if share in (0, 1):
        effective = scenarios  # nothing shows how alike the repeats are, so each scenario counts once
    low, high = _wilson_bounds(share, effective, t_quantile(scenarios - 1))
    return Rate(value=share, low=low, high=high, n=scenarios)


def clustered_variance(tallies: Sequence[Tally]) -> float:
    n = sum(tally.n for tally in tallies)
    share = sum(tally.passed for tally in tallies) / n
    return len(tallies) / (len(tallies) - 1) * sum((tally.passed - share * tally.n) ** 2 for tally in tallies) / n**2


def t_quantile(freedom: int) -> float:
    """Student's t at 97.5%, by the Cornish-Fisher series. Importing scipy would add a second to every command."""
    if freedom <= 4:
        return (12.706205, 4.302653, 3.182446, 2.776445)[freedom - 1]
    terms = (
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
    )
    return Z + sum(term / freedom**power for power, term in enumerate(terms, 1))


def pass_to_the_k(tallies: Sequence[Tally], k: int) -> float | None:
    """The chance that k tries of a scenario all pass. None if a scenario has fewer than k decided trials."""
    if not tallies or any(tally.n < k for tally in tallies):
        return None
    return fmean(math.comb(tally.passed, k) / math.comb(tally.n, k) for tally in tallies)


def percentiles(values: Sequence[float]) -> Percentiles:
    return percentiles_by_rank(len(values), sorted(values).__getitem__)


def percentiles_by_rank(n: int, value_at: Callable[[int], float]) -> Percentiles:
    if not n:
        return Percentiles()

    def at(percent: int) -> float:
        below, rest = divmod((n - 1) * percent, 100)
        return round(value_at(below) + (value_at(min(below + 1, n - 1)) - value_at(below)) * rest / 100, 2)

    too_few = [f"p{percent}" for percent in (50, 90, 95) if n * (100 - percent) < 100]
    return Percentiles(n=n, p50=at(50), p90=at(90), p95=at(95), too_few=too_few)
