"""Gathering labels for a rubric, and putting a rubric to the labelled calls."""

from contextlib import closing
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Max, Min

from evaluations.core.rubric import Rubric
from evaluations.models import Agent, Call, Experiment, Grading, RubricLabel, Sample, ScorecardEntry, ScorecardVersion
from evaluations.models.fields import storable
from evaluations.review import rubric_marks
from evaluations.review.calibration import Calibration
from evaluations.review.criteria import cards_trying
from evaluations.scoring import regrades, scorecards
from evaluations.scoring.judging import TeamJudge
from scenarios_app.spec.base import BadInput, Problem
from scenarios_app.spec.sheets import key_of, read_sheet, text_of
from scenarios_app.spec.wording import quoted

SAMPLED = 2000
SPAN = timedelta(days=30)
MOST_IMPORTED = 10_000
HEADINGS = {
    "call": ("call", "call_id", "conversation_id", "id"),
    "label": ("label", "verdict", "score"),
    "reviewer": ("reviewer", "reviewed_by", "labelled_by", "labeled_by"),
}
_BINARY = {
    word: mark
    for mark, words in enumerate(("fail failed no n false 0", "pass passed yes y true 1"))
    for word in words.split()
}
_UNSURE = dict.fromkeys(("n/a", "na", "?", "unsure", "cannot tell"))


def draw(of: Calibration) -> Sample:
    """From the last 30 days in which this version judged any. Trials serve only where there is no production call."""
    team = of.version.team
    cards = rubric_marks.slots_of(of.rubric, of.names, ScorecardVersion.objects.filter(team=team))
    for kind in Call.Kind:
        gradings = Grading.objects.filter(team=team, current=True, scorecard__in=cards, call__kind=kind)
        if not (latest := gradings.aggregate(at=Max("call__started_at"))["at"]):
            continue
        recent = gradings.filter(call__started_at__gt=latest - SPAN)
        drawn = Grading.objects.filter(pk__in=list(recent.order_by("?").values_list("pk", flat=True)[:SAMPLED]))
        if judged := [
            each[:2] for each in rubric_marks.judged_marks(of.rubric, of.names, of.model, drawn.order_by("?"))
        ]:
            span = {"since": recent.aggregate(at=Min("call__started_at"))["at"], "until": latest}
            return Sample.objects.create(
                team=team, version=of.version, model=of.model, kind=kind, judged=judged, **span
            )
    raise BadInput("The judge has given no verdict with this version yet. Score some calls with it first.")


def next_call(of: Calibration, reviewer: str) -> Call | None:
    done = set(of.labels.filter(reviewer=reviewer).values_list("call", flat=True))
    waiting = (
        Call.objects.filter(pk=call).first() for call, _ in (of.sample.judged if of.sample else ()) if call not in done
    )
    return next(filter(None, waiting), None)


def save_labels(of: Calibration, marks: dict[tuple[int, str], int | None], *, imported: bool = False) -> None:
    """By call and reviewer. A reviewer's later label replaces their earlier one."""
    shared = {"team": of.version.team, "metric": of.version.owner, "question": rubric_marks.question_of(of.rubric)}
    RubricLabel.objects.bulk_create(
        [
            RubricLabel(**shared, call_id=call, reviewer=who, mark=mark, is_imported=imported)
            for (call, who), mark in marks.items()
        ],
        batch_size=1000,
        update_conflicts=True,
        unique_fields=["metric", "question", "call", "reviewer"],
        update_fields=["mark", "is_imported", "withdrawn"],
    )


