"""Comparing each scheduled run with its baseline, and saying so when that changes anything."""

from collections.abc import Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from evaluations.alerts import alerting
from evaluations.alerts.baselines import baseline_of
from evaluations.alerts.scheduling import complain, key_of, link_to, settle
from evaluations.core.comparison import Comparison, Standing, compare
from evaluations.models import Firing, Run, Schedule
from evaluations.models.fields import storable
from evaluations.runs.figures import warnings_of
from evaluations.runs.sides import side_of
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import count, listed, percent

WHOLE = ""
STAYS_OPEN = "The regression stays open until the latest run is accepted as the baseline."
Outcome = Firing.Outcome


def to_review() -> QuerySet[Firing]:
    return Firing.objects.filter(outcome="").exclude(run__status__in=Run.ACTIVE)


def _decided(schedule: Schedule) -> QuerySet[Firing]:
    return schedule.firings.filter(run__isnull=False).exclude(outcome__in=["", Outcome.UNDECIDED, Outcome.NOT_RUN])


def review_finished(now: datetime | None = None) -> None:
    for pk, schedule_id in to_review().order_by("pk").values_list("pk", "schedule"):
        with transaction.atomic():
            schedule = Schedule.objects.select_for_update(no_key=True).filter(pk=schedule_id).first()
            if schedule and (firing := to_review().filter(pk=pk).first()):
                with transaction.atomic():
                    firing.outcome, note = _review(schedule, firing, now or timezone.now())
                    # An old run that was retried says nothing of today, so the alerts stay as they are.
                    if _decided(schedule).filter(pk__gt=firing.pk).exists():
                        transaction.set_rollback(True)
                warnings = warnings_of(firing.run) if firing.run else []
                firing.note = storable(" ".join([note, *warnings]), 5000)
                firing.save()


def comparison_link(baseline: Sequence[int], run: int) -> str:
    return f"{reverse('admin:evaluations_run_compare')}?baseline={','.join(map(str, sorted(baseline)))}&runs={run}"


def _review(schedule: Schedule, firing: Firing, now: datetime) -> tuple[Outcome, str]:
    run = firing.run
    settle(schedule, "stuck", now, "The run has ended.")
    if not run or run.status == Run.Status.CANCELLED:
        return Outcome.NOT_RUN, "It was cancelled."
    if run.counts.too_inconclusive:  # an outage is never a regression, and never a recovery
        trials = f"{run.counts.inconclusive:,} of {count(run.counts.due, 'trial')}"
        return _undecided(schedule, run, now, f"{run} has no verdict for {trials}. {run.message}".strip())
    baseline = baseline_of(schedule, run.pk)
    if schedule.pinned and schedule.pinned.counts.too_inconclusive:
        return _undecided(schedule, run, now, f"Over 10% of {schedule.pinned} has no verdict. Pin another run.")
    comparison = compare(side_of(baseline), side_of([run])) if baseline else None
    if schedule.pinned and comparison and not comparison.scenarios:
        return _undecided(schedule, run, now, f"{comparison.sentence} Pin a newer run.")
    if run.saved and not (comparison and comparison.regressed):
        return _undecided(schedule, run, now, f"{run} stopped early against a baseline that has since changed.")
    settle(schedule, "broken", now, f"{run} has a result.", link_to(run))
    if not (comparison and comparison.scenarios):
        if alerting.open_alert(schedule.team_id, key_of(schedule, "regression")):
            return Outcome.NOT_RECOVERED, f"There is nothing left to compare it with. {STAYS_OPEN}"
        return Outcome.FIRST, "There was nothing yet to compare it with."
    firing.baseline = [each.pk for each in baseline]
    outcome = _judge(schedule, run, comparison, comparison_link(firing.baseline, run.pk), now)
    unseen = outcome == Outcome.NOT_RECOVERED and comparison.unpaired
    return outcome, " ".join([comparison.sentence, *(comparison.warnings[-1:] if unseen else [])])


def _undecided(schedule: Schedule, run: Run, now: datetime, why: str) -> tuple[Outcome, str]:
    complain(schedule, "broken", now, "no result", why, link_to(run))
    return Outcome.UNDECIDED, why


def _judge(schedule: Schedule, run: Run, comparison: Comparison, link: str, now: datetime) -> Outcome:
    changes = {WHOLE: comparison.difference.value, **{each.id: each.difference.value for each in comparison.scenarios}}
    alert = alerting.open_alert(schedule.team_id, key_of(schedule, "regression"))
    if comparison.regressed:
        names = [*([WHOLE] if comparison.verdict == "worse" else []), *(each.id for each in comparison.fallen)]
        fallen = {name: changes[name] for name in names}
        differs = listed([change.what.lower() for change in comparison.changes])
        cause = f"Changed since the baseline: {differs}." if differs else "Nothing in the set-up has changed."
        detail = f"{schedule.agent}, {comparison.after.name.lower()}. {comparison.sentence} {cause}"
        detail += _which_part_fell(comparison.before, comparison.after)
        # A small regression that is already open must not hide a large one.
        if alert and alert.run and compare(side_of([alert.run]), side_of([run])).regressed:
            alerting.supersede(alert, now)
            fallen = alert.fallen | fallen
        complain(schedule, "regression", now, "regression", detail, link, fallen=fallen, run=run)
        return Outcome.REGRESSED
    # Failing to see a fall again is no sign that it is gone. What fell must have come over halfway back.
    if alert and any(name not in changes or (changes[name] or 0) <= fall / 2 for name, fall in alert.fallen.items()):
        return Outcome.NOT_RECOVERED
    settle(
        schedule, "regression", now, f"{comparison.after.name} is back near the baseline. {comparison.sentence}", link
    )
    return Outcome.STEADY


def _which_part_fell(before: Standing, after: Standing) -> str:
    parts = {"task": (before.task, after.task), "conversation": (before.conversation, after.conversation)}
    return "".join(
        f" The {name} went from {percent(earlier.value)} to {percent(later.value)}."
        for name, (earlier, later) in parts.items()
        if earlier and later
    )


@transaction.atomic
def accept_latest(schedule: Schedule, who: str, now: datetime) -> None:
    """For a change that was meant, or that the team will live with."""
    schedule = Schedule.objects.select_for_update(no_key=True).get(pk=schedule.pk)
    if not (firing := _decided(schedule).first()) or not firing.run:
        raise BadInput("No run of this schedule has a result yet.")
    if firing.run.saved:
        mend = "Press Run now, which plays every trial while the regression is open, and accept that run."
        raise BadInput(f"{firing.run} stopped early, so it has too few trials to be a baseline. {mend}")
    schedule.baseline_from = firing.run.pk
    if schedule.pinned:
        schedule.pinned = firing.run
    schedule.save()
    schedule.firings.filter(pk=firing.pk).update(outcome=Outcome.FIRST)
    settle(schedule, "regression", now, f"{who} accepted {firing.run} as the new baseline.", link_to(firing.run))
