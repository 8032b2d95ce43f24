"""Writing graded calls, in bulk."""

from collections.abc import Sequence

from django.utils import timezone

from evaluations.core.call import Call as CallRecord
from evaluations.core.results import Grade
from evaluations.core.summary import figures_of
from evaluations.models import Call, Evidence, Grading, Reason
from evaluations.models.fields import storable


def store_calls(entries: Sequence[tuple[Call, CallRecord, Grade]]) -> None:
    """Each row comes with its team, agent and trial set. The rest is filled in from its record and grade."""
    for row, record, grade in entries:
        row.external_id = storable(record.id or "", 200)
        row.started_at, row.duration_ms = record.started_at or timezone.now(), record.duration_ms
        row.end_reason = storable(record.end_reason or "", 200)
        row.verdict, row.cost_usd = grade.verdict, grade.cost_usd
        row.headline = storable(next((check.reason for check in grade.deciding), ""), 500)
        for name, value in figures_of(grade).items():
            setattr(row, name, value)
    Call.objects.bulk_create(row for row, _, _ in entries)
    Evidence.objects.bulk_create(
        Evidence(team_id=row.team_id, call_id=row.pk, document=record.model_dump_json(exclude_none=True))
        for row, record, _ in entries
    )
    Grading.objects.bulk_create(
        Grading(team_id=row.team_id, call_id=row.pk, document=grade.model_dump_json()) for row, _, grade in entries
    )
    Reason.objects.bulk_create(
        Reason(team_id=row.team_id, call_id=row.pk, title=storable(title, 300), sentence=storable(sentence, 500))
        for row, _, grade in entries
        for title, sentence in grade.reasons.items()
    )
