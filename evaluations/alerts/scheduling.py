"""Starting schedules' runs. Each time comes once, however many schedulers there are."""

import logging
from dataclasses import replace
from datetime import datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from django.db import transaction
from django.urls import reverse

from evaluations.alerts import alerting
from evaluations.alerts.baselines import baseline_of
from evaluations.core import timetable
from evaluations.models import AgentVersion, Firing, Run, Schedule
from evaluations.models.fields import storable
from evaluations.models.schedules import CLOCK_SKEW, LATE
from evaluations.runs import runs
from evaluations.runs.early_stop import StopWhen
from evaluations.scoring import scorecards
from scenarios_app.models import ScenarioVersion
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import count

STUCK = timedelta(minutes=45)  # longer than any one trial can take
TROUBLES = ("regression", "late", "stuck", "broken")


def key_of(schedule: Schedule, trouble: str) -> str:
    return f"schedule {schedule.pk} {trouble}"


def link_to(row: Schedule | Run) -> str:
    return reverse(f"admin:evaluations_{row._meta.model_name}_change", args=[row.pk])


def complain(
    schedule: Schedule, trouble: str, now: datetime, title: str, detail: str, link: str, **more: object
) -> None:
    key = key_of(schedule, trouble)
    title = f"{schedule}: {title}"
    alerting.raise_alert(schedule.agent, key, now, title, detail, link=link, schedule=schedule, **more)


def settle(schedule: Schedule, trouble: str, now: datetime, resolution: str, link: str = "") -> None:
    alerting.resolve(schedule.team_id, key_of(schedule, trouble), now, resolution, link)


def fire_due(now: datetime) -> None:
    _correct_next_times(now)
    for pk in Schedule.objects.filter(next_at__lte=now).values_list("pk", flat=True):
        with transaction.atomic():
            if schedule := Schedule.objects.select_for_update(no_key=True).filter(pk=pk, next_at__lte=now).first():
                _fire_on_time(schedule, now)


def _correct_next_times(now: datetime) -> None:
    """A next time that passes over one of the timetable's was set by a clock that was ahead."""
    soon = (now + CLOCK_SKEW * 2).replace(second=0, microsecond=0)
    for pk, cron, zone, next_at in Schedule.objects.filter(next_at__gt=soon).values_list(
        "pk", "cron", "time_zone", "next_at"
    ):
        latest = _first_after(cron, zone, soon)
        if latest and next_at and next_at > latest:
            unchanged = Schedule.objects.filter(pk=pk, cron=cron, time_zone=zone, next_at=next_at)
            unchanged.update(next_at=_first_after(cron, zone, now))


@lru_cache(maxsize=4096)
def _first_after(cron: str, time_zone: str, moment: datetime) -> datetime | None:
    return next(iter(timetable.times_after(cron, time_zone, moment)), None)


def _fire_on_time(schedule: Schedule, now: datetime) -> None:
    """After an outage it runs once, and not once for each time that was missed."""
    assert schedule.next_at
    due_at = schedule.next_at
    schedule.next_at = next(iter(schedule.times_after(now)), None)
    schedule.save(update_fields=["next_at"])
    if now - due_at > LATE:
        was_due = f"{due_at.astimezone(ZoneInfo(schedule.time_zone)):%-d %b at %H:%M %Z}"
        detail = f"It was due on {was_due}, but no worker was running. It is being run now, once."
        complain(schedule, "late", now, "a run was missed", detail, link_to(schedule))
    else:
        settle(schedule, "late", now, "It started on time again.")
    fire(schedule, due_at, now)


