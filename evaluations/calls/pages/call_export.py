"""The calls of a search, as a spreadsheet or as call files. Both are streamed."""

import csv
import io
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from itertools import chain, islice
from typing import Any

from django.db.models import Case, OuterRef, QuerySet, Subquery, When
from django.http import StreamingHttpResponse

from evaluations.models import Call, CallLabel, Metric
from evaluations.models.calls import REVIEWED_VERDICT
from evaluations.storage.labels import label_text
from scenarios_app.models import Team

COLUMNS = {
    "pk": "Number",
    "external_id": "Id",
    "agent__name": "Agent",
    "item__name": "Scenario",
    "started_at": "Started (UTC)",
    "duration_ms": "Duration (ms)",
    "end_reason": "End reason",
    "reviewed": "Verdict",
    "verdict": "Grader's verdict",
    "overruled_by": "Overruled by",
    "fault": "Whose fault",
    "headline": "What happened",
    **{
        f"{group}_{part}": f"{group.capitalize()} {part}"
        for group in ("caller", "agent")
        for part in ("outcome", "score", "note")
    },
    "response_latency_ms": "Response latency (ms)",
    "cost_usd": "Cost (USD)",
    "disposition": "Ending",
}
ROWS_AT_ONCE = 1000


def _cell(value: Any) -> Any:
    """A spreadsheet would run text that begins like a formula."""
    if isinstance(value, str):
        return f"'{value}" if value.lstrip()[:1] in ("=", "+", "-", "@") or value[:1] in ("\t", "\r") else value
    if isinstance(value, datetime):
        return value.strftime("%Y-%m-%d %H:%M:%S")
    return f"{Decimal(str(value)):f}" if isinstance(value, Decimal | float) else value


def attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def _csv(rows: Iterator[Any]) -> Iterator[str]:
    yield "\ufeff"  # without it, Excel reads UTF-8 wrongly
    while chunk := list(islice(rows, ROWS_AT_ONCE)):
        csv.writer(buffer := io.StringIO()).writerows(map(_cell, row) for row in chunk)
        yield buffer.getvalue()


def as_csv(rows: Iterator[Any], name: str) -> StreamingHttpResponse:
    return StreamingHttpResponse(_csv(rows), "text/csv; charset=utf-8", headers=attachment(name))


def _answers(team: Team) -> dict[str, Subquery]:
    """A column for each metric that describes calls."""
    metrics = Metric.objects.filter(team=team, kind="judge").select_related("current").order_by("name")
    answers = CallLabel.objects.filter(call=OuterRef("pk"), kind__in=CallLabel.ANSWERS)
    return {
        metric.name: Subquery(answers.filter(text__startswith=label_text(metric.name, "")).values("answer")[:1])
        for metric in metrics
        if metric.current and metric.current.spec.describes
    }


def export(team: Team, calls: QuerySet[Call], *, whole: bool) -> StreamingHttpResponse:
    if whole:
        lines = (f"{document}\n" for document in calls.values_list("evidence__document", flat=True).iterator(200))
        return StreamingHttpResponse(lines, "application/jsonl", headers=attachment("calls.jsonl"))
    reviewer = Case(When(overrule__isnull=False, then="review__reviewer"))
    calls = calls.annotate(reviewed=REVIEWED_VERDICT, overruled_by=reviewer)
    answers = _answers(team)
    rows = calls.values_list(*COLUMNS, *answers.values()).iterator(ROWS_AT_ONCE)
    return as_csv(chain([[*COLUMNS.values(), *answers]], rows), "calls.csv")
