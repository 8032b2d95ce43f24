"""The labels by which calls are searched and counted."""

from collections.abc import Iterator, Sequence
from typing import Any

from evaluations.core.call import CALLER_NUMBER, CallRecord
from evaluations.core.results import Grade
from evaluations.core.timeline import Timeline, ToolUse
from evaluations.models import Call, CallLabel
from evaluations.models.fields import storable
from evaluations.storage.inserting import insert_rows
from evaluations.storage.metric_names import present_names

MOST_LABELS = 40
LONGEST_LABEL = 300
Kind = CallLabel.Kind


def label_text(name: str, value: Any) -> str:
    return storable(f"{name.strip()}={str(value).strip()}".lower(), LONGEST_LABEL)


def store_evidence_labels(calls: Sequence[tuple[Call, Timeline]]) -> None:
    insert_rows(
        CallLabel(team_id=row.team_id, call_id=row.pk, **fields)
        for row, timeline in calls
        for fields in (*_field_labels(timeline.call), *tool_labels(timeline))
    )


def _field_labels(record: CallRecord) -> Iterator[dict[str, Any]]:
    fields = sorted(record.metadata.items(), key=lambda item: item[0] != CALLER_NUMBER)[:MOST_LABELS]
    fields += record.analysis_fields[:MOST_LABELS]
    return ({"text": label_text(name, value)} for name, value in fields if isinstance(value, str | int | float))


def tool_labels(timeline: Timeline) -> Iterator[dict[str, Any]]:
    for use in timeline.tools:
        kind = Kind.TOOL_ERROR if use.ok is False else Kind.TOOL
        yield {"kind": kind, "text": storable(use.name, LONGEST_LABEL), "ms": _time_taken(use, timeline.call)}


def _time_taken(use: ToolUse, call: CallRecord) -> int | None:
    """A clock that counts whole seconds cannot time a tool."""
    if not use.result or use.result.at_ms is None or use.call.at_ms is None or call.clock_step_ms:
        return None
    return max(use.result.at_ms - use.call.at_ms, 0)


def forget_answers(call_ids: Sequence[int]) -> None:
    CallLabel.objects.filter(call__in=call_ids, kind__in=CallLabel.ANSWERS).delete()


def store_answers(graded: Sequence[tuple[Call, Grade]]) -> None:
    """All are of one team. An answer goes under the name that its metric has now."""
    answers = {(row, each.name): each for row, grade in graded for each in grade.metrics if each.value}
    if not answers:
        return
    names = present_names(graded[0][0].team_id, (name for _, name in answers))
    insert_rows(
        CallLabel(
            team_id=row.team_id,
            call_id=row.pk,
            kind=Kind(str(result.describes)),
            text=label_text(names[name], result.value),
            answer=storable(result.value or "", LONGEST_LABEL),
        )
        for (row, name), result in answers.items()
    )
