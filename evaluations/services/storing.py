"""Writing calls and their gradings, in bulk."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC
from decimal import Decimal
from typing import Any, NamedTuple

from django.utils import timezone

from evaluations.core.call import CALLER_NUMBER, Speech
from evaluations.core.call import Call as CallRecord
from evaluations.core.cost import PARTS
from evaluations.core.results import Grade
from evaluations.core.scorecard import GROUPS
from evaluations.core.search_words import search_words
from evaluations.core.summary import figures_of
from evaluations.models import Call, CallLabel, Evidence, Grading, GradingTask, Reason, Regrade, RubricLabel, Transcript
from evaluations.models.fields import storable
from evaluations.services import tallying

MOST_LABELS = 40
RECORD_COLUMNS = ["external_id", "started_at", "duration_ms", "end_reason", "cost_usd", "cost_complete", *PARTS]
GRADE_COLUMNS = [
    *(
        "verdict",
        "headline",
        "tool_accuracy",
        "first_sound_ms",
        "first_useful_answer_ms",
        "task_complete_ms",
        "response_latency_ms",
        "time_to_yield_ms",
        "longest_silence_ms",
        "turns_answered",
        "turns_missed",
        "interruptions",
    ),
    *(f"{group}_{part}" for group in GROUPS for part in ("outcome", "score", "note", "marked")),
]


class Entry(NamedTuple):
    """A new call. Its row comes with its team, agent, key and trial. `scorecard_id` is what `grade` was scored with."""

    row: Call
    record: CallRecord
    grade: Grade | None = None
    scorecard_id: int | None = None


class Graded(NamedTuple):
    row: Call
    grade: Grade
    scorecard_id: int | None = None
    regrade: Regrade | None = None

    @property
    def aside(self) -> bool:
        return bool(self.regrade and self.regrade.aside)


def store_calls(entries: Sequence[Entry]) -> None:
    for row, record, grade, _ in entries:
        _copy_record(row, record)
        if grade:
            _copy_grade(row, grade)
            _copy_cost(row, grade.cost_usd, grade.cost_parts, grade.cost_complete)
    Call.objects.bulk_create(entry.row for entry in entries)
    tallying.mark_rows(entry.row for entry in entries)
    _store_evidence([(entry.row, entry.record) for entry in entries])
    _store_gradings([Graded(row, grade, scorecard) for row, _, grade, scorecard in entries if grade])


def replace_evidence(changed: Sequence[tuple[Call, CallRecord]]) -> None:
    """For calls that a later delivery has added to."""
    for row, record in changed:
        _copy_record(row, record)
    _update([row for row, _ in changed], RECORD_COLUMNS)
    for model in (Evidence, Transcript, CallLabel):
        model.objects.filter(call__in=[row.pk for row, _ in changed]).delete()
    _store_evidence(changed)


def add_gradings(graded: Sequence[Graded]) -> None:
    replacing = {each.row.pk: each for each in graded if not each.aside}
    for each in replacing.values():
        _copy_grade(each.row, each.grade)
    _update([each.row for each in replacing.values()], GRADE_COLUMNS)
    Grading.objects.filter(call__in=replacing).update(current=False)
    Reason.objects.filter(call__in=replacing, regrade=None).delete()
    _store_gradings([*replacing.values(), *(each for each in graded if each.aside)])


def withdraw_gradings(rows: Sequence[Call]) -> None:
    """For calls whose evidence has grown. What was said of the old evidence, or is about to be, no longer holds."""
    ids, blank = [row.pk for row in rows], Call()
    Call.objects.filter(pk__in=ids).update(**{name: getattr(blank, name) for name in GRADE_COLUMNS})
    tallying.mark_rows(rows)
    Grading.objects.filter(call__in=ids).update(current=False, withdrawn=True)
    RubricLabel.objects.filter(call__in=ids).update(withdrawn=True)
    Reason.objects.filter(call__in=ids, regrade=None).delete()
    GradingTask.objects.filter(call__in=ids).update(batch=None, token=None, attempts=0, due_at=timezone.now())


def await_scoring(rows: Sequence[Call], scorecard_id: int) -> None:
    """An earlier task for the same call is dropped, so that a grading of older evidence cannot land after this one."""
    ids, now = [row.pk for row in rows], timezone.now()
    GradingTask.objects.filter(call__in=ids, regrade=None).delete()
    GradingTask.objects.bulk_create(
        GradingTask(team_id=row.team_id, call_id=row.pk, scorecard_id=scorecard_id, due_at=now) for row in rows
    )
    waiting = {"outcome": Call.RUNNING, "score": None, "note": "It is being graded.", "marked": False}
    Call.objects.filter(pk__in=ids).update(
        **{f"{group}_{part}": value for group in GROUPS for part, value in waiting.items()}
    )
    tallying.mark_rows(rows)


def label_text(name: str, value: Any) -> str:
    return storable(f"{name.strip()}={str(value).strip()}".lower(), 300)


def update_rows(model: Any, rows: Sequence[Any], columns: list[str]) -> None:
    """For rows that are locked. An upsert is one plain statement, where `bulk_update` builds a CASE for every cell."""
    model.objects.bulk_create(rows, update_conflicts=True, unique_fields=["id"], update_fields=columns)


def _update(rows: list[Call], columns: list[str]) -> None:
    update_rows(Call, rows, columns)
    tallying.mark_rows(rows)


def _copy_record(row: Call, record: CallRecord) -> None:
    started = record.started_at or row.started_at or timezone.now()
    row.started_at, row.duration_ms = started.replace(tzinfo=started.tzinfo or UTC), record.duration_ms
    row.external_id, row.end_reason = storable(record.id or "", 200), storable(record.end_reason or "", 200)
    cost = record.cost
    _copy_cost(row, *((cost.agent_usd, cost.parts, cost.complete) if cost else (None, {}, False)))


def _copy_cost(row: Call, usd: Decimal | None, parts: Mapping[str, Decimal], complete: bool) -> None:
    row.cost_usd, row.cost_complete = usd, complete
    for name in PARTS:
        setattr(row, name, parts.get(name))


def _copy_grade(row: Call, grade: Grade) -> None:
    row.verdict = grade.verdict
    if grade.checks:
        row.headline = storable(next((check.reason for check in grade.deciding), ""), 500)
    else:
        row.headline = storable(next((f"{title}: {text}" for title, text in grade.reasons.items()), ""), 500)
    for name, value in figures_of(grade).items():
        setattr(row, name, value)
    timing = grade.timing
    counts = [None] * 3 if timing.withheld else [timing.answered, timing.missed, timing.interruptions]
    row.turns_answered, row.turns_missed, row.interruptions = counts
    for name, group in (grade.scorecard or {}).items():
        marked = group.outcome != "failed" and bool(group.failures)
        for part, cell in {
            "outcome": group.outcome,
            "score": group.score,
            "note": storable(group.reason, 300),
            "marked": marked,
        }.items():
            setattr(row, f"{name}_{part}", cell)


def _store_evidence(calls: Sequence[tuple[Call, CallRecord]]) -> None:
    Evidence.objects.bulk_create(
        Evidence(
            team_id=row.team_id, call_id=row.pk, document=record.model_dump_json(exclude_unset=True, exclude_none=True)
        )
        for row, record in calls
    )
    Transcript.objects.bulk_create(
        Transcript(team_id=row.team_id, call_id=row.pk, text=_words(record)) for row, record in calls
    )
    CallLabel.objects.bulk_create(
        CallLabel(team_id=row.team_id, call_id=row.pk, text=label_text(name, value))
        for row, record in calls
        for name, value in sorted(record.metadata.items(), key=lambda item: item[0] != CALLER_NUMBER)[:MOST_LABELS]
        if isinstance(value, str | int | float)
    )


def _words(record: CallRecord) -> str:
    return " ".join(search_words(" ".join(event.text for event in record.events if type(event) is Speech)))


def _store_gradings(graded: Sequence[Graded]) -> None:
    Grading.objects.bulk_create(
        Grading(
            team_id=each.row.team_id,
            call_id=each.row.pk,
            current=not each.aside,
            scorecard_id=each.scorecard_id,
            regrade_id=each.regrade.pk if each.regrade else None,
            document=each.grade.model_dump_json(),
            judge_usd=each.grade.judge_usd,
        )
        for each in graded
    )
    Reason.objects.bulk_create(reason for each in graded for reason in _reasons(each))


def _reasons(each: Graded) -> Iterator[Reason]:
    of_checks = each.grade.reasons if each.grade.checks and not each.aside else {}
    of_metrics = {m.name: m.reason for group in (each.grade.scorecard or {}).values() for m in group.failures}
    for is_metric, reasons in ((False, of_checks), (True, of_metrics)):
        for title, sentence in reasons.items():
            yield Reason(
                team_id=each.row.team_id,
                call_id=each.row.pk,
                regrade=each.regrade if each.aside else None,
                is_metric=is_metric,
                title=storable(title, 300),
                sentence=storable(sentence, 500),
            )
