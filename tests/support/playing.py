"""Playing trials in the tests' own process."""

import asyncio

from evaluations.connectors.agent import AgentSpec
from evaluations.language_models.choice import ModelChoice
from evaluations.models import Agent
from evaluations.runs import runs
from evaluations.runs.playing import play
from evaluations.simulation.plan import Plan, Task
from evaluations.simulation.trial_runner import TrialRunner
from scenarios_app import publishing
from scenarios_app.models import Scenario
from scenarios_app.starters.catalogue import STARTERS
from tests.support.calls import scenario

RESTAURANT = STARTERS["restaurant"].backend


def agent_spec(url, connector="http", **more):
    model = {"claude": "claude-haiku-4-5", "openai_chat": "gpt-4o-mini"}.get(connector)
    return AgentSpec(
        **{"name": "Bistro", "connector": connector, "url": url, "model": model, "backend": "restaurant", **more}
    )


def trial(agent, spec=None, backend=RESTAURANT, keys=None, **plan):
    async def one():
        task = Task(spec or scenario(), backend, keys or {})
        whole_plan = Plan(agent, **{"caller_model": ModelChoice("claude-haiku-4-5"), **plan})
        async with TrialRunner(whole_plan, tasks=[task]) as runner:
            return await runner.play(1, task, "seed")

    return asyncio.run(one())


def planned(team, agent, *specs, **options):
    versions = [publishing.freeze(Scenario, team, spec) for spec in specs or [scenario()]]
    return runs.plan_run(publishing.freeze(Agent, team, agent), versions, runs.RunOptions(**options))


def played(run):
    play(run.pk)
    run.refresh_from_db()
    return run
