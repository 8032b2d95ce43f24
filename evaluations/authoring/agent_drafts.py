"""Scenarios that the team's drafter writes for an agent, as an import that is yet to be confirmed."""

import asyncio
import dataclasses
from decimal import Decimal

from django.utils import timezone

from evaluations.agents.prices import price_list
from evaluations.agents.team_models import TeamModels
from evaluations.authoring import transfer
from evaluations.models import Agent
from evaluations.net.outage import Outage
from scenarios_app.models import Scenario as ScenarioRow
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput


def draft_scenarios(
    agent: Agent, backend: Backend, count: int, focus: str
) -> tuple[transfer.ImportPlan, Decimal | None]:
    from evaluations.authoring.drafting import draft_rows
    from evaluations.core.pricing import Prices
    from evaluations.language_models.client import ModelClient

    assert agent.current
    existing = list(ScenarioRow.objects.filter(team=agent.team).values_list("name", flat=True))
    brief = {
        "agent_prompt": agent.current.spec.prompt,
        "count": count,
        "focus": focus,
        "today": timezone.localdate().isoformat(),
        "existing": existing[:300],
    }
    client = ModelClient(TeamModels(agent.team).choice("drafter"), Prices(price_list(agent.team)))
    try:
        rows, usd = asyncio.run(draft_rows(client, backend, brief))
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
    return plan, usd
