"""What the judge and the reviewers said about one rubric, as marks that can be compared."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import multimode
from typing import Any, NamedTuple

from django.core.cache import cache
from django.db.models import Count, Max, Q, QuerySet, Sum

from evaluations.agents.team_models import TeamModels
from evaluations.core.agreement import BINARY, ENOUGH_LABELS, SCALE, agreement
from evaluations.core.results import Grade, MetricResult, Slot
from evaluations.core.rubric import Rubric
from evaluations.grading.scorecard import Scorecard
from evaluations.models import Grading, Metric, MetricVersion, RubricLabel, ScorecardVersion
from evaluations.storage.metric_names import metrics_named, names_of
from scenarios_app.models import Team


class JudgedMark(NamedTuple):
    call: int
    mark: int
    evidence: str
    grading: int


def marks_of(rubric: Rubric) -> tuple[int, ...]:
    return SCALE if rubric.scoring == "scale" else BINARY


def question_of(rubric: Rubric) -> str:
    return f"{rubric.speaker} {rubric.scoring}"


def model_of(rubric: Rubric, team: Team) -> str:
    return rubric.model or TeamModels(team).name("judge")


def wording_of(rubric: Rubric) -> tuple[Any, ...]:
    """All that the judge is asked. The name only labels its answer."""
    return rubric.prompt, rubric.reference, rubric.speaker, rubric.scoring, rubric.rubric, rubric.alone


def slots_of(rubric: Rubric, names: set[str], scorecards: Iterable[ScorecardVersion]) -> dict[int, Slot]:
    """By the id of each scorecard that has this wording, under its own name or one of the metric's other `names`."""
    wording, names = wording_of(rubric), {rubric.name, *names}
    return {
        row.pk: slot
        for row in scorecards
        for slot, its in row.spec.rubrics.items()
        if its.name in names and wording_of(its) == wording
    }


def judged_marks(rubric: Rubric, names: set[str], model: str, gradings: QuerySet[Grading]) -> Iterator[JudgedMark]:
    """In the order given, where the judge gave a verdict with this wording and model."""
    rows = gradings.filter(scorecard__isnull=False).values_list("pk", "call", "scorecard", "document")
    slots: dict[int, Slot | None] = {}
    for pk, call, scorecard, document in rows:
        if scorecard not in slots:
            slots[scorecard] = slots_of(rubric, names, ScorecardVersion.objects.filter(pk=scorecard)).get(scorecard)
        if slot := slots[scorecard]:
            result = Grade.model_validate_json(document).result_at(slot)
            if result.model == model and (mark := _mark(result)) is not None:
                yield JudgedMark(call, mark, result.reason, pk)


def _mark(result: MetricResult) -> int | None:
    return result.score or {"passed": 1, "failed": 0}.get(result.outcome)


def labels_of(metric: Metric, rubric: Rubric) -> QuerySet[RubricLabel]:
    return RubricLabel.objects.filter(metric=metric, question=question_of(rubric), withdrawn=False)


def gradings_of(labels: QuerySet[RubricLabel]) -> QuerySet[Grading]:
    """The one that counts for a call comes first."""
    return Grading.objects.filter(call__in=labels.values("call"), withdrawn=None).order_by("-current", "pk")


def by_call(marked: Iterable[tuple[int, int | None]]) -> dict[int, list[int]]:
    marks = defaultdict(list)
    for call, mark in marked:
        if mark is not None:
            marks[call].append(mark)
    return dict(marks)


def settled(labels: QuerySet[RubricLabel]) -> dict[int, int]:
    """Each call's commonest label. A call on which reviewers are evenly split has none."""
    modes = {call: multimode(marks) for call, marks in by_call(labels.values_list("call", "mark")).items()}
    return {call: marks[0] for call, marks in modes.items() if len(marks) == 1}


def first_of_each(found: Iterable[JudgedMark]) -> dict[int, JudgedMark]:
    return {reading.call: reading for reading in reversed(list(found))}


def is_calibrated(metric: Metric, rubric: Rubric, model: str) -> bool:
    """Every page with a score asks this, so it is kept for as long as the labels and gradings are the same."""
    if len(known := settled(labels := labels_of(metric, rubric))) < ENOUGH_LABELS:
        return False
    gradings = gradings_of(labels)

    def measure() -> bool:
        judged = first_of_each(judged_marks(rubric, names_of(metric), model, gradings))
        return not agreement([(known[c], its.mark) for c, its in judged.items() if c in known], marks_of(rubric)).doubt

    in_use = gradings.aggregate(Count("pk"), Max("pk"), current=Sum("pk", filter=Q(current=True)))
    state = (metric.pk, rubric.name, wording_of(rubric), model, known, in_use)
    return bool(cache.get_or_set(hashlib.sha256(repr(state).encode()).hexdigest(), measure, None))


def uncalibrated(team: Team, agent: int | None = None, card: Scorecard | None = None) -> list[Metric]:
    """Of the rubrics of `card`; or of those that the agent, or any agent, is now scored with."""
    if card:
        named = metrics_named(team.pk, (rubric.name for rubric in card.rubrics.values()))
        used = [(row, its) for its in card.rubrics.values() if (row := named.get(its.name)) and row.kind == "judge"]
    else:
        rows = Metric.objects.filter(team=team, kind="judge").select_related("current")
        rows = rows.filter(entries__agent=agent) if agent else rows.filter(entries__isnull=False)
        used = [(row, rubric_of(row.current)) for row in rows.distinct()]
    used = [(row, rubric) for row, rubric in used if not rubric.describes]
    return [row for row, rubric in used if not is_calibrated(row, rubric, model_of(rubric, team))]


def uncalibrated_in(team: Team, card: Scorecard, grade: Grade) -> dict[str, Metric | None]:
    """Of the rubrics in the card's groups."""
    rubrics = [(slot, metric) for slot, metric in card.slots() if isinstance(metric, Rubric) and grade.scorecard]
    return uncalibrated_among(team, [(rubric, grade.result_at(slot)) for slot, rubric in rubrics])


def uncalibrated_among(team: Team, judged: Sequence[tuple[Rubric, MetricResult]]) -> dict[str, Metric | None]:
    """By name, for the wording and model that one call was judged with."""
    rows, found = metrics_named(team.pk, [rubric.name for rubric, _ in judged]), {}
    for rubric, result in judged:
        model = result.model or model_of(rubric, team)
        row = rows.get(rubric.name)
        if not (rubric.describes or (row and is_calibrated(row, rubric, model))):
            found[rubric.name] = row
    return found


def rubric_of(version: MetricVersion | None) -> Rubric:
    assert version
    assert isinstance(version.spec, Rubric)
    return version.spec
