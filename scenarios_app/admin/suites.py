from typing import Any

from django.contrib import admin
from django.db.models import Count, Q, QuerySet
from django.urls import reverse
from django.utils.html import format_html

from scenarios_app.admin.base import TeamAdmin
from scenarios_app.models import Role, Scenario, Suite
from scenarios_app.teams import TeamRequest


@admin.register(Suite)
class SuiteAdmin(TeamAdmin):
    unique_in_team = "name"
    search_fields = ["name", "description"]
    filter_horizontal = ["scenarios"]
    empty_text = "A suite is a set of scenarios that you run together. Add one, or tick scenarios in their list."

    def get_queryset(self, request: TeamRequest) -> QuerySet[Suite]:
        return super().get_queryset(request).annotate(size=Count("scenarios", filter=Q(scenarios__archived=False)))

    def get_list_display(self, request: TeamRequest) -> list[str]:
        return ["name", "description", "scenario_count", *(["run"] if request.role >= Role.AUTHOR else [])]

    @admin.display(description="Scenarios", ordering="size")
    def scenario_count(self, suite: Any) -> str:
        listing = reverse("admin:scenarios_app_scenario_changelist")
        return format_html('<a class="vp-link" href="{}?suite={}">{}</a>', listing, suite.pk, suite.size)

    @admin.display(description="Run")
    def run(self, suite: Suite) -> str:
        start = reverse("admin:evaluations_run_add")
        return format_html('<a class="vp-button" href="{}?suite={}">Run it</a>', start, suite.pk)

    def formfield_for_manytomany(self, db_field: Any, request: TeamRequest, **options: Any) -> Any:
        scenarios = Scenario.objects.filter(team=request.team)
        field = super().formfield_for_manytomany(db_field, request, queryset=scenarios, **options)
        field.help_text = ""
        return field
