"""Scenarios that the team's drafter writes for an agent, as an import that is yet to be confirmed."""

import asyncio
import dataclasses
from decimal import Decimal
from typing import Any

from django.utils import timezone

from evaluations.agents.prices import price_list
from evaluations.agents.team_models import TeamModels
from evaluations.authoring import transfer
from evaluations.models import Agent, PageTask
from evaluations.net.outage import Outage
from scenarios_app.models import Backend as BackendRow
from scenarios_app.models import Scenario as ScenarioRow
from scenarios_app.models import Team
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import dollars


def draft_for_page(task: PageTask) -> dict[str, Any]:
    asked = task.request
    agent = Agent.objects.get(team=task.team, pk=asked["agent"])
    stored = BackendRow.objects.filter(team=task.team, pk=asked["backend"]).first()
    if not (stored and stored.current):
        raise BadInput("That backend has been deleted. Choose another.")
    rows, usd = ask_drafter(agent, stored.current.spec, asked["count"], asked["focus"])
    return {"rows": rows, "backend": stored.name, "cost": dollars(usd)}


def ask_drafter(agent: Agent, backend: Backend, count: int, focus: str) -> tuple[list[dict[str, str]], Decimal | None]:
    """The scenarios as rows of a sheet, and what they cost."""
    from evaluations.authoring.drafting import draft_rows
    from evaluations.core.pricing import Prices
    from evaluations.language_models.client import ModelClient

    assert agent.current
    brief = {
        "agent_prompt": agent.current.spec.prompt,
        "count": count,
        "focus": focus,
        "today": timezone.localdate(timezone=agent.team.zone).isoformat(),
        "existing": _scenario_names(agent.team)[:300],
    }
    client = ModelClient(TeamModels(agent.team).choice("drafter"), Prices(price_list(agent.team)))
    try:
        return asyncio.run(draft_rows(client, backend, brief))
    except Outage as outage:
        raise BadInput(outage.message) from None


def plan_drafts(team: Team, rows: list[dict[str, str]], backend: str) -> transfer.ImportPlan:
    existing = _scenario_names(team)
    for row in rows:  # a draft never takes the place of what a person wrote
        row["backend"] = backend
        while row.get("name", "").strip() in existing:
            row["name"] = f"{row['name'].strip()} (draft)"
    plan = transfer.plan_rows(team, [(f"Draft {number}", row) for number, row in enumerate(rows, 1)], backend)
    return dataclasses.replace(plan, drafts=[entry.spec.id for entry in plan.usable])


def _scenario_names(team: Team) -> list[str]:
    return list(ScenarioRow.objects.filter(team=team).values_list("name", flat=True))
