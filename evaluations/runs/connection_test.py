"""Saying hello to an agent from its editor."""

import asyncio
import json
from collections.abc import Mapping

from evaluations.audio import extra
from evaluations.connectors.agent import AgentSpec
from evaluations.core.call import Speech
from evaluations.models import PageTask
from evaluations.runs import plans
from evaluations.simulation.plan import Attempt, Plan, Task
from scenarios_app import vault
from scenarios_app.models import Team
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.fit import NO_BACKEND
from scenarios_app.spec.scenario import Scenario
from scenarios_app.spec.wording import dollars, duration, quoted

TEST_SECONDS = 25
VOICE_TEST_SECONDS = 120  # the first call also fetches the speech models
NO_ANSWER = "No answer came in time."
GREETING = {"id": "test", "input": {"turns": ["Hello?"]}, "expected": {"final_state": {}}}


def test_for_page(task: PageTask) -> str:
    secrets = json.loads(task.attachment)
    vault.handled.update(secrets.values())
    worked, sentence = test_connection(task.team, parse(AgentSpec, task.request), secrets)
    if not worked:
        raise BadInput(sentence)
    return sentence


def test_connection(team: Team, agent: AgentSpec, secrets: Mapping[str, str]) -> tuple[bool, str]:
    """Say hello, with no tools, so that nothing can be written anywhere."""
    if agent.has_voice:
        extra.require()
    impatient = agent.model_copy(update={"timeout_seconds": min(agent.settings.timeout_seconds, TEST_SECONDS)})
    try:
        attempt = asyncio.run(_greet(plans.agent_plan(team, impatient, secrets)))
    except TimeoutError:
        return False, NO_ANSWER
    said = [event for event in attempt.call.events if isinstance(event, Speech) and event.speaker == "agent"]
    speakers = [event.speaker for event in attempt.call.events if isinstance(event, Speech)]
    has_answered = speakers[-1:] == ["agent"] and "caller" in speakers  # a fixed greeting shows nothing of the model
    if not has_answered and attempt.call.end_reason == "stopped":
        return False, NO_ANSWER
    if not said or (not has_answered and attempt.call.end_reason == "outage"):
        return False, attempt.grade.checks[0].reason
    waited_ms = attempt.grade.timing.first_sound_ms if agent.has_voice else said[0].start_ms
    when = "" if waited_ms is None else f" in {duration(waited_ms)}"
    return True, f"The agent answered{when}: {quoted(said[0].text, 200)} {_cost_in_words(agent, attempt)}"


async def _greet(plan: Plan) -> Attempt:
    from evaluations.simulation.trial_runner import TrialRunner

    runner = TrialRunner(plan)
    seconds = VOICE_TEST_SECONDS if plan.agent.has_voice else TEST_SECONDS + 5
    async with asyncio.timeout(seconds), runner:
        return await runner.play(0, Task(Scenario.model_validate(GREETING), NO_BACKEND), "")


def _cost_in_words(agent: AgentSpec, attempt: Attempt) -> str:
    if attempt.grade.cost_complete:
        return f"That cost {dollars(attempt.grade.cost_usd)}."
    usage = attempt.call.cost.usage if attempt.call.cost else []
    if usage and usage[0].usd is None:
        return f"Its model, {usage[0].model}, has no price: add one under Prices."
    if agent.has_voice:
        return "Enter its price a minute, so that its cost is known."
    return "It reports no usage, so its cost is unknown."
