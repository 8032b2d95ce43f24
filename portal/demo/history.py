"""A month of nightly runs, in which a change of prompt brings a regression and another mends it.

Each run is really played, and then moved back to its night. The alerts come from the same code as any others.
"""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone

from evaluations.alerts import regressions, scheduling
from evaluations.connectors.agent import AgentSpec
from evaluations.core.call import CallRecord
from evaluations.core.timetable import cron_of
from evaluations.models import Agent, AgentVersion, CallDocument, Firing, Run, Schedule
from evaluations.runs import runs
from evaluations.runs.playing import play
from evaluations.storage import tallying
from portal.demo import bistro
from scenarios_app import publishing
from scenarios_app.models import Suite, Team

NAME = "Demo bistro: nightly"
WHEN = "daily at 02:00"
REPEATS = 5
AT_ONCE = 3
PROMPT = "You take table reservations for Demo Bistro."
# By how many nights ago each was first run.
CHANGES = {
    12: (f"{PROMPT} {bistro.HURRY}", "Keep callers from waiting"),
    7: (f"{PROMPT} Confirm a booking only once it is stored.", "Wait for the booking before confirming"),
}


def install(team: Team, suite: Suite, agent_url: str, days: int) -> None:
    agent, url, now = publishing.named(Agent, team, NAME), f"{agent_url}/prompted", timezone.now()
    agent.is_demo = True
    if agent.current:  # the example agent may have another port this time
        publishing.publish(agent, agent.current.spec.model_copy(update={"url": url}), note="From the demo")
        return
    schedule = Schedule(team=team, name="Nightly", suite=suite, when=WHEN, cron=cron_of(WHEN), time_zone=team.zone.key)
    schedule.repeats, schedule.concurrency = REPEATS, 200
    nights = [night for night in schedule.times_after(now - timedelta(days=days), days + 1) if night < now]
    planned = []
    for ago, night in zip(range(len(nights), 0, -1), nights, strict=True):
        if ago in CHANGES or not agent.pk:
            prompt, note = CHANGES.get(ago, (PROMPT, "From the demo"))
            spec = AgentSpec(name=NAME, connector="http", url=url, prompt=prompt, backend="restaurant")
            agent = publishing.publish(agent, spec, note=note)
            AgentVersion.objects.filter(pk=agent.current_id or 0).update(created_at=night - timedelta(hours=1))
        schedule.agent = agent
        planned.append(runs.plan_run(*scheduling.order_of(schedule, REPEATS)))
    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(pool.map(_play, planned))
    scheduling.save(schedule, now, active=True)
    for run, night in zip(planned, nights, strict=True):
        _move_back(run, night)
        Firing.objects.create(team=team, schedule=schedule, due_at=night, run=run)
        regressions.review_finished(night + timedelta(minutes=1))


def _play(run: Run) -> None:
    try:
        play(run.pk)
    finally:
        connection.close()


@transaction.atomic
def _move_back(run: Run, night: datetime) -> None:
    first = min(run.calls.values_list("started_at", flat=True), default=night)
    by, evidence = first - night, list(CallDocument.objects.filter(call__run=run))
    Run.objects.filter(pk=run.pk).update(created_at=night, finished_at=F("finished_at") - by)
    run.calls.update(started_at=F("started_at") - by)
    for each in evidence:
        record: CallRecord = each.record.model_copy(update={"started_at": (each.record.started_at or first) - by})
        each.document = record.model_dump_json(exclude_unset=True, exclude_none=True)
    CallDocument.objects.bulk_create(
        evidence, update_conflicts=True, unique_fields=["call"], update_fields=["document"]
    )
    tallying.mark(run.team_id, (each.call_id for each in evidence))