@transaction.atomic
def import_labels(of: Calibration, data: bytes, source: str, uploader: str) -> int:
    """All or none. Labels that name no reviewer go under the file's name, since nothing says who made them."""
    sheet = read_sheet(data, source, lambda key: any(key in names for names in HEADINGS.values()))
    keys = [key_of(heading) for heading in sheet.headings]
    places = {
        column: keys.index(name) for column, names in HEADINGS.items() for name in reversed(names) if name in keys
    }
    if not {"call", "label"} <= set(places) or len(sheet.rows) > MOST_IMPORTED:
        raise BadInput(f'It needs the columns "call" and "label", and at most {MOST_IMPORTED:,} rows.', source)
    rows = [
        (number, {column: text_of(cells[place]) for column, place in places.items()}) for number, cells in sheet.rows
    ]
    calls = _calls_named({storable(row["call"], 200) for _, row in rows}, of.version.team_id)
    allowed = {**({str(mark): mark for mark in of.marks} if of.rubric.rubric else _BINARY), **_UNSURE}
    marks: dict[tuple[int, str], int | None] = {}
    problems = []
    for number, row in rows:
        found, word = calls.get(row["call"], []), row["label"].casefold().removesuffix(".0")
        reviewer = storable(row.get("reviewer") or f"{source} from {uploader}", 150)
        if not row["label"]:
            continue
        if len(found) != 1:
            fault = f"{'Several calls have' if found else 'No call has'} the id {quoted(row['call'])}."
        elif word not in allowed:
            fault = f"{quoted(row['label'])} is not {'a score from 1 to 5' if of.rubric.rubric else 'pass or fail'}."
        elif marks.setdefault((found[0], reviewer), allowed[word]) != allowed[word]:
            fault = "The same reviewer labels this call differently further up."
        else:
            continue
        problems.append(Problem((), f"Row {number}: {fault}"))
    if problems or not marks:
        raise BadInput(problems[:10] or "It holds no labels.", source)
    save_labels(of, marks, imported=True)
    return len(marks)


def _calls_named(names: set[str], team_id: int) -> dict[str, list[int]]:
    """By the source's own id, or else by "#" and the number in the portal."""
    ours, found = Call.objects.filter(team=team_id), dict[str, list[int]]()
    for name, pk in ours.filter(external_id__in=names - {""}).values_list("external_id", "pk"):
        found.setdefault(name, []).append(pk)
    numbers = [name[1:] for name in names if name[:1] == "#" and name[1:].isdecimal() and len(name) < 18]
    return {f"#{pk}": [pk] for pk in ours.filter(pk__in=numbers).values_list("pk", flat=True)} | found


def plan_experiment(of: Calibration, draft: Rubric, company: Agent | None, calls: list[int]) -> regrades.RegradePlan:
    if rubric_marks.question_of(draft) != rubric_marks.question_of(of.rubric):
        raise BadInput("The labels are for another speaker or scale, so they cannot measure this. Save it as it is.")
    if not calls:
        raise BadInput("There are no labelled calls to run it on. Label some first.")
    card = scorecards.scorecard_of(company) if company else None
    others = [each for each in (card.rubrics.values() if card else ()) if each.name != of.version.owner.name]
    as_criterion = list(cards_trying(draft, {of.rubric.name, *of.names}, calls))
    trials = {call for ids, _ in as_criterion for call in ids}
    plan = regrades.plan(of.version.team, [call for call in calls if call not in trials], [draft, *others])
    with closing(TeamJudge(of.version.team)) as judge:
        for ids, trial_card in as_criterion:
            plan.add(ids, trial_card, judge)
    return plan


@transaction.atomic
def experiment(of: Calibration, draft: Rubric, company: Agent | None, calls: list[int], user: Any) -> Experiment:
    rubrics = ScorecardEntry.objects.filter(agent__entries__metric=of.version.owner, metric__kind="judge")
    if not company and rubrics.exclude(metric=of.version.owner).exists():
        draft = draft.model_copy(update={"alone": True})  # or its verdicts would vouch for judging it in company
    plan = plan_experiment(of, draft, company, calls)
    if plan.why_no_judge:
        raise BadInput(plan.why_no_judge)
    return Experiment.objects.create(
        team=of.version.team,
        version=of.version,
        document=draft.model_dump_json(exclude_unset=True),
        regrade=regrades.start(of.version.team, plan, user, batched=False),
        company=company.name if company else "",
    )
