"""Each stage's percentiles by day, on the Overview."""

import math
from datetime import timedelta

import pytest

from evaluations.calls import deleting
from evaluations.models import Call
from evaluations.storage import tallying
from tests.support.phone_line import line as line
from tests.support.scoring import BOOKED
from tests.support.tokens import client_of
from tests.support.traces import START, call, send, span

DAY_MS = 86_400_000


def model_spans(trace, seconds, start_ms=0):
    attributes = [{"lk.job_id": f"job-{trace}", "lk.response.ttft": each} for each in seconds]
    return [span(n, "llm_node", start_ms, start_ms + 9000, its, trace) for n, its in enumerate(attributes, 1)]


def test_the_charts_follow_late_spans_resends_and_deletions(line, member):
    viewer, client = member("viewer"), client_of(line.team)

    def drawn():
        tallying.catch_up(line.team, math.inf)
        page = viewer.get("/?kind=production")
        figures = {name: figure for name, figure in page.context["figures"].items() if name.startswith("stage_")}
        assert all(f'id="chart-{name}"' in page.text for name in figures)
        lines = [(name, each) for name, figure in figures.items() for each in figure["data"]]
        return {(name, each["name"]): [y for y in each["y"] if y is not None] for name, each in lines}

    line.use(BOOKED)
    line.deliver(call("job-1", START - timedelta(days=1)), call("job-2"))
    assert drawn() == {}
    send(client, *model_spans(1, [2.0], -DAY_MS))
    spans = model_spans(2, [n / 100 for n in range(1, 102)])
    for batch in (spans[:60], spans[40:], spans[:10]):
        send(client, *batch)
    assert drawn() == {
        ("stage_model", "p50"): pytest.approx([2, 0.51], rel=0.02),
        ("stage_model", "p95"): pytest.approx([2, 0.96], rel=0.02),
    }
    deleting.delete_call(Call.objects.get(external_id="job-2"))
    assert drawn()["stage_model", "p95"] == pytest.approx([2], rel=0.02)
