"""Which grading is a call's current one. Neither a failure of ours nor an older request replaces a good result."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from evaluations.core.call import CallRecord
from evaluations.core.cost import total
from evaluations.core.results import Grade
from evaluations.grading.doubts import Readings, settled
from evaluations.grading.scoring import Judgement, is_worth_keeping, judgement_in, open_score, our_failure
from evaluations.grading.trial_card import TrialCard
from evaluations.models import Call, Grading, GradingTask, Regrade, Run, ScorecardVersion
from evaluations.scoring import grading_tasks
from evaluations.scoring.team_readings import TeamReadings
from evaluations.storage import storing
from evaluations.storage.metric_names import present_names
from evaluations.storage.storing import Graded
from scenarios_app.spec.base import BadInput

# A metric that is in both groups counts once for a call, under the first of these that it has.
WORST_FIRST = ("failed", "error", "skipped", "passed", "described", "not_applicable")


class Scored(NamedTuple):
    task: GradingTask
    record: CallRecord
    judgement: Judgement
    grade: Grade

    @property
    def failure(self) -> str:
        return our_failure(self.grade, self.judgement)


def score_all(
    results: list[tuple[GradingTask, CallRecord, Judgement]], version: ScorecardVersion, readings: Readings
) -> list[Scored]:
    """Outside any transaction, since the judge may be asked about sentences."""
    ids = [task.call_id for task, _, _ in results]
    of_trials = Grading.objects.filter(call__in=ids, call__kind=Call.Kind.TEST, current=True)
    by_scenario = {grading.call_id: grading.grade for grading in of_trials}
    opened = [
        open_score(record, version.spec, judgement, by_scenario.get(task.call_id))
        for task, record, judgement in results
    ]
    return [Scored(*result, grade) for result, grade in zip(results, settled(opened, readings), strict=True)]


def store_scores(all_scored: list[Scored], version: ScorecardVersion, ours: QuerySet[GradingTask]) -> None:
    """The tasks are all of one regrade, or of none."""
    ids = [each.task.call_id for each in all_scored]
    with transaction.atomic():
        if isinstance(version.spec, TrialCard):  # before its calls, as a retry locks them
            _charge_runs([each for each in all_scored if not each.task.regrade_id])
        # Calls next, as a late delivery locks them, so that the two cannot deadlock.
        rows = {row.pk: row for row in Call.objects.filter(pk__in=ids).order_by("pk").select_for_update(no_key=True)}
        locked = ours.filter(pk__in=[each.task.pk for each in all_scored]).select_for_update()
        is_outdated = dict(locked.values_list("pk", "outdated"))
        for each in all_scored:
            each.task.outdated = is_outdated.get(each.task.pk, False)
        if still_ours := [each for each in all_scored if each.task.pk in is_outdated]:
            _store(still_ours, rows, version, ours)


def _charge_runs(all_scored: list[Scored]) -> None:
    """Judging a trial again counts against its run's cap."""
    costs = {each.task.call_id: each.grade.judge_usd for each in all_scored}
    run_of = dict(Call.objects.filter(pk__in=costs).values_list("pk", "run"))
    for run in Run.objects.filter(pk__in=run_of.values()).order_by("pk").select_for_update(no_key=True):
        run.judge_usd = total([run.judge_usd, *(costs[call] for call in run_of if run_of[call] == run.pk)])
        run.save(update_fields=["judge_usd"])


def _store(
    results: list[Scored], rows: dict[int, Call], version: ScorecardVersion, ours: QuerySet[GradingTask]
) -> None:
    regrade = results[0].task.regrade
    is_aside = bool(regrade and regrade.aside)
    failed = [each for each in results if each.failure and not each.task.outdated]
    kept = {} if is_aside else _results_to_keep(failed, rows)
    stopped = _stop(failed, results, kept, ours) if regrade else set()
    finished = [each for each in results if each.task.pk not in stopped]
    graded = [
        Graded(rows[task.call_id], grade, version.pk, regrade, passed_over=task.outdated or task.call_id in kept)
        for task, _, _, grade in finished
    ]
    storing.add_gradings(graded)
    if kept and not regrade:  # their rows say that they are being graded
        storing.make_current([(rows[call], grading) for call, grading in kept.items()])
    deciding = [] if is_aside else [each for each in finished if not each.task.outdated]
    may_retry = [each for each in deciding if each.grade.awaits_judge or not isinstance(version.spec, TrialCard)]
    again = {each.task.pk: each.task for each in may_retry if each.judgement.met_an_outage}
    GradingTask.objects.filter(pk__in=[each.task.pk for each in finished if each.task.pk not in again]).delete()
    grading_tasks.retry_later(list(again.values()))
    grading_tasks.outdate({each.task.call_id: each.task.pk for each in deciding if not each.failure})
    if regrade:
        _count(regrade.pk, [each.grade for each in finished], results)


