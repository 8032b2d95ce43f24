"""The Insights page: where an agent's failures concentrate, and what to fix first."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, reverse
from django.utils.http import urlencode

from evaluations.insights import refreshing, stored
from evaluations.insights.pages.topics import topics_context
from evaluations.insights.search import wording
from evaluations.insights.search.findings import EXAMPLES, Finding, Findings
from evaluations.models import Agent, Call, DayTally, Insight
from evaluations.pages.filters import as_id
from evaluations.pages.shared import author_of
from evaluations.review.scenario_from_call import scenario_from
from evaluations.storage import tallying
from scenarios_app.admin.base import RecordAdmin, page, url_of
from scenarios_app.models import Role, Team
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import count, listed, quoted
from scenarios_app.teams import TeamRequest


class ViewForm(forms.Form):
    kind = forms.ChoiceField(required=False, choices=Call.Kind, widget=forms.HiddenInput)
    agent = forms.ModelChoiceField(Agent.objects.none(), required=False, empty_label=None)
    days = forms.TypedChoiceField(
        label="Period",
        required=False,
        coerce=int,
        empty_value=None,
        choices=[(days, f"Last {days} days" if days else "All time") for days in stored.PERIODS],
    )

    def __init__(self, team: Team, *data: Any, **options: Any) -> None:
        super().__init__(*data, **options)
        self.team = team
        self.fields["agent"].queryset = Agent.objects.filter(team=team)  # type: ignore[attr-defined]

    def view(self) -> stored.View | None:
        """What was not chosen follows the latest calls, and production comes before test runs."""
        self.is_valid()
        agent, kind, days = (self.cleaned_data.get(name) for name in ("agent", "kind", "days"))
        chosen = {name: value for name, value in {"agent": agent, "kind": kind}.items() if value}
        tallies = DayTally.objects.filter(team=self.team, **chosen).exclude(document="{}")
        if not (last := tallies.order_by("kind", "-day", "agent").select_related("agent").defer("document").first()):
            return stored.View(agent, kind or Call.Kind.PRODUCTION, days or stored.ALL_DAYS) if agent else None
        month = stored.View(last.agent, last.kind, stored.MONTH)
        if days is None:
            days = stored.MONTH if month.since and last.day >= month.since else stored.ALL_DAYS
        return month._replace(days=days)


@admin.register(Insight)
class InsightAdmin(RecordAdmin):
    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("", self.changelist, Role.VIEWER),
            self.route("<int:pk>/draft-scenarios/", self.draft_scenarios, Role.AUTHOR, "POST"),
        ]

    def changelist(self, request: TeamRequest) -> HttpResponse:
        tallying.catch_up(request.team, tallying.WHILE_WAITED_FOR)
        if not (view := ViewForm(request.team, request.GET).view()):
            return page(request, "insights/insights", "Insights", kind=request.GET.get("kind"))
        insight = refreshing.latest(view.agent)
        found = stored.findings_of(insight, view)
        topics = topics_context(request, view.agent, view.since) if view.kind == Call.Kind.PRODUCTION else {}
        return page(
            request,
            "insights/insights",
            "Insights",
            **topics,
            **view._asdict(),
            form=ViewForm(request.team, initial=view._asdict()),
            insight=insight,
            is_current=refreshing.is_current(insight),
            found=found,
            moved=found and found.movement and wording.moved(found.movement),
            findings=_shown(view, found) if found else [],
        )

    def draft_scenarios(self, request: TeamRequest, pk: int) -> HttpResponse:
        """From the examples that the page showed, whatever has been found since."""
        insight = get_object_or_404(Insight, team=request.team, pk=pk)
        asked = [as_id(text) for text in request.POST.getlist("call")[:EXAMPLES]]
        scenarios = []
        for call in Call.objects.filter(agent=insight.agent, kind=Call.Kind.PRODUCTION, pk__in=asked):
            try:
                scenarios.append(scenario_from(author_of(request), call)[0])
            except BadInput as error:
                messages.error(request, f"No scenario could be made from {call}. {error}")
        if not scenarios:
            messages.error(request, "Nothing was drafted. Open one of the finding's calls to make a scenario from it.")
            return redirect(f"{self.url('changelist')}?agent={insight.agent_id}")
        names = listed([quoted(scenario.name) for scenario in scenarios])
        messages.success(request, f"Drafted {count(len(scenarios), 'scenario')}: {names}. Check what each expects.")
        return redirect(url_of(scenarios[0]) if len(scenarios) == 1 else "admin:scenarios_app_scenario_changelist")


def _shown(view: stored.View, found: Findings) -> list[tuple[Finding, str, list[Call]]]:
    """Each finding, the address of its calls, and those of its examples that are still stored."""
    ids = [pk for finding in found.findings for pk in finding.examples]
    calls = Call.objects.filter(agent=view.agent).select_related("item", "trial").in_bulk(ids)
    listing = reverse("admin:evaluations_call_changelist")
    return [
        (
            finding,
            f"{listing}?{urlencode({'kind': view.kind, 'finding': view.key_of(finding)})}",
            [calls[pk] for pk in finding.examples if pk in calls],
        )
        for finding in found.findings
    ]
