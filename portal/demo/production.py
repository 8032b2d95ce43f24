"""The demo's production calls. They are really played, by the example agent, and graded by checks alone."""

import asyncio
import random
from datetime import timedelta
from typing import Any

from django.utils import timezone

from evaluations.calls import intake
from evaluations.calls.arrivals import Arrival
from evaluations.checks.catalogue import MetricFile
from evaluations.connectors.agent import AgentSpec
from evaluations.core.call import CallRecord, Event, Speech
from evaluations.models import Agent, Metric, ScorecardEntry, Watch
from evaluations.runs import plans
from evaluations.scoring import scorecards
from evaluations.simulation.plan import Plan, Task
from evaluations.simulation.trial_runner import TrialRunner
from scenarios_app import publishing
from scenarios_app.models import Team
from scenarios_app.starters.catalogue import STARTERS

NAME = "Demo bistro: phone line"
FEWEST_DAYS, CALLS_A_DAY = 3, 20
MS_A_WORD = 350
METRICS: dict[str, list[Any]] = {
    "agent": [
        {"name": "Checks before it books", "kind": "tool_order", "tools": ["check_availability", "create_reservation"]},
        "No claim before the write",
        "Answers within two seconds",
    ],
    "caller": [{"name": "Caller gives a name", "kind": "said", "text": "under", "speaker": "caller"}],
}


def install(team: Team, agent_url: str, days: int) -> None:
    agent = publishing.named(Agent, team, NAME)
    if agent.pk:
        return
    calls = asyncio.run(
        _play(
            plans.agent_plan(team, AgentSpec(name=NAME, connector="http", url=f"{agent_url}/flaky"), None),
            max(days, FEWEST_DAYS),
        )
    )
    agent.is_demo = agent.evaluation_enabled = True
    publishing.publish(agent, AgentSpec(name=NAME), note="From the demo")
    scorecards.install_starter_metrics(team)
    for group, metrics in METRICS.items():
        for metric in metrics:
            row = publishing.named(Metric, team, metric if isinstance(metric, str) else metric["name"])
            row = (
                row if row.pk else publishing.publish(row, MetricFile.model_validate(metric).root, note="From the demo")
            )
            ScorecardEntry.objects.create(team=team, agent=agent, group=group, metric=row)
    Watch.objects.create(team=team, agent=agent, figure=Watch.Figure.PASS_RATE, limit=60)
    intake.take_in(agent, [Arrival(call) for call in calls], scorecards.live_scorecard(agent))


async def _play(plan: Plan, days: int) -> list[CallRecord]:
    starter, plan.concurrency = STARTERS["restaurant"], 800
    tasks = [Task(scenario, starter.backend) for scenario in starter.scenarios]
    async with TrialRunner(plan) as runner:
        attempts = await asyncio.gather(
            *(runner.play(n, tasks[n % len(tasks)], str(n)) for n in range(days * CALLS_A_DAY))
        )
    return [_as_production(attempt.call, number, days) for number, attempt in enumerate(attempts, 1)]


def _as_production(call: CallRecord, number: int, days: int) -> CallRecord:
    """A real line shows no database, and its calls are spread over days."""
    started = timezone.now() - timedelta(minutes=random.uniform(5, days * 24 * 60))
    metadata = {"branch": random.choice(["harbour", "old town"]), "demo": True}
    return call.model_copy(
        update={
            "id": f"demo-{number:03}",
            "started_at": started,
            "metadata": metadata,
            **_at_speaking_pace(call),
            "initial_state": None,
            "final_state": None,
        }
    )


def _at_speaking_pace(call: CallRecord) -> dict[str, Any]:
    """Text takes no time to say. The agent's own delays stay as they were measured."""
    events: list[Event] = []
    spoken_ms = 0
    for event in call.events:
        start = (event.at_ms or 0) + spoken_ms
        if isinstance(event, Speech):
            spoken_ms += MS_A_WORD * len(event.text.split())
            events.append(event.model_copy(update={"start_ms": start, "end_ms": (event.end_ms or 0) + spoken_ms}))
        else:
            events.append(event.model_copy(update={"at_ms": start}))
    return {"events": events, "duration_ms": (call.duration_ms or 0) + spoken_ms}
