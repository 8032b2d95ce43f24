from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from scenarios_app.admin.base import OwnFormAdmin, page
from scenarios_app.admin.stale_forms import MergingForm
from scenarios_app.models import Role, Scenario, Suite
from scenarios_app.teams import TeamRequest


class SuiteForm(MergingForm, forms.ModelForm):
    class Meta:
        model = Suite
        fields = ["name", "description", "scenarios"]
        widgets = {"description": forms.Textarea({"rows": 2}), "scenarios": forms.CheckboxSelectMultiple}

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        own = self.instance.scenarios.values("pk") if self.instance.pk else []
        offered = Scenario.objects.filter(Q(archived=False) | Q(pk__in=own), team=self.instance.team)
        self.fields["scenarios"].queryset = offered  # type: ignore[attr-defined]

    def clean_name(self) -> str:
        others = Suite.objects.filter(team=self.instance.team).exclude(pk=self.instance.pk)
        if others.filter(name__iexact=self.cleaned_data["name"]).exists():
            raise forms.ValidationError("Your team already has a suite of this name.")
        return self.cleaned_data["name"]


@admin.register(Suite)
class SuiteAdmin(OwnFormAdmin):
    search_fields = ["name", "description"]
    empty_text = "A suite is a set of scenarios that you run together. Add one, or tick scenarios in their list."

    def get_queryset(self, request: TeamRequest) -> QuerySet[Suite]:
        return super().get_queryset(request).annotate(size=Count("scenarios", filter=Q(scenarios__archived=False)))

    def get_list_display(self, request: TeamRequest) -> list[str]:
        return ["name", "description", "scenario_count", "compare", *(["run"] if request.role >= Role.AUTHOR else [])]

    @admin.display(description="Scenarios", ordering="size")
    def scenario_count(self, suite: Any) -> str:
        listing = reverse("admin:scenarios_app_scenario_changelist")
        return format_html('<a class="vp-link" href="{}?suite={}">{}</a>', listing, suite.pk, suite.size)

    @admin.display(description="Latest runs")
    def compare(self, suite: Suite) -> str:
        link = '<a class="vp-link" href="{}?suite={}">Compare agents</a>'
        return format_html(link, reverse("admin:evaluations_run_compare"), suite.pk)

    @admin.display(description="Run")
    def run(self, suite: Suite) -> str:
        start = reverse("admin:evaluations_run_add")
        return format_html('<a class="vp-button" href="{}?suite={}">Run it</a>', start, suite.pk)

    def editor(self, request: TeamRequest, suite: Suite) -> HttpResponse:
        ticked = {} if suite.pk else {"scenarios": request.GET.get("scenarios", "").split(",")}
        form = SuiteForm(request.POST or None, instance=suite, initial=ticked)
        if form.is_valid():
            messages.success(request, f"Saved the suite “{form.save()}”.")
            return redirect(self.url("changelist"))
        return page(
            request, "authoring/suite", suite.name if suite.pk else "New suite", [self.crumb], form=form, suite=suite
        )