def _results_to_keep(failed: Sequence[Scored], rows: dict[int, Call]) -> dict[int, Grading]:
    """By call, the current gradings that these incomplete ones must not replace."""
    if not failed:
        return {}
    by_call = {each.task.call_id: each for each in failed}
    _reuse_judgements(by_call, rows)
    current = Grading.objects.filter(call__in=by_call, current=True)
    return {each.call_id: each for each in current if is_worth_keeping(each.grade, by_call[each.call_id].grade)}


def _reuse_judgements(failed: dict[int, Scored], rows: dict[int, Call]) -> None:
    """A late event that the judge would not see leaves its answers good, so only the checks need to run again."""
    ungraded = [call for call in failed if not rows[call].verdict]
    withdrawn = Grading.objects.filter(call__in=ungraded, withdrawn=False).prefetch_related("scorecard")
    graded = []
    for earlier in withdrawn.order_by("pk"):
        result = failed[earlier.call_id]
        if earlier.scorecard and is_worth_keeping(earlier.grade, result.grade):
            card = earlier.scorecard.spec
            opened = open_score(result.record, card, judgement_in(earlier.grade, card))
            [grade] = settled([opened], TeamReadings(earlier.scorecard.team))
            graded.append(Graded(rows[earlier.call_id], grade, earlier.scorecard_id))
    storing.add_gradings(graded)


def _stop(
    failed: list[Scored], results: list[Scored], kept: dict[int, Grading], ours: QuerySet[GradingTask]
) -> set[int]:
    """The ids of the tasks that now wait to be resumed. One call's trouble, such as a refusal, stops only that call."""
    needs_mending = [each for each in failed if each.judgement.needs_mending]
    is_judge_down = bool(needs_mending) or all(each.judgement.met_an_outage for each in results)
    stopped = [each for each in failed if is_judge_down or each.task.call_id in kept]
    if stopped:
        why = (needs_mending or stopped)[0].failure
        grading_tasks.stop([each.task for each in stopped], ours, why, and_the_rest=is_judge_down)
    return {each.task.pk for each in stopped}


def _count(regrade_id: int, grades: list[Grade], paid_for: list[Scored]) -> None:
    regrade = Regrade.objects.select_for_update(no_key=True).get(pk=regrade_id)
    tally = {name: Counter(outcomes) for name, outcomes in json.loads(regrade.tally).items()}
    names = present_names(regrade.team_id, (metric.name for grade in grades for metric in grade.metrics))
    for grade in grades:
        outcomes: dict[str, list[str]] = {}
        for metric in grade.metrics:
            outcomes.setdefault(names[metric.name], []).append(metric.outcome)
        for name, found in outcomes.items():
            tally.setdefault(name, Counter())[min(found, key=WORST_FIRST.index)] += 1
    regrade.tally = json.dumps(tally)
    regrade.done += len(grades)
    regrade.judge_usd = total([regrade.judge_usd, *(each.grade.judge_usd for each in paid_for)])
    regrade.save()


@transaction.atomic
def go_back_to(grading: Grading, seen: int | None) -> None:
    """`seen` is the id of the grading that was current on the page where this was asked for."""
    row = Call.objects.select_for_update(no_key=True).get(pk=grading.call_id)
    if grading.regrade and grading.regrade.aside:
        raise BadInput("That was only a try of some metrics, so it cannot be the call's result.")
    if row.gradings.filter(current=True).values_list("pk", flat=True).first() not in (seen, grading.pk):
        raise BadInput("This call's result has changed since you opened it. Look at the list again, then choose.")
    if (grading.grade.conversation or "") != row.conversation_verdict:
        raise BadInput("The judge has decided this trial since, so that grading cannot be its result again.")
    blank = Call(verdict=row.verdict)
    for name in storing.GRADE_COLUMNS:  # a trial's first grading has no groups to overwrite the present ones
        setattr(row, name, getattr(blank, name))
    storing.make_current([(row, grading)])
    grading_tasks.outdate({row.pk: math.inf})
