"""Adding a batch of spans to the traces that they belong to."""

from collections import defaultdict
from datetime import UTC, datetime

from django.db import transaction
from django.utils import timezone

from evaluations.models import Trace
from evaluations.models.fields import storable
from evaluations.traces import joining, reading
from evaluations.traces.otlp import Span

MOST_STEPS = 5000
WHY_REJECTED = f"A span needs its two ids, a start and an end after it. A trace can have {MOST_STEPS:,} steps."


def receive(team_id: int, spans: list[Span]) -> int:
    """Returns how many spans were rejected."""
    valid = [span for span in spans if span.trace_id and span.span_id and 0 < span.start_ms <= span.end_ms]
    by_trace = defaultdict(list)
    for span in valid:
        if reading.steps_of(span) or reading.call_id_in([span])[0]:
            by_trace[span.trace_id].append(span)
    left_out = _store(team_id, by_trace) if by_trace else 0
    return len(spans) - len(valid) + left_out


@transaction.atomic
def _store(team_id: int, by_trace: dict[str, list[Span]]) -> int:
    """Rows are made and locked in one order, so that batches which arrive together take turns."""
    now = timezone.now()
    new = [
        Trace(team_id=team_id, trace_id=trace_id, started_at=_start_of(by_trace[trace_id]), received_at=now)
        for trace_id in sorted(by_trace)
    ]
    Trace.objects.bulk_create(new, ignore_conflicts=True)
    traces = list(Trace.objects.filter(team=team_id, trace_id__in=by_trace).order_by("trace_id").select_for_update())
    left_out = 0
    for trace in traces:
        spans = by_trace[trace.trace_id]
        trace.received_at = now
        trace.started_at = min(trace.started_at, _start_of(spans))
        _note_call_id(trace, spans)
        left_out += _add_steps(trace, spans)
    joining.join_and_save(traces, also=["started_at", "external_id", "document"])
    return left_out


def _start_of(spans: list[Span]) -> datetime:
    return datetime.fromtimestamp(min(span.start_ms for span in spans) / 1000, UTC)


def _note_call_id(trace: Trace, spans: list[Span]) -> None:
    call_id, is_for_us = reading.call_id_in(spans)
    if not trace.call_id and (is_for_us or not trace.external_id):
        trace.external_id = storable(call_id, 200)


def _add_steps(trace: Trace, spans: list[Span]) -> int:
    """Returns how many of the spans there was no room for."""
    steps, left_out = trace.steps, 0
    for span in spans:
        its = {f"{span.span_id} {step.stage}": step for step in reading.steps_of(span)}
        if len(steps) + sum(key not in steps for key in its) > MOST_STEPS:
            left_out += 1
        else:
            steps |= its
    trace.steps = steps
    return left_out
