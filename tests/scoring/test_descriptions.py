"""Metrics with which the judge chooses a category or extracts a value."""

import csv
import io
import json

import pytest

from evaluations.grading.scoring import Judgement
from evaluations.judge.judge import Judge
from evaluations.judge.questions import questions_for
from evaluations.language_models.choice import ModelChoice
from evaluations.models import Metric
from scenarios_app.spec.base import BadInput
from tests.support.calls import CONFIRMATION, agent, caller, good_call
from tests.support.chat_model import any_role
from tests.support.scoring import BOOKED, binary, card, judge_answers, record, scored
from tests.support.tokens import client_of

REASON = binary("Reason", scoring="category", categories=["Booking", "fail", "2"])
GUESTS = binary("Guests", scoring="value")
CALL = record(caller(), agent(CONFIRMATION))


def judged(scorecard, **verdicts):
    (question,) = questions_for(scorecard, "m")
    reply = {slug: {"evidence": "See [1].", "verdict": verdict} for slug, verdict in verdicts.items()}
    return scored(CALL, scorecard, Judgement(question.read(CALL, "end_turn", json.dumps(reply))))


@pytest.mark.parametrize(
    ("given", "reason", "guests"),
    [
        ("BOOKING", "Booking", "BOOKING"),
        ("fail", "fail", "fail"),
        ("2", "2", "2"),
        (7, None, "7"),
        ("Refund", None, "Refund"),
        ("Not_applicable", None, None),
        ("x" * 500, None, None),
        (None, None, None),
    ],
)
@pytest.mark.parametrize(("verdict", "expected"), [("pass", "passed"), ("fail", "failed")])
def test_no_answer_has_a_say_in_the_verdict(given, reason, guests, verdict, expected):
    scorecard = card(binary("polite"), REASON | {"must_pass": True}, caller=[GUESTS])
    grade = judged(scorecard, polite=verdict, reason=given, guests=given)
    assert [metric.value for metric in grade.metrics] == [None, reason, guests]
    assert (grade.verdict, grade.scorecard["agent"].score) == (expected, None)


def test_a_chat_endpoint_is_asked_for_them_in_the_same_request(serve):
    service = serve(any_role(lambda _: "fail"))
    choice = ModelChoice("local", "openai_chat", f"{service.url}/v1", "key")
    with Judge("local", {}, 1, find=choice.named) as judge:
        (judgement,) = judge.judge([CALL], card(binary("polite"), REASON, GUESTS))
    answers = [(result.outcome, result.value) for result in judgement.results.values()]
    assert (len(service.bodies), answers) == (1, [("failed", None), ("described", "fail"), ("described", "fail")])


def test_descriptions_alone_pass_nothing():
    assert judged(card(REASON), reason="Booking").verdict == "inconclusive"


@pytest.mark.parametrize("categories", [[], ["One"], ["One", "one", "Two"], ["One", "Not_applicable"]])
def test_categories_must_give_a_choice(categories):
    with pytest.raises(BadInput, match="categories"):
        card(REASON | {"categories": categories})


def test_an_answer_is_shown_searched_counted_and_exported_and_follows_its_metrics_name(line, member, anthropic, team):
    anthropic.answer = judge_answers({"reason": "Booking", "guests": "=Seven"})
    line.use(BOOKED, binary("polite"), REASON, GUESTS)
    line.deliver(good_call(id="first"))
    (request,) = anthropic.bodies
    assert '"enum": ["Booking", "fail", "2", "not_applicable"]' in json.dumps(request["output_config"])

    client, api = member("author"), client_of(team)
    form = {"name": "Why", "prompt": "Why?", "scoring": "category", "categories": "Booking\r\nOther", "base": 1}
    assert client.post(f"/evaluations/metric/{Metric.objects.get(name='Reason').pk}/change/", form).status_code == 302
    (found,) = api.get("/api/v1/calls?kind=production&metadata=Why=booking").json()["items"]
    assert '<span class="vp-tag">Booking</span>' in client.get(f"/evaluations/call/{found['id']}/change/").text
    grouping = client.get("/evaluations/call/trends/breakdown/").context["grouping"]
    assert (grouping.key, [(each.value, each.passed) for each in grouping.values]) == ("why", [("booking", 1)])
    (row,) = csv.DictReader(io.StringIO(client.get("/evaluations/call/export/").getvalue().decode()))
    assert (row["Why"], row["Guests"]) == ("Booking", "'=Seven")

    anthropic.answer = judge_answers({"why": "Other", "guests": ""})
    line.deliver(good_call(id="first", end_reason="agent_hangup"))
    trends = api.get("/api/v1/trends?kind=production&by=Why").json()
    assert (trends["keys"], [each["value"] for each in trends["grouping"]["values"]]) == (["why"], ["other"])
