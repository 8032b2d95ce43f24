from decimal import Decimal
from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from evaluations.core import statistics
from evaluations.core.statistics import Tally
from evaluations.core.summary import counts
from scenarios_app.spec.wording import dollars, percent
from tests.support.calls import CONFIRMATION, agent, books, caller, graded, looks, outage, summarise_grades


def tallies(most):
    return st.integers(1, most).flatmap(lambda n: st.builds(Tally, st.integers(0, n), st.just(n)))


@given(tallies(100_000))
def test_wilson_agrees_with_statsmodels(tally):
    rate = statistics.wilson(*tally)
    assert (rate.low, rate.high) == pytest.approx(proportion_confint(*tally, method="wilson"), abs=1e-9)
    assert 0 <= rate.low <= rate.value <= rate.high <= 1


@given(st.lists(st.integers(0, 10**6), min_size=1, max_size=60))
def test_percentiles_agree_with_numpy(values):
    found = statistics.percentiles(values)
    assert [found.p50, found.p90, found.p95] == pytest.approx(np.percentile(values, [50, 90, 95]), abs=0.006)
    assert ("p95" in found.too_few) == (len(values) < 20)


@given(st.lists(tallies(7), min_size=1, max_size=4), st.integers(1, 3))
def test_pass_to_the_k_is_the_share_of_all_passing_subsets(scenarios, k):
    assume(all(tally.n >= k for tally in scenarios))
    shares = [np.mean([all(s) for s in combinations([1] * t.passed + [0] * (t.n - t.passed), k)]) for t in scenarios]
    assert statistics.pass_to_the_k(scenarios, k) == pytest.approx(np.mean(shares))


@given(st.integers(1, 2000))
def test_students_t_agrees_with_scipy(freedom):
    assert statistics.t_quantile(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=2e-4)


@given(st.lists(tallies(10), min_size=2, max_size=8))
def test_the_clustered_interval_uses_statsmodels_variance_and_is_never_the_narrower(scenarios):
    outcomes = [float(index < tally.passed) for tally in scenarios for index in range(tally.n)]
    groups = [number for number, tally in enumerate(scenarios) for _ in range(tally.n)]
    fit = sm.OLS(outcomes, np.ones(len(outcomes))).fit(cov_type="cluster", cov_kwds={"groups": np.array(groups)})
    assert statistics.clustered_variance(scenarios) == pytest.approx(fit.cov_params()[0, 0], abs=1e-12)
    pooled, clustered = statistics.wilson(int(sum(outcomes)), len(outcomes)), statistics.clustered(scenarios)
    assert clustered.low <= pooled.low + 1e-12
    assert clustered.high >= pooled.high - 1e-12


def test_one_survivor_passes_no_gate():
    assert not counts(20, {"passed": 1, "inconclusive": 19}).meets(0.5)
    assert counts(20, {"passed": 18, "inconclusive": 2}).meets(0.9)
    assert not counts(20, {"passed": 18, "inconclusive": 2}).meets(None)


def test_cost_per_success_counts_every_attempt_and_keeps_the_caller_apart():
    cost = {"voice_seconds": 90, "voice_rate_usd_per_min": 0.1, "backend_usd": 0.05, "caller_usd": 1}
    grades = [
        graded(caller(), looks(), books(), agent(CONFIRMATION), cost=cost),
        graded(caller(), after=[], cost=cost),
        graded(caller(), outage(), after=[], cost={**cost, "total_usd": 0.1}),
    ]
    found = summarise_grades(grades).cost
    assert (found.per_success_usd, found.caller_usd, found.complete) == (Decimal("0.5"), 3, True)
    assert summarise_grades(grades[1:]).cost.per_success_usd is None


def test_a_missing_price_marks_the_cost_incomplete_and_no_price_leaves_it_unknown():
    priced, rateless, bare = (
        graded(caller(), cost=cost) for cost in ({"tool_usd": 1}, {"voice_seconds": 9, "tool_usd": 1}, None)
    )
    assert not summarise_grades([priced, rateless]).cost.complete
    assert not summarise_grades([priced, bare]).cost.complete
    assert summarise_grades([bare]).cost.total_usd is None


def test_figures_are_not_rounded_into_something_else():
    assert [dollars(amount) for amount in (0.0016, 0.157143, 2.2, 0, 0.5)] == [
        "$0.0016",
        "$0.157",
        "$2.20",
        "$0.00",
        "$0.50",
    ]
    assert [percent(share) for share in (0.7, 0.99999, 1, 0.00001)] == ["70%", "99.9%", "100%", "0.1%"]
