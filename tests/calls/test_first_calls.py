"""The steps that open docs/production-calls.md give the verdicts that the page promises."""

import re

from evaluations.models import Call, Metric
from tests.support.installation import ROOT

METRICS = ["No claim before the write", "Answers within two seconds"]


def test_the_example_calls_get_the_verdicts_in_the_manual(line, member):
    client, tabs = member("author"), f"/evaluations/agent/{line.pk}"
    client.post("/evaluations/metric/starters/")
    form = {"evaluation_enabled": "on", "agent_minimum": 4, "caller_minimum": 4, "language": "en"}
    for name in METRICS:
        row = f"agent-{Metric.objects.get(name=name).pk}"
        form |= {f"{row}-picked": "on", f"{row}-vital": "on"}
    client.post(f"{tabs}/evaluation/", form)
    with (ROOT / "docs/examples/calls.json").open("rb") as calls:
        client.post(f"{tabs}/incoming/upload/", {"files": calls})
    line.deliver()

    page = (ROOT / "docs/production-calls.md").read_text()
    promised = {call: verdict.lower() for call, verdict in re.findall(r"\| `([\w-]+)` \| (Passed|Failed) \|", page)}
    assert len(promised) == 3
    assert dict(Call.objects.values_list("external_id", "verdict")) == promised
    history = client.get("/evaluations/call/").text
    assert [call for call in promised if call not in history] == []
