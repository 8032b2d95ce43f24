"""Topics: their part of the Insights page, and the page where one is renamed or merged."""

from datetime import date
from typing import Any, NamedTuple

from django import forms
from django.contrib import admin, messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse

from evaluations.insights.topics import editing, extra, reading
from evaluations.insights.topics.coverage import scenarios_for, state_of_library
from evaluations.models import Agent, Topic
from evaluations.storage import insight_marks
from scenarios_app.admin.base import OwnFormAdmin, page
from scenarios_app.admin.stale_forms import MergingForm
from scenarios_app.models import Role, Scenario
from scenarios_app.spec.base import BadInput
from scenarios_app.teams import TeamRequest


class Row(NamedTuple):
    figures: reading.TopicFigures
    calls_url: str
    scenarios: list[Scenario]
    typical_call: int | None

    @property
    def is_covered(self) -> bool:
        return any(not scenario.is_draft for scenario in self.scenarios)


def topics_context(request: TeamRequest, agent: Agent, since: date | None) -> dict[str, Any]:
    summary = reading.summary_of(agent)
    coverage, figures = reading.coverage_in(summary), reading.figures_of(summary, since)
    unavailable = extra.why_unavailable()
    is_behind = bool(coverage.topics) and not unavailable and coverage.library != state_of_library(agent)
    if is_behind:
        insight_marks.mark_stale(agent.team_id, [agent.pk])
    scenarios = scenarios_for(agent).only("name", "is_draft").in_bulk()
    rows = []
    for each in figures:
        if each.topic:
            its = [scenarios[pk] for pk in coverage.scenarios_of(each.ids) if pk in scenarios]
            rows.append(Row(each, _calls_url(each.topic, since), its, coverage.typical_calls.get(each.topic.pk)))
    gaps = [row for row in rows if not row.is_covered]
    return {
        "topic_rows": rows,
        "without_topic": next((each for each in figures if not each.topic), None),
        "topics_trouble": unavailable or summary.trouble,
        "topics_are_counted": bool(summary.tallies),
        "coverage_rows": [*gaps, *(row for row in rows if row.is_covered)] if coverage.topics else [],
        "coverage_gaps": len(gaps),
        "share_not_covered": sum(row.figures.share for row in gaps),
        "coverage_is_behind": is_behind,
    }


def _calls_url(topic: Topic, since: date | None = None) -> str:
    query = f"kind=production&agent={topic.agent_id}&topic={topic.pk}&since={since or ''}"
    return f"{reverse('admin:evaluations_call_changelist')}?{query}"


class TopicForm(MergingForm, forms.ModelForm):
    class Meta:
        model = Topic
        fields = ["given_name", "merged_into"]
        error_messages = {"merged_into": {"invalid_choice": editing.GONE}}
        labels = {"merged_into": "Merge into"}
        help_texts = {
            "given_name": "Leave it empty to use the name that was found.",
            "merged_into": "Its calls, and later ones like them, then count under that topic. You can undo this here.",
        }

    def __init__(self, topic: Topic, data: Any) -> None:
        super().__init__(data, instance=topic)
        self.fields["given_name"].widget.attrs["placeholder"] = topic.found_name
        merged_into: Any = self.fields["merged_into"]
        merged_into.queryset = Topic.objects.filter(agent=topic.agent_id, merged_into=None).exclude(pk=topic.pk)
        merged_into.empty_label = "Keep it apart"


@admin.register(Topic)
class TopicAdmin(OwnFormAdmin):
    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.change_view)
        return [
            self.route("", self.changelist, Role.VIEWER),
            path("<int:object_id>/change/", view, name="evaluations_topic_change"),
        ]

    def changelist(self, request: TeamRequest) -> HttpResponse:
        return redirect("admin:evaluations_insight_changelist")

    def has_module_permission(self, request: TeamRequest) -> bool:
        return False  # topics are listed on the Insights page

    def editor(self, request: TeamRequest, topic: Topic) -> HttpResponse:
        insights = f"{reverse('admin:evaluations_insight_changelist')}?agent={topic.agent_id}"
        title, form = str(topic), TopicForm(topic, request.POST or None)
        if form.is_valid():
            try:
                editing.save(topic)
            except BadInput as error:
                form.add_error("merged_into", str(error))
            else:
                merged = f", and counts under “{topic.merged_into}”" if topic.merged_into else ""
                messages.success(request, f"The topic “{topic}” is saved{merged}.")
                return redirect(insights)
        context = {"form": form, "parts": topic.parts.order_by("pk"), "calls_url": _calls_url(topic)}
        return page(request, "insights/topic", title, [("Insights", insights)], **context)
