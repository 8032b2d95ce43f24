"""The demo's production calls. They are really played, by the example agent, and graded by checks alone."""

import asyncio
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
from portal.demo.planted import Planned, planned_calls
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
        {"name": "Tools work", "kind": "no_tool_errors"},
        {"name": "Helps the caller", "kind": "not_said", "text": "can't help"},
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
    Watch.objects.create(team=team, agent=agent, figure=Watch.Figure.PASS_RATE, limit=40)
    intake.take_in(agent, [Arrival(call) for call in calls], scorecards.live_scorecard(agent))


async def _play(plan: Plan, days: int) -> list[CallRecord]:
    starter, plan.concurrency = STARTERS["restaurant"], 800
    planned = planned_calls(days * CALLS_A_DAY, days, timezone.now())
    async with TrialRunner(plan) as runner:
        attempts = await asyncio.gather(
            *(runner.play(n, Task(each.scenario, starter.backend), str(n)) for n, each in enumerate(planned))
        )
    return [_as_production(attempt.call, n + 1, planned[n]) for n, attempt in enumerate(attempts)]


def _as_production(call: CallRecord, number: int, planned: Planned) -> CallRecord:
    """A real line shows no database, and its calls are spread over days."""
    return call.model_copy(
        update={
            "id": f"demo-{number:03}",
            "started_at": planned.started_at,
            "metadata": planned.metadata,
            "end_reason": planned.end_reason,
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
