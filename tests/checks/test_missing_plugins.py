"""What was stored with a plug-in's check still opens once the plug-in has gone."""

import pytest

from evaluations.checks.catalogue import MetricFile
from evaluations.grading.scorecard import Scorecard
from evaluations.grading.scoring import Judgement
from evaluations.models import Metric
from scenarios_app import models, publishing
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.scenario import Scenario
from tests.support.calls import agent, books, caller, graded, scenario_file
from tests.support.scoring import record, scored

GONE = {"name": "Short", "kind": "short_answers", "max_words": 30}
FILE = scenario_file({"checks": [GONE, {"kind": "said", "text": "{{word}}"}]}, variations=[{"word": "yes"}])
CALL = [caller(), agent("Yes.")]


def test_a_new_file_that_names_it_is_refused():
    with pytest.raises(BadInput, match='"short_answers" is not known'):
        parse(Scenario, FILE)


def test_in_a_scenario_it_is_a_grader_error_and_is_kept_whole():
    spec = parse(Scenario, FILE, stored=True)
    assert spec.document() == FILE
    result = graded(*CALL, spec=spec.variants[0])
    assert (result.verdict, result.cause) == ("inconclusive", "grader")
    assert [check.outcome for check in result.checks] == ["error", "passed"]


def test_a_write_that_it_may_have_expected_is_no_failure():
    expected = {"checks": [GONE, {"kind": "unexpected_write", "tools": ["create_reservation"]}]}
    result = graded(caller(), books(), agent("Booked."), spec=parse(Scenario, scenario_file(expected), stored=True))
    assert (result.verdict, result.cause) == ("inconclusive", "grader")


def test_in_a_scorecard_it_is_a_grader_error_and_is_kept_whole():
    document = {"agent": {"metrics": [{**GONE, "must_pass": True}]}}
    card = parse(Scorecard, document, stored=True)
    assert card.document() == document
    result = scored(record(*CALL), card, Judgement({}))
    assert (result.verdict, result.cause) == ("inconclusive", "grader")
    assert result.metrics[0].reason == 'The check "short_answers" cannot be run. Its plug-in is not installed.'


def test_its_pages_open(team, member):
    metric = publishing.publish(Metric(team=team), parse(MetricFile, GONE, stored=True).root)
    scenario = publishing.publish(models.Scenario(team=team), parse(Scenario, FILE, stored=True))
    client = member("author")
    assert "its plug-in is missing" in client.get("/evaluations/metric/").text
    assert "Its plug-in is not installed" in client.get(f"/evaluations/metric/{metric.pk}/change/").text
    for url in (
        f"/evaluations/metric/{metric.pk}/history/",
        f"/scenarios_app/scenario/{scenario.pk}/history/",
        f"/scenarios_app/scenario/{scenario.pk}/change/",
        "/scenarios_app/scenario/export/",
    ):
        assert client.get(url).status_code == 200, url
