"""The first page: whether quality is moving, for all agents or for one."""

import gzip
from functools import cache
from importlib import metadata, resources
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from evaluations.calls.pages import call_export
from evaluations.core.results import FIGURES, MOMENTS
from evaluations.dashboards import breakdown, tables
from evaluations.dashboards.changes import changes_in
from evaluations.dashboards.charts import SCENARIOS_SHOWN, Charts
from evaluations.dashboards.links import Links
from evaluations.dashboards.pages.period_form import PeriodForm
from evaluations.dashboards.sketch import sketch
from evaluations.dashboards.stage_charts import StageCharts
from evaluations.dashboards.trends import FAULTS, Trends
from evaluations.facts.disposition import DISPOSITIONS
from evaluations.insights import stored
from evaluations.models import Agent, Alert, Call, Run, Schedule
from evaluations.models.schedules import LATE
from evaluations.storage import tallying
from scenarios_app.admin.base import page
from scenarios_app.models import Scenario
from scenarios_app.teams import TeamRequest

LISTED = 8
AGENTS_IN_A_REPORT = 10
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def period_facts(request: TeamRequest) -> dict[str, Any]:
    is_current, form = tallying.catch_up(request.team, tallying.WHILE_WAITED_FOR), PeriodForm(request)
    period = form.period()
    trends, links = Trends.of(request.team, period), Links(period)
    for_agent = {"agent": period.agent} if period.agent else {}
    dates = (
        {"days": days} if (days := form.cleaned_data.get("days")) else {"since": period.since, "until": period.until}
    )
    view = {**dates, "verdicts": period.verdicts} if period.is_reviewed else dates
    agents = Agent.objects.in_bulk(trends.by_agent)
    return {
        "form": form,
        "period": period,
        "view": urlencode(view),
        "query": urlencode({"kind": period.kind, **for_agent, **view}),
        "subject": form.names[period.agent] if period.agent else "All agents",
        "is_current": is_current,
        "trends": trends,
        "total": trends.total,
        "corrected": trends.corrected,
        "faults": [(FAULTS[name], n, links.calls(review=name)) for name, n in trends.total.faults.items()],
        "endings": [(name, label, trends.total.dispositions[name]) for name, label in DISPOSITIONS.items()],
        "calls": links.calls(),
        "changes": changes_in(trends),
        "agents": sorted(
            ((agents[pk], its, Links(its.period).calls()) for pk, its in trends.by_agent.items()),
            key=lambda row: (row[1].movement.direction != "worse", -len(row[1].rates), row[0].name),
        ),
        "is_demo": any(agent.is_demo for agent in agents.values()),
        "reasons": [(title, n, links.reason(title)) for title, n in trends.reasons[:LISTED]],
        "flaky": [(each, links.calls(scenario=each.pk, variation=each.variation)) for each in trends.flaky[:LISTED]],
        "alerts": list(Alert.objects.filter(team=request.team, resolved_at=None, **for_agent)[:LISTED]),
    }


