"""The steps that open docs/production-calls.md give the verdicts that the page promises."""

import re

from evaluations.models import Call, Metric
from tests.support.forms import main_form
from tests.support.installation import ROOT

METRICS = ["No claim before the write", "Answers within two seconds"]


def add_to_scorecard(client, agent, names):
    """With nothing else touched but Enable."""
    tab = f"/evaluations/agent/{agent.pk}/evaluation/"
    picked = {f"agent-{Metric.objects.get(name=name).pk}-picked": "on" for name in names}
    client.post(tab, main_form(client.get(tab)) | picked | {"evaluation_enabled": "on"})


def test_the_example_calls_get_the_verdicts_in_the_manual(line, member):
    client, tabs = member("author"), f"/evaluations/agent/{line.pk}"
    client.post("/evaluations/metric/starters/")
    add_to_scorecard(client, line, METRICS)
    with (ROOT / "docs/examples/calls.json").open("rb") as calls:
        client.post(f"{tabs}/incoming/upload/", {"files": calls})
    line.deliver()

    page = (ROOT / "docs/production-calls.md").read_text()
    promised = {call: verdict.lower() for call, verdict in re.findall(r"\| `([\w-]+)` \| (Passed|Failed) \|", page)}
    assert len(promised) == 3
    assert dict(Call.objects.values_list("external_id", "verdict")) == promised
    history = client.get("/evaluations/call/").text
    assert [call for call in promised if call not in history] == []


def test_a_good_score_does_not_pass_a_false_claim(line, member, anthropic):
    client = member("author")
    client.post("/evaluations/metric/starters/")
    add_to_scorecard(client, line, [METRICS[0], "Courteous"])
    assert dict(line.entries.values_list("metric__name", "must_pass")) == {METRICS[0]: True, "Courteous": False}
    line.deliver((ROOT / "docs/examples/calls.json").read_bytes())
    assert "must pass, and did not" in Call.objects.get(verdict="failed").gradings.get().document


def test_only_a_check_that_is_new_to_the_scorecard_is_ticked(line, member):
    line.use({"name": "Stored", "kind": "no_tool_errors"})
    member("author").post(
        f"/evaluations/metric/add/?kind=said&agent={line.pk}&group=agent", {"name": "New", "text": "booked"}
    )
    form = member("author").get(f"/evaluations/agent/{line.pk}/evaluation/").context["form"]
    ticked = {metric.name: form[f"agent-{metric.pk}-vital"].value() for metric in Metric.objects.all()}
    assert ticked == {"Stored": False, "New": True}
