"""The Compare page sets like against like, and against what was asked for."""

import pytest

from evaluations.calls import deleting
from evaluations.core.comparison import compare
from evaluations.core.results import Grade
from evaluations.core.run_report import RunReport
from evaluations.runs.figures import grades_as_json, summary_of
from tests.support.calls import EXPECTED, scenario
from tests.support.playing import agent_spec, planned, played
from tests.support.services import http_agent

A, B, C = (scenario(id=name) for name in "ABC")
FAILING_B = scenario({**EXPECTED, "final_state": {"reservations": []}}, id="B")


@pytest.fixture
def play(team, serve):
    url = serve(http_agent(cost_usd=0.1)).url
    return lambda *specs, by="Bistro", **more: played(
        planned(team, agent_spec(url, name=by), *specs, repeats=2, **more)
    )


@pytest.fixture
def page(member):
    client = member()
    return lambda query: client.get(f"/evaluations/run/compare/?{query}")


def test_the_baseline_is_a_run_of_the_same_scenarios_whatever_its_title(play, page):
    same, _, _, unlike = play(A, B, title="Monday"), play(A, B, by="Rival"), play(A, B, C), play(A, C)
    assert page(f"runs={play(A, B).pk}").context["baseline"] == [same]
    assert "played the same suite or scenarios" in page(f"runs={unlike.pk}").text


def test_no_run_takes_the_place_of_a_deleted_baseline(play, page):
    _, gone, third, last = (play(A) for _ in range(4))
    deleting.delete_run(gone)
    for query in (f"baseline={gone.pk}&runs={last.pk}", f"runs={gone.pk},{third.pk},{last.pk}"):
        assert page(query).context["compared"] == []
        assert f"Run {gone.pk}, of the baseline, was deleted" in page(query).text
    assert page(f"baseline={gone.pk},{third.pk}&runs={last.pk}").context["baseline"] == [third]


def test_no_figure_counts_a_scenario_that_is_left_out(play, page):
    runs = play(A, FAILING_B), play(A, B, C), play(A, FAILING_B)
    shown = page(f"runs={runs[0].pk},{runs[1].pk},{runs[2].pk}")
    reports = [
        RunReport(**dict(summary_of(run)), calls=[*map(Grade.model_validate_json, grades_as_json(run))]).side("A run")
        for run in runs[:2]
    ]
    for comparison in (shown.context["compared"][0][1], compare(*reports)):
        assert comparison.unpaired == ["B", "C"]
        for side in (comparison.before, comparison.after):
            assert (side.pass_rate.value, side.pass_rate.n, max(each.n for each in side.timing.values())) == (1, 2, 2)
            assert side.cost_per_success_usd.value == pytest.approx(0.3)
    assert "On those, the baseline passed 50% (n=4)" in shown.text
