"""Importing a stream of calls and grading them on the way in, a chunk at a time so that memory stays flat."""

from collections.abc import Iterable, Iterator
from contextlib import closing

from evaluations.calls import intake
from evaluations.calls.arrivals import Arrival
from evaluations.calls.intake import Taken
from evaluations.calls.preparing import Prepared, prepared_chunks
from evaluations.core.results import Grade
from evaluations.grading.doubts import settled
from evaluations.grading.scoring import open_score
from evaluations.models import Agent, Grading, GradingTask, ScorecardVersion
from evaluations.scoring import grading_tasks, scoring
from evaluations.scoring.judging import TeamJudge
from evaluations.scoring.team_readings import TeamReadings
from evaluations.storage import storing
from evaluations.storage.privacy import redactor_of

CHUNK = 500


def import_calls(
    agent: Agent, arrivals: Iterable[Arrival], scorecard: ScorecardVersion | None, concurrency: int
) -> Iterator[tuple[Taken | None, Grade | None]]:
    """A call that is already stored keeps its grade if that is from the same scorecard and was decided."""
    card = scorecard.spec if scorecard else None
    chunks = prepared_chunks(arrivals, redactor_of(agent.team), card, max(CHUNK, concurrency))
    with closing(TeamJudge(agent.team, concurrency, are_masked=True)) as judge:
        for chunk in chunks:
            grades, met_an_outage = _grade_new(agent, chunk, scorecard, judge) if scorecard else ({}, [])
            results = intake.take_in(agent, [each.arrival for each in chunk], scorecard, grades)
            taken = {number: each for number, each in enumerate(results) if each}
            new = {number: each.row.pk for number, each in taken.items() if each.is_new}
            if scorecard and met_an_outage:
                grading_tasks.first_retries([new[number] for number in met_an_outage if number in new], scorecard)
            unsettled = [each for number, each in taken.items() if number not in new or number not in grades]
            stored = _stored_grades(unsettled, scorecard, concurrency) if scorecard and unsettled else {}
            for number, each in enumerate(results):
                yield each, (stored.get(each.row.pk) or grades.get(number)) if each else None


def _grade_new(
    agent: Agent, chunk: list[Prepared], scorecard: ScorecardVersion, judge: TeamJudge
) -> tuple[dict[int, Grade], list[int]]:
    """The grades by place in `chunk`, and the places for which the judge was away."""
    arrivals = [each.arrival for each in chunk]
    keys = [arrival.key for arrival in arrivals]
    seen = intake.keys_seen_before(agent, arrivals)
    first = {key: number for number, key in reversed(list(enumerate(keys))) if key not in seen}
    grades = {number: grade for number in first.values() if (grade := chunk[number].grade)}
    numbers = sorted(set(first.values()) - grades.keys())
    records = [arrivals[number].record for number in numbers]
    judged = dict(zip(numbers, judge.judgements(records, scorecard.spec), strict=True))
    opened = [open_score(arrivals[n].record, scorecard.spec, each) for n, each in judged.items()]
    grades |= dict(zip(judged, settled(opened, TeamReadings(agent.team, judge)), strict=True))
    return grades, [n for n, each in judged.items() if each.met_an_outage]


def _stored_grades(taken: list[Taken], scorecard: ScorecardVersion, concurrency: int) -> dict[int, Grade]:
    """What this scorecard made of each call, even where that met a failure and the call kept an earlier result."""
    rows = {each.row.pk: each.row for each in taken}
    current = Grading.objects.filter(call__in=rows, current=True)
    good = set(current.filter(scorecard=scorecard).exclude(call__verdict="inconclusive").values_list("call", flat=True))
    storing.await_scoring([row for pk, row in rows.items() if pk not in good], scorecard.pk)
    scoring.see_through(GradingTask.objects.filter(call__in=rows, regrade=None), concurrency)
    again = Grading.objects.filter(call__in=rows.keys() - good, scorecard=scorecard, regrade=None, withdrawn=None)
    latest = {grading.call_id: grading for grading in [*current.all(), *again.order_by("pk")]}
    return {call: grading.grade for call, grading in latest.items()}
