import csv
import io
import json

import pytest

from evaluations.checks.catalogue import KINDS, MetricFile
from evaluations.models import Agent, Call, Grading, Metric
from evaluations.scoring.pages.metric_form import MetricForm
from scenarios_app.spec.files import read_json
from scenarios_app.starters.catalogue import STARTER_METRICS
from tests.support.calls import agent, call_file, caller, good_call
from tests.support.page_tasks import outcome
from tests.support.scoring import BOOKED, VERIFIED, scale

ODD_ARGUMENTS = {
    **BOOKED,
    "args": {"a": 7, "b": "007", "c": {"$one_of": ["x", 2]}, "d": {"$range": {"min": 1}}, "e": "x|y"},
}


@pytest.mark.parametrize("document", [*read_json(STARTER_METRICS), ODD_ARGUMENTS], ids=lambda each: each["name"])
def test_opening_a_metrics_form_and_saving_it_changes_nothing(document):
    spec = MetricFile.model_validate(document).root
    shown = MetricForm(spec.kind, type(spec), None, spec, 1)
    sent = MetricForm(
        spec.kind, type(spec), {field.name: field.value() for field in shown if field.value() is not None}, spec, 1
    )
    assert sent.is_valid(), sent.errors
    assert sent.spec.document() == spec.document()


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_has_a_form_that_puts_errors_beside_fields(member, kind):
    form = (
        member("author").post(f"/evaluations/metric/add/?kind={kind}", {"name": "", "scoring": "scale"}).context["form"]
    )
    assert "name" in form.errors
    assert not form.non_field_errors()
    assert kind != "judge" or {f"rubric.score_{number}" for number in range(1, 6)} <= set(form.errors)


def test_trying_a_metric_shows_results_and_saves_nothing(line, member):
    line.deliver(good_call(id="first"))
    page = outcome(member("author"), "/evaluations/metric/try/said/", {"text": "booked"}).text
    assert ("first" in page, "The agent said “booked”" in page) == (True, True)
    assert (Metric.objects.count(), Grading.objects.count()) == (0, 0)


def test_evaluation_cannot_be_enabled_with_no_metrics(line, member):
    client, url = member("author"), f"/evaluations/agent/{line.pk}/evaluation/"
    form = {
        "agent_minimum": 4,
        "caller_minimum": 4,
        "language": "en",
        "evaluation_enabled": "on",
    }
    assert "cannot be enabled with no metrics" in client.post(url, form).text
    assert not Agent.objects.get().evaluation_enabled
    assert member("viewer").post(url, form).status_code == 403


@pytest.fixture
def history(line, member, anthropic):
    line.use(scale("kind"), {**BOOKED, "must_pass": True}, VERIFIED)
    line.deliver(
        good_call(
            id="=booked()", started_at="2026-10-13T23:30:00Z", end_reason="hangup", metadata={"Branch": "Old Town"}
        ),
        call_file(
            caller("I'd like a refund, or to speak to someone."),
            agent("No."),
            id="refused",
            started_at="2026-10-14T00:30:00Z",
        ),
    )
    return member("viewer")


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("q=REFUND", ["refused"]),
        ('q="speak to someone" refund', ["refused"]),
        ('q="someone to speak"', []),
        ("q=refund OR Rivera", []),
        ("q=*:(%22", []),
        ("result=marked", ["=booked()"]),
        ("result=agent_failed", ["refused"]),
        ("metric=Verified", ["refused", "=booked()"]),
        ("metric=Booked", ["refused"]),
        ("until=2026-10-13", ["=booked()"]),
        ("since=2026-10-14", ["refused"]),
        ("end_reason=hangup", ["=booked()"]),
        ("metadata=branch = old town", ["=booked()"]),
        ("metadata=branch", []),
        ("kind=test", []),
    ],
)
def test_filters(history, query, found):
    assert [call.external_id for call in history.get(f"/evaluations/call/?{query}").context["calls"]] == found


def test_chips_show_the_score_and_mark_a_failed_check_in_a_passing_group(history):
    page = history.get("/evaluations/call/?result=passed").text
    assert all(
        text in page
        for text in ("agent-chip passed", "But “Verified” failed", "A metric failed", "This group has no metrics")
    )
    detail = history.get(f"/evaluations/call/{Call.objects.get(verdict='passed').pk}/change/").text
    assert all(text in detail for text in ("of 5", "needs 4", "verify was not called", "Old Town"))


def test_exports_follow_the_filter_and_hold_no_formula(history):
    sheet = b"".join(history.get("/evaluations/call/export/?result=passed").streaming_content).decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(sheet))
    assert (row["Id"], row["Agent score"]) == ("'=booked()", "5.0")
    whole = b"".join(history.get("/evaluations/call/export/?whole=1").streaming_content).splitlines()
    assert [json.loads(line)["id"] for line in whole] == ["refused", "=booked()"]


def test_an_archived_metric_goes_on_grading_for_the_agents_that_use_it(line, member):
    line.use(BOOKED)
    client = member("author")
    client.post("/evaluations/metric/", {"action": "archive", "_selected_action": Metric.objects.get().pk})
    line.deliver(good_call())
    assert (Metric.objects.get().archived, Call.objects.get().verdict) == (True, "passed")
    assert "Booked" in client.get(f"/evaluations/agent/{line.pk}/evaluation/").text
