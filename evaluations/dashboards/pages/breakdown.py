"""The Overview's figures by metadata or by the judge's categories, and the table of tools."""

from typing import Any
from urllib.parse import urlencode

from django.http import HttpResponse
from django.urls import reverse

from evaluations.dashboards import breakdown
from evaluations.dashboards.breakdown import Grouping
from evaluations.dashboards.links import Links
from evaluations.dashboards.pages.overview import period_facts
from scenarios_app.admin.base import page
from scenarios_app.teams import TeamRequest

ROWS_SHOWN = 100
LATENCY = "response_latency_ms"


def breakdown_page(request: TeamRequest) -> HttpResponse:
    facts = period_facts(request)
    trends, links = facts["trends"], Links(facts["period"])
    keys = breakdown.keys_in(trends)
    key = facts["form"].cleaned_data.get("by") or next(iter([*keys.categories, *keys.others]), "")
    grouping = breakdown.grouping(request.team, trends, key)
    tools = breakdown.tools(request.team, trends.period)
    overview = ("Overview", f"{reverse('admin:index')}?{facts['query']}")
    facts["query"] += f"&{urlencode({'by': grouping.key})}"
    return page(
        request,
        "dashboards/breakdown",
        "Breakdown",
        [overview],
        **facts,
        keys=keys,
        grouping=grouping,
        groups=_rows(grouping, links),
        has_scores=any(each.scores for each in grouping.values),
        has_latency=any(each.timing[LATENCY].n for each in grouping.values),
        values_left_out=len(grouping.values[ROWS_SHOWN:]) + grouping.unlisted,
        tools=[(each, links.calls(tool=each.name), links.calls(failed_tool=each.name)) for each in tools[:ROWS_SHOWN]],
        tools_left_out=len(tools[ROWS_SHOWN:]),
    )


def _rows(grouping: Grouping, links: Links) -> list[dict[str, Any]]:
    everything = sum(each.calls for each in grouping.values)
    return [
        {
            "figures": each,
            "share": each.calls / everything if everything else None,
            "latency": each.timing[LATENCY],
            "link": links.calls(metadata=f"{grouping.key}={each.value}"),
        }
        for each in grouping.values[:ROWS_SHOWN]
    ]
