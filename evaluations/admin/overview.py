"""The first page: where each agent stands."""

from django.db.models import Max
from django.http import HttpResponse

from evaluations.models import Agent, Run
from scenarios_app.admin.base import page
from scenarios_app.models import Scenario
from scenarios_app.teams import TeamRequest

AGENTS_SHOWN = 24


def overview(request: TeamRequest) -> HttpResponse:
    runs = Run.objects.filter(team=request.team, is_try=False).order_by()
    latest = runs.filter(agent_version__owner__archived=False).values("agent_version__owner").annotate(last=Max("pk"))
    shown = (
        runs.filter(pk__in=latest.values("last"))
        .select_related("agent_version__owner")
        .defer("agent_version__document")
    )
    shown_runs = list(shown.order_by("-pk")[:AGENTS_SHOWN])
    return page(
        request,
        "overview",
        "Overview",
        runs=shown_runs,
        live=any(run.active for run in shown_runs),
        has_agent=Agent.objects.filter(team=request.team).exists(),
        has_scenario=Scenario.objects.filter(team=request.team).exists(),
    )