def overview(request: TeamRequest) -> HttpResponse:
    facts = period_facts(request)
    trends, period, team = facts["trends"], facts["period"], request.team
    charts, is_test = Charts(trends, facts["changes"]), period.kind == Call.Kind.TEST
    timings = {
        name: label
        for name, label in FIGURES.items()
        if (name in MOMENTS or not is_test) and trends.total.timing[name].n
    }
    stages = StageCharts(trends, facts["changes"]).stages()
    figures = {
        "pass_rate": charts.pass_rate(facts["form"].names),
        "cost": charts.cost(),
        "scores": charts.scores(),
        "inconclusive": charts.inconclusive(),
        "heat_map": charts.heat_map(),
        **{name: charts.timing(name) for name in timings},
        **{stage.name: stage.figure for stage in stages},
    }
    runs = Run.objects.filter(team=team, is_try=False).order_by()
    runs = runs.filter(agent_version__owner=period.agent) if period.agent else runs
    return page(
        request,
        "dashboards/overview",
        facts["subject"] if period.agent else "Overview",
        [("Overview", f"{reverse('admin:index')}?kind={period.kind}&{facts['view']}")] if period.agent else [],
        **facts,
        figures={name: figure for name, figure in figures.items() if figure},
        plotly=reverse("plotly", args=[_plotly_version()]),
        timings=[(name, label, trends.total.timing[name]) for name, label in timings.items()],
        stages=stages,
        by_day=[(day, each, charts.links.calls(day)) for day, each in reversed(trends.days.items()) if each],
        most_faults=max(trends.total.faults.values()),
        hidden_scenarios=max(len(trends.scenarios) - SCENARIOS_SHOWN, 0),
        running=list(runs.filter(status__in=Run.ACTIVE).order_by("pk")[:LISTED]) if is_test else [],
        overdue=list(Schedule.objects.filter(team=team, next_at__lt=timezone.now() - LATE)[:LISTED]),
        is_new=not trends.cells and not Call.objects.filter(team=team).exists(),
        has_scenario=not trends.cells and Scenario.objects.filter(team=team).exists(),
    )


def export_trends(request: TeamRequest) -> HttpResponseBase:
    facts = period_facts(request)
    trends, names = facts["trends"], facts["form"].names
    if not facts["is_current"]:
        return JsonResponse({"error": "Calls are still being counted. Try again in a minute."}, status=503)
    name = f"voiceproof-{trends.period.kind}-{trends.period.since}-to-{trends.period.until}"
    team, key = request.team, facts["form"].cleaned_data.get("by")
    if request.GET.get("format") == "xlsx":
        keys = dict.fromkeys(filter(None, [key, *breakdown.keys_in(trends).categories]))
        groupings = [breakdown.grouping(team, trends, each) for each in keys]
        book = tables.workbook(trends, names, groupings, breakdown.tools(team, trends.period))
        return HttpResponse(book, XLSX, headers=call_export.attachment(f"{name}.xlsx"))
    rows = tables.groups(trends, [breakdown.grouping(team, trends, key)]) if key else tables.days(trends, names)
    return call_export.as_csv(rows, f"{name}.csv")


def report(request: TeamRequest) -> HttpResponse:
    """It holds all that it needs, so the saved file can be sent to someone with no account."""
    facts, sending = period_facts(request), "download" in request.GET
    rows = [(agent, its, sketch(its)) for agent, its, _ in facts["agents"][:AGENTS_IN_A_REPORT]]
    timings = [(label, spread) for name, label in FIGURES.items() if (spread := facts["total"].timing[name]).n]
    period = facts["period"]
    searched_days = stored.period_reaching(period.since)
    more = {
        "findings": stored.top_findings(facts["trends"].by_agent, period.kind, searched_days),
        "searched_days": searched_days,
        "team": request.team,
        "rows": rows,
        "timings": timings,
        "sending": sending,
        "latest_changes": list(facts["changes"].items())[-5:],
        "now": timezone.now(),
    }
    headers = call_export.attachment(f"voiceproof-report-{period.until}.html") if sending else {}
    return HttpResponse(render_to_string("voiceproof/dashboards/report.html", facts | more), headers=headers)


@cache
def _plotly_version() -> str:
    return metadata.version("plotly")


@cache
def _plotly(*, compressed: bool) -> bytes:
    script = resources.files("plotly").joinpath("package_data/plotly.min.js").read_bytes()
    return gzip.compress(script, 6) if compressed else script


def plotly_script(request: HttpRequest, version: str) -> HttpResponse:
    """The one file of plotly's package that a browser needs. Its address changes with its version."""
    compressed = "gzip" in request.headers.get("Accept-Encoding", "")
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    headers |= {"Content-Encoding": "gzip"} if compressed else {}
    return HttpResponse(_plotly(compressed=compressed), "text/javascript; charset=utf-8", headers=headers)
