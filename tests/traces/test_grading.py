"""A trace that shows a tool which its call's record leaves out."""

import pytest
from django.utils import timezone

from evaluations.models import Call, Grading, Trace
from evaluations.scoring import scoring
from evaluations.traces import joining
from tests.support.phone_line import line as line
from tests.support.tokens import client_of
from tests.support.traces import call, send, span


@pytest.fixture
def trace(line):
    line.use({"name": "In time", "kind": "no_early_claim"})
    client = client_of(line.team)
    return lambda tool: send(
        client, span(1, "function_tool", 3000, 4000, {"lk.function_tool.name": tool, "lk.job_id": "job-1"})
    )


def settled_verdict():
    Trace.objects.filter(call=None).update(due_at=timezone.now())
    joining.join_waiting()
    scoring.score_new_calls()
    return Call.objects.get().verdict


@pytest.mark.parametrize("trace_is_first", [True, False])
def test_the_missing_tool_is_not_the_agents_failure_and_can_still_come(line, trace, trace_is_first):
    if trace_is_first:
        trace("book")
    line.deliver(call())
    if not trace_is_first:
        assert settled_verdict() == "failed"
        trace("book")
    assert settled_verdict() == "inconclusive"

    gradings = Grading.objects.count()
    trace("book")
    line.deliver(call())
    assert (settled_verdict(), Grading.objects.count()) == ("inconclusive", gradings)

    whole = call()
    whole["events"].append({"type": "tool_call", "id": "t", "name": "book", "at_ms": 3000})
    whole["events"].append({"type": "tool_result", "id": "t", "ok": True, "at_ms": 4000})
    line.deliver(whole)
    assert settled_verdict() == "passed"


def test_a_tool_that_ends_the_call_excuses_nothing(line, trace):
    line.deliver(call())
    trace("end_call")
    assert (settled_verdict(), Grading.objects.count()) == ("failed", 1)
