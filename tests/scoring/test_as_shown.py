"""A regrade or a try does what its page said, and its counts lead to the calls that they count."""

import pytest

from evaluations.models import Agent, Call, Metric, Reason, Regrade, ScorecardEntry
from evaluations.scoring import scoring
from evaluations.storage import tallying
from tests.stored.steps import run_step
from tests.support.calls import agent, call_file, caller
from tests.support.page_tasks import awaited
from tests.support.scoring import LEVELS, binary, judge_answers, scale

START = "/evaluations/regrade/start/"
THANKS = {"name": "Thanks", "kind": "said", "text": "thanks"}


def calls(names, said="Hi."):
    return [call_file(caller("Thanks."), agent(said), id=name) for name in names]


def estimate(client, **form):
    return {**form, "estimated": client.post(START, form).context["form"].data["estimated"], "start": ""}


def listed(client, query):
    return sorted(call.external_id for call in client.get(f"/evaluations/call/?{query}").context["calls"])


def test_a_regrade_runs_the_calls_that_were_counted_with_the_metrics_that_were_priced(line, member):
    line.use(THANKS)
    line.deliver(calls("ab"))
    form = estimate(client := member())
    line.deliver(calls("cde"))
    client.post(START, form)
    assert sorted(Regrade.objects.get().tasks.values_list("call__external_id", flat=True)) == ["a", "b"]
    line.use(binary("polite"))
    assert ("have changed since the estimate" in client.post(START, form).text, Regrade.objects.count()) == (True, 1)


def test_a_regrades_counts_lead_to_its_own_calls_whatever_is_graded_later(line, member):
    line.use(THANKS)
    line.deliver(calls("ab"))
    client = member()
    client.post(START, estimate(client))
    scoring.score_regrades()
    first = Regrade.objects.get()
    line.deliver(calls("c"))
    line.use({**THANKS, "text": "hi"})
    client.post(START, estimate(client))
    scoring.score_regrades()
    Call.objects.filter(external_id="b").update(kind="test")
    (row,) = client.get(f"/evaluations/regrade/{first.pk}/change/").context["rows"]
    assert [(each.calls, listed(client, each.query)) for each in row.failures] == [(1, ["a"]), (1, ["b"])]
    assert listed(client, f"regrade={first.pk}") == ["a"]


@pytest.mark.parametrize(
    ("metric", "form", "outcome"),
    [
        (THANKS, THANKS, "passed"),
        (scale("calm"), {**scale("calm", rubric=""), **{f"rubric.{k}": v for k, v in LEVELS.items()}}, "passed"),
    ],
)
def test_a_try_agrees_with_live_grading_for_a_caller_metric(line, member, anthropic, metric, form, outcome):
    anthropic.answer, client = judge_answers({"calm": "3"}), member()
    line.use(metric)
    ScorecardEntry.objects.update(group="caller")
    Agent.objects.update(caller_minimum=3)
    line.deliver(calls("a"))
    row = Metric.objects.get()
    try_url = client.get(f"/evaluations/metric/{row.pk}/change/").context["try_url"]
    typed = {"speaker": "agent", **form} if "prompt" in form else {**form, "name": "New"}
    tried = awaited(client, client.post(try_url, typed)).text
    client.post(START, estimate(client, metrics=[row.pk]))
    scoring.score_regrades()
    live, aside = (each.grade for each in Call.objects.get().gradings.order_by("pk"))
    assert (live.verdict, aside.scorecard, f'<li class="{outcome}">' in tried) == (outcome, live.scorecard, True)


def test_a_renamed_metric_keeps_its_failures(line, member, team):
    line.use(THANKS)
    line.deliver(calls("ab"))
    client = member()
    client.post(START, estimate(client))
    client.post(START, estimate(client))
    scoring.work_through(Regrade.objects.last().tasks.all(), 60)
    tallying.catch_up(team, 60)
    client.post(f"/evaluations/metric/{Metric.objects.get().pk}/change/", {**THANKS, "name": "Grateful", "base": 1})
    assert listed(client, "metric=Grateful") == ["a", "b"]
    assert Call.objects.first().headline.startswith("Grateful: ")
    assert [each[:2] for each in client.get("/?kind=production").context["reasons"]] == [("Grateful", 2)]
    scoring.score_regrades()
    for regrade in Regrade.objects.all():
        (row,) = client.get(f"/evaluations/regrade/{regrade.pk}/change/").context["rows"]
        assert (row.name, listed(client, row.failures[0].query)) == ("Grateful", ["a", "b"])


def test_an_upgrade_gives_earlier_regrades_their_links(line, member):
    line.use(THANKS)
    line.deliver(calls("ab"))
    client = member()
    client.post(START, estimate(client))
    scoring.score_regrades()
    Reason.objects.exclude(regrade=None).delete()
    run_step("evaluations", "copy_failures_to_regrades")
    assert listed(client, f"metric=Thanks&regrade={Regrade.objects.get().pk}") == ["a", "b"]
