"""Whether two runs differ, and how often we are wrong about it."""

import json
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.contingency_tables import StratifiedTable

from evaluations.core import differences, summary
from evaluations.core.comparison import Measures, Side, compare
from evaluations.core.differences import Sums, cost_per_success, difference
from evaluations.core.statistics import Tally, Z
from tests.support.calls import call_file, caller, good_call, scenario_file

TALLIES = st.integers(1, 60).flatmap(lambda n: st.builds(Tally, st.integers(0, n), st.just(n)))


def side(passes, n=20, version="v1", **more):
    scenarios = [
        summary.ScenarioCounts(
            id=f"s{number}", version=version, **dict(summary.counts(n, {"passed": int(k), "failed": n - int(k)}))
        )
        for number, k in enumerate(passes)
    ]
    return Side("A run", scenarios, **more)


@given(TALLIES, TALLIES, st.floats(-0.9, 0.9))
def test_the_variance_is_miettinen_and_nurminens(before, after, supposed):
    """At the rates that are likeliest by a plain search."""
    rates = np.linspace(max(0, supposed), min(1, 1 + supposed), 200_001).clip(1e-12, 1 - 1e-12)
    others = (rates - supposed).clip(1e-12, 1 - 1e-12)
    likelihood = sum(
        t.passed * np.log(p) + (t.n - t.passed) * np.log1p(-p) for t, p in ((after, rates), (before, others))
    )
    first, second, n = rates[likelihood.argmax()], others[likelihood.argmax()], before.n + after.n
    expected = (first * (1 - first) / after.n + second * (1 - second) / before.n) * n / (n - 1)
    assert differences._variance(before, after, supposed) == pytest.approx(expected, abs=2e-5)


@given(st.lists(st.tuples(TALLIES, TALLIES), min_size=1, max_size=6))
def test_the_verdict_is_the_mantel_haenszel_tests(pairs):
    found, mirrored = difference(pairs), difference([pair[::-1] for pair in pairs])
    assert -1 <= found.low <= found.value <= found.high <= 1
    assert (found.low, found.high) == pytest.approx((-mirrored.high, -mirrored.low), abs=1e-5)
    if any(0 < one.passed + other.passed < one.n + other.n for one, other in pairs) and found.value:
        tables = [[[tally.passed, tally.n - tally.passed] for tally in pair] for pair in pairs]
        statistic = StratifiedTable(tables).test_null_odds(correction=True).statistic
        assert (found.direction != "not_separated") == (
            statistic > Z**2 and abs(found.value) > 0.5 / sum(a.n * b.n / (a.n + b.n) for a, b in pairs)
        )


@pytest.mark.parametrize(
    ("before", "after", "n", "verdict"),
    [(13, 15, 20, "not_separated"), (19, 10, 20, "worse"), (130, 150, 200, "better"), (20, 20, 20, "not_separated")],
)
def test_verdicts(before, after, n, verdict):
    comparison = compare(side([before], n), side([after], n))
    assert (comparison.verdict, comparison.difference.value) == (verdict, (after - before) / n)
    assert bool(comparison.to_settle) == (verdict == "not_separated")


def test_a_change_in_the_mix_of_scenarios_is_no_change():
    easy_then_hard = [(Tally(90, 100), Tally(9, 10)), (Tally(2, 10), Tally(20, 100))]
    assert (difference(easy_then_hard).value, difference(easy_then_hard).direction) == (0, "not_separated")


RATES = {"all 95%": [0.95] * 30, "all 50%": [0.5] * 30, "mixed": [0.3, 0.6, 0.8, 0.9, 0.95, 1] * 5}


@pytest.mark.parametrize("rates", RATES.values(), ids=RATES)
@pytest.mark.parametrize("baseline_runs", [1, 5])
def test_an_unchanged_agent_raises_a_false_alarm_in_at_most_one_run_of_twenty(rates, baseline_runs):
    dice, n = np.random.default_rng(1), 20 * baseline_runs
    alarms = [compare(side(dice.binomial(n, rates), n), side(dice.binomial(20, rates))).regressed for _ in range(400)]
    assert np.mean(alarms) <= 0.05


@pytest.mark.parametrize("baseline_runs", [1, 5])
def test_one_scenarios_fall_from_95_to_30_percent_is_caught_four_times_in_five(baseline_runs):
    dice, n, fallen = np.random.default_rng(2), 20 * baseline_runs, [0.3] + [0.95] * 29
    found = [compare(side(dice.binomial(n, RATES["all 95%"]), n), side(dice.binomial(20, fallen))) for _ in range(400)]
    assert np.mean(["s0" in [each.id for each in comparison.fallen] for comparison in found]) >= 0.8


def test_the_repeats_that_are_asked_for_settle_it_about_four_times_in_five():
    costs = {"measures": {"s0": Measures([0.1] * 20)}, "cost_complete": True}
    more, dice = compare(side([13], **costs), side([15], **costs)).to_settle, np.random.default_rng(3)
    n = 20 + more.more_repeats
    settled = [
        difference([(Tally(dice.binomial(n, 0.65), n), Tally(dice.binomial(n, 0.75), n))]).direction for _ in range(500)
    ]
    assert 0.74 < settled.count("better") / 500 < 0.9
    assert more.cost_usd == pytest.approx(0.1 * 2 * more.more_repeats)


@pytest.mark.parametrize(("n", "rate"), [(20, 0.7), (20, 0.97), (200, 0.4)])
def test_the_interval_of_cost_per_success_covers_the_truth(n, rate):
    dice = random.Random(4)
    found = [
        cost_per_success(
            Sums.of([dice.uniform(0.5, 1.5) for _ in range(n)]), sum(dice.random() < rate for _ in range(n))
        )
        for _ in range(1000)
    ]
    assert 0.93 < np.mean([each.low < 1 / rate < each.high for each in found]) < 0.999


def test_edited_scenarios_are_left_out_and_two_changes_bring_a_warning():
    before, after = side([20, 20], setup={"Prompt": "a", "Voice": "x"}), side([20, 0], setup={"Prompt": "b"})
    after.scenarios[1] = after.scenarios[1].model_copy(update={"version": "v2"})
    comparison = compare(before, after)
    assert (comparison.regressed, comparison.unpaired) == (False, ["s1"])
    assert [change.what for change in comparison.changes] == ["Prompt", "Voice", "Scenarios"]
    assert "2 things differ" in comparison.warnings[0]


def test_the_command_compares_two_reports(local):
    def report(name, passes, scenario="booking"):
        calls = [
            {**(good_call() if number < passes else call_file(caller(), after=[])), "id": str(number)}
            for number in range(20)
        ]
        done = local.run(
            "grade",
            local.file("calls.json", calls),
            "--scenario",
            local.file("s.json", scenario_file(id=scenario)),
            "--json",
        )
        return local.file(name, done.stdout.encode("utf-8-sig"))

    good, bad = report("good.json", 19), report("bad.json", 10)
    worse = local.run("compare", good, bad, "--json")
    assert (worse.returncode, json.loads(worse.stdout)["verdict"]) == (1, "worse")
    better = local.run("compare", bad, good)
    assert (better.returncode, "Better: the pass rate differs by +45 points" in better.stdout) == (0, True)
    assert local.run("compare", good, report("other.json", 19, "other")).returncode == 3
    assert [local.run("compare", good, name).returncode for name in ("s.json", "missing.json", "7")] == [2, 2, 2]