@transaction.atomic
def fire(schedule: Schedule, due_at: datetime, now: datetime) -> Firing:
    Schedule.objects.select_for_update(no_key=True).get(pk=schedule.pk)
    # One that a clock which was ahead fired early makes way, so that this time still gets its run.
    if early := schedule.firings.filter(due_at=due_at, fired_at__gt=now + LATE).first():
        early.due_at -= timedelta(microseconds=early.pk)  # no other firing has this time
        early.save(update_fields=["due_at"])
    firing, is_new = Firing.objects.get_or_create(
        team_id=schedule.team_id, schedule=schedule, due_at=due_at, defaults={"fired_at": now}
    )
    if not is_new:
        return firing
    if earlier := Run.objects.filter(firing__schedule=schedule, status__in=Run.ACTIVE).first():
        firing.outcome = Firing.Outcome.NOT_RUN
        firing.note = f"{earlier} was still going when the next one was due."
        complain(schedule, "stuck", now, "a run is stuck", firing.note, link_to(earlier))
    else:
        try:
            with transaction.atomic():
                agent, scenarios, options = order_of(schedule, schedule.repeats)
                firing.run = runs.start_run(agent, scenarios, replace(options, stop_when=_stop_when(schedule)))
        except Exception as error:  # one schedule's trouble must not hold up the others
            if not isinstance(error, BadInput):
                logging.getLogger(__name__).exception("Schedule %s could not start", schedule.pk)
            why = str(error) if isinstance(error, BadInput) else "Voiceproof itself failed. The worker's log says how."
            firing.outcome = Firing.Outcome.NOT_RUN
            firing.note = storable(why, 5000)
            complain(schedule, "broken", now, "no result", f"The run could not start. {why}", link_to(schedule))
    firing.save()
    return firing


def _stop_when(schedule: Schedule) -> StopWhen | None:
    """While a regression is open, runs are played whole. Stopping for it again would hide any other."""
    if not schedule.stop_early or alerting.open_alert(schedule.team_id, key_of(schedule, "regression")):
        return None
    return StopWhen.against(baseline_of(schedule))


def order_of(schedule: Schedule, repeats: int) -> tuple[AgentVersion, list[ScenarioVersion], runs.RunOptions]:
    if schedule.agent.archived or not (agent := schedule.agent.current):
        raise BadInput("Its agent is archived.")
    card = scorecards.scorecard_of(schedule.agent) if schedule.scored else None
    options = runs.RunOptions(
        repeats=repeats,
        concurrency=schedule.concurrency,
        cap_usd=schedule.cap_usd,
        scorecard=scorecards.freeze(schedule.team, card) if card else None,
        title=schedule.name,
        suite=schedule.suite,
        stages=schedule.stages if agent.spec.has_voice else [],
        conditions=schedule.conditions if agent.spec.has_voice else [],
    )
    return agent, runs.versions_in(schedule.suite), options


def notice_stuck(now: datetime) -> None:
    waiting = Firing.objects.filter(outcome="", run__status__in=Run.ACTIVE, run__progress_at__lt=now - STUCK)
    for firing in waiting.select_related("run", "schedule__agent"):
        assert firing.run
        if not alerting.open_alert(firing.team_id, key_of(firing.schedule, "stuck")):
            done = f"{firing.run.done:,} of {count(firing.run.planned, 'trial')}"
            detail = f"{firing.run} has played {done}, and none for {STUCK.seconds // 60} minutes. Check the workers."
            complain(firing.schedule, "stuck", now, "a run is stuck", detail, link_to(firing.run))


@transaction.atomic
def save(schedule: Schedule, now: datetime, *, active: bool) -> None:
    """Another agent, stage or line is another test, so its rolling baseline starts afresh."""
    stored = Schedule.objects.select_for_update(no_key=True).filter(pk=schedule.pk).first()
    keeps_time = stored and stored.next_at and (stored.cron, stored.time_zone) == (schedule.cron, schedule.time_zone)
    upcoming = stored.next_at if stored and keeps_time else next(iter(schedule.times_after(now)), None)
    schedule.next_at = upcoming if active else None
    if stored and any(
        getattr(stored, name) != getattr(schedule, name) for name in ("agent_id", "stages", "conditions")
    ):
        schedule.baseline_from = (Run.objects.values_list("pk", flat=True).first() or 0) + 1
        settle(schedule, "regression", now, "The schedule now tests something else, so its baseline starts afresh.")
    if active:
        with transaction.atomic():  # to find out now, and not at night, that it cannot start
            runs.plan_run(*order_of(schedule, repeats=1))
            transaction.set_rollback(True)
    schedule.save()


@transaction.atomic
def delete(schedule: Schedule, now: datetime) -> None:
    for trouble in TROUBLES:
        settle(schedule, trouble, now, "The schedule was deleted.")
    schedule.delete()
