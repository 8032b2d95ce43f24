"""Calls: the list behind every number, and one call's page."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpResponse
from django.urls import URLPattern
from unfold.paginator import InfinitePaginator

from evaluations.admin.filters import as_id, team_filter
from evaluations.admin.shared import part
from evaluations.core.timing import FIGURES
from evaluations.models import Agent, Call, RunItem
from evaluations.reports import calls as reports
from scenarios_app.admin.base import TeamAdmin, page, url_of
from scenarios_app.models import Role
from scenarios_app.spec.wording import dollars, duration
from scenarios_app.teams import TeamRequest

# Reached by the links on a run's page, and too many to offer as filters.
LINKED_BY = ("run", "item", "reasons__title")


class Attempts(admin.SimpleListFilter):
    title, parameter_name = "attempt", "attempt"

    def lookups(self, request: Any, model_admin: Any) -> list[tuple[str, str]]:
        return [("replaced", "Replaced by a retry")]

    def queryset(self, request: Any, queryset: QuerySet[Call]) -> QuerySet[Call]:
        return queryset.filter(superseded=self.value() == "replaced")


@admin.register(Call)
class CallAdmin(TeamAdmin):
    list_display = ["call", "result", "agent_name", "what_happened", "answer", "cost", "started_at"]
    list_filter = ["verdict", team_filter("Agent", Agent, "agent"), Attempts]
    list_before_template = "voiceproof/calls/narrowed.html"
    # Counting a million rows would take longer than showing the page.
    paginator, show_full_result_count = InfinitePaginator, False
    sortable_by = ["answer", "cost"]
    actions = None
    empty_text = "Each trial of a run makes one call. Start a run to see some."

    def get_queryset(self, request: TeamRequest) -> QuerySet[Call]:
        return super().get_queryset(request).prefetch_related("agent", "item", "trial")

    def lookup_allowed(self, lookup: str, value: Any, request: Any = None) -> bool:
        return lookup in (*LINKED_BY, "verdict__exact", "agent", "attempt")

    def has_add_permission(self, request: TeamRequest) -> bool:
        return False

    def has_delete_permission(self, request: TeamRequest, obj: Any = None) -> bool:
        return False

    def call(self, call: Call) -> str:
        return f"{call.item.name}, trial {call.trial.number}" if call.item and call.trial else call.external_id

    @admin.display(description="Verdict")
    def result(self, call: Call) -> str:
        return part("verdict", verdict=call.verdict)

    @admin.display(description="Agent")
    def agent_name(self, call: Call) -> str:
        return part("agent", agent=call.agent)

    def what_happened(self, call: Call) -> str:
        return part("sentence", text=call.headline)

    @admin.display(description="Useful answer", ordering="first_useful_answer_ms")
    def answer(self, call: Call) -> str | None:
        return None if call.first_useful_answer_ms is None else duration(call.first_useful_answer_ms)

    @admin.display(ordering="cost_usd")
    def cost(self, call: Call) -> str | None:
        return None if call.cost_usd is None else dollars(call.cost_usd)

    def changelist_view(self, request: TeamRequest, extra_context: Any = None) -> HttpResponse:
        item = RunItem.objects.filter(team=request.team, pk=as_id(request.GET.get("item", "0"))).first()
        narrowed = {
            "run": as_id(request.GET.get("run", "0")),
            "item": item,
            "reason": request.GET.get("reasons__title"),
        }
        return super().changelist_view(request, {"narrowed": narrowed})

    def change_view(self, request: TeamRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        call = self.row(request, object_id)
        record, grade = call.evidence.record, call.gradings.latest("pk").grade
        alike = Call.objects.filter(run=call.run, verdict=call.verdict, superseded=False).values_list("pk", flat=True)
        return page(
            request,
            "calls/call",
            self.call(call),
            [(str(call.run), url_of(call.run))] if call.run else [self.crumb],
            call=call,
            record=record,
            grade=grade,
            checks=sorted(grade.checks, key=lambda check: check.outcome == "passed"),
            entries=reports.timeline_entries(record, grade),
            tables=reports.state_tables(grade),
            timings=[
                (label, getattr(grade.timing, name), grade.timing.unknown.get(name)) for name, label in FIGURES.items()
            ],
            previous=alike.filter(pk__lt=call.pk).order_by("-pk").first(),
            following=alike.filter(pk__gt=call.pk).order_by("pk").first(),
        )

    def routes(self) -> list[URLPattern]:
        return [self.route("<int:pk>/download/", self.download, Role.VIEWER)]

    def download(self, request: TeamRequest, pk: int) -> HttpResponse:
        headers = {"Content-Disposition": f'attachment; filename="call-{pk}.json"'}
        return HttpResponse(self.row(request, pk).evidence.document, "application/json", headers=headers)
