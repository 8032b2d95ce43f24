"""Trying one thing at once, from an editor: an agent's connection, a tool, or Claude's drafts."""

import asyncio
import dataclasses
from datetime import date
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.utils import timezone

from evaluations.agents.prices import price_list
from evaluations.audio import extra
from evaluations.authoring import transfer
from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.base import Request
from evaluations.core.call import Speech
from evaluations.facts.row_changes import row_changes
from evaluations.models import Agent, Hold
from evaluations.net.outage import Outage
from evaluations.runs import plans
from evaluations.runs.playing import places_of
from evaluations.simulation.plan import Attempt, Plan, Task
from scenarios_app.models import Scenario as ScenarioRow
from scenarios_app.models import Team
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput, Row
from scenarios_app.spec.cells import read_cell
from scenarios_app.spec.sandbox import Sandbox
from scenarios_app.spec.scenario import Scenario
from scenarios_app.spec.values import show_fields, with_dates
from scenarios_app.spec.wording import dollars, duration, quoted

TEST_SECONDS = 25
VOICE_TEST_SECONDS = 120  # the first call also fetches the speech models
GREETING = {"id": "test", "input": {"turns": ["Hello?"]}, "expected": {"final_state": {}}}


def test_connection(team: Team, agent: AgentSpec, key: str | None) -> tuple[bool, str]:
    """Say hello, with no tools, so that nothing can be written anywhere."""
    from evaluations.simulation.trial_runner import TrialRunner

    if agent.has_voice:
        extra.require()

    async def greet(plan: Plan) -> Attempt:
        async with (
            TrialRunner(plan) as runner,
            asyncio.timeout(VOICE_TEST_SECONDS if agent.has_voice else TEST_SECONDS + 5),
        ):
            return await runner.play(0, Task(Scenario.model_validate(GREETING), Backend(name="none")), "")

    brief = agent.model_copy(update={"timeout_seconds": min(agent.timeout_seconds, TEST_SECONDS)})
    attempt = asyncio.run(greet(plans.agent_plan(team, brief, key)))
    said = [event for event in attempt.call.events if isinstance(event, Speech) and event.speaker == "agent"]
    if not said:
        return False, "No answer came in time." if attempt.call.end_reason == "stopped" else attempt.grade.checks[
            0
        ].reason
    usage = attempt.call.cost.usage if attempt.call.cost else []
    unknown = (
        f"Its model, {usage[0].model}, has no price: add one under Prices."
        if usage and usage[0].usd is None
        else "Enter its price a minute, so that its cost is known."
        if agent.has_voice
        else "It reports no usage, so its cost is unknown."
    )
    priced = f"That cost {dollars(attempt.grade.cost_usd)}."
    cost = priced if attempt.grade.cost_complete else unknown
    waited = attempt.grade.timing.first_sound_ms if agent.has_voice else said[0].start_ms
    return (
        True,
        f"The agent answered{f' in {duration(waited)}' * (waited is not None)}: {quoted(said[0].text, 200)} {cost}",
    )


def try_tool(backend: Backend, keys: dict[str, str], name: str, typed: Row) -> dict[str, Any]:
    """On fresh starting rows, as if the tools that must come first had succeeded."""
    if not (tool := backend.tool.get(name)):
        raise BadInput("Give the tool a name first.")
    try:
        args = {
            p.name: with_dates(read_cell(p, typed[p.name]), date.today()) for p in tool.parameters if typed.get(p.name)
        }
    except ValueError as error:
        raise BadInput(f"{error}.") from None
    task = Task(Scenario.model_validate(GREETING), backend, keys)
    if tool.forward and Hold.objects.filter(place__in=places_of(task)).exists():
        raise BadInput("A trial is using that system now, and a call from here would spoil it. Try again afterwards.")
    sandbox = Sandbox(task.stage)
    sandbox.successes = [(earlier, args) for earlier in backend.tool]
    try:
        ok, result = asyncio.run(_use(task, sandbox, Request("", name, args)))
    except Outage as outage:
        raise BadInput(outage.message) from None
    changes = []
    for table, before in task.stage.state.items():
        added, changed, removed, _ = row_changes(table, before, sandbox.state[table])
        for verb, rows in (("Added to", added), ("Changed in", [row for _, row in changed]), ("Removed from", removed)):
            changes += [f"{verb} {table}: {show_fields(row)}" for row in rows[:10]]
    return {"ok": ok, "result": result, "changes": changes}


async def _use(task: Task, sandbox: Sandbox, request: Request) -> tuple[bool, Any]:
    from evaluations.net.outbound import Http
    from evaluations.simulation.outside import OutsideSystem
    from evaluations.simulation.recorder import Recorder
    from evaluations.simulation.toolbox import Toolbox

    http = Http()
    try:
        answer = await Toolbox(sandbox, OutsideSystem(task.backend, task.keys, http), Recorder(), "try").use(request)
    finally:
        await http.close()
    return answer.ok, answer.result


def draft_scenarios(
    agent: Agent, backend: Backend, count: int, focus: str
) -> tuple[transfer.ImportPlan, Decimal | None]:
    from evaluations.authoring.drafting import draft_rows
    from evaluations.core.pricing import Prices

    assert agent.current
    existing = list(ScenarioRow.objects.filter(team=agent.team).values_list("name", flat=True))
    brief = {
        "agent_prompt": agent.current.spec.prompt,
        "count": count,
        "focus": focus,
        "today": timezone.localdate().isoformat(),
        "existing": existing[:300],
    }
    from evaluations.net.llm import default_address

    try:
        rows, usage = asyncio.run(draft_rows(settings.CALLER_MODEL, backend, brief))
    except Outage as outage:
        raise BadInput(outage.message) from None
    for row in rows:  # a draft never takes the place of what a person wrote
        row["backend"] = backend.name
        while row.get("name", "").strip() in existing:
            row["name"] = f"{row['name'].strip()} (draft)"
    plan = transfer.plan_rows(
        agent.team, [(f"Draft {number}", row) for number, row in enumerate(rows, 1)], backend.name
    )
    plan = dataclasses.replace(plan, drafts=[entry.spec.id for entry in plan.usable])
    return plan, Prices(price_list(agent.team)).priced(usage, default_address()).usd
