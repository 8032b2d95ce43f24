"""What the admin pages here share."""

from typing import Any

from django.http import HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString

from evaluations.authoring.authoring import Author
from evaluations.models import Agent
from scenarios_app.admin.base import page
from scenarios_app.teams import TeamRequest

AGENT_TABS = {
    "editor": "agents/editor",
    "evaluation": "scoring/evaluation",
    "tools": "agents/tools",
    "incoming": "calls/incoming",
}


def part(name: str, **context: Any) -> SafeString:
    return render_to_string(f"voiceproof/parts/{name}.html", context)


def author_of(request: TeamRequest) -> Author:
    return Author(request.team, request.user, request.role)


def agent_page(request: TeamRequest, tab: str, agent: Agent, **context: Any) -> HttpResponse:
    crumbs = [("Agents", reverse("admin:evaluations_agent_changelist"))]
    shared = {"tab": tab, "agent": agent if agent.pk else None}
    return page(request, AGENT_TABS[tab], agent.name or "New agent", crumbs, **shared, **context)
