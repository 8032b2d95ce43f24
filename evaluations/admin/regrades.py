"""Grading a selection of stored calls again."""

import json
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse

from evaluations.admin.call_search import SearchForm
from evaluations.models import Call, Metric, Regrade
from evaluations.services import regrades
from evaluations.services.judging import spent_today
from evaluations.services.reservations import is_today_complete
from scenarios_app.admin.base import RecordAdmin, page, url_of
from scenarios_app.models import Role
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import dollars
from scenarios_app.teams import TeamRequest


class RegradeForm(forms.Form):
    calls = forms.ModelMultipleChoiceField(Call.objects.none(), required=False, widget=forms.MultipleHiddenInput)
    metrics = forms.ModelMultipleChoiceField(
        Metric.objects.none(),
        label="Or only try these metrics",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Their results are kept apart, and the calls' own stay as they are.",
    )
    batched = forms.BooleanField(
        label="Use Message Batches: half the price, but it can take up to a day", required=False
    )
    estimated = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, request: TeamRequest) -> None:
        data = request.POST.copy()
        data.setlist("calls", request.GET.getlist("calls"))
        super().__init__(data)
        self.fields["calls"].queryset = Call.objects.filter(team=request.team)  # type: ignore[attr-defined]
        self.fields["metrics"].queryset = Metric.objects.filter(team=request.team, archived=False)  # type: ignore[attr-defined]


@admin.register(Regrade)
class RegradeAdmin(RecordAdmin):
    list_display = ["__str__", "title", "progress", "spent", "started_by", "created_at"]
    list_select_related = ["started_by"]
    empty_text = "Filter Call History, or tick some calls there, and press Regrade."

    def progress(self, regrade: Regrade) -> str:
        return f"{regrade.done:,} of {regrade.planned:,}" + ", cancelled" * regrade.cancelled

    @admin.display(description="Judge's cost")
    def spent(self, regrade: Regrade) -> str | None:
        if regrade.judge_usd is None:
            return "Unknown" if regrade.judge_incomplete else None
        return dollars(regrade.judge_usd) + " or more" * regrade.judge_incomplete

    def routes(self) -> list[URLPattern]:
        return [
            self.route("start/", self.start, Role.AUTHOR, "GET POST"),
            self.route("<int:pk>/cancel/", self.cancel, Role.AUTHOR, "POST"),
        ]

    def start(self, request: TeamRequest) -> HttpResponse:
        form, found = RegradeForm(request), None
        if form.is_valid():
            data = form.cleaned_data
            try:
                found = regrades.plan(
                    request.team,
                    data["calls"] or SearchForm(request).calls(),
                    [m.current.spec for m in data["metrics"]],
                )
                # Nothing starts but the very choice whose estimate was shown.
                choice = str(sorted(metric.pk for metric in data["metrics"]))
                if "start" in request.POST and data["estimated"] == choice:
                    return redirect(url_of(regrades.start(request.team, found, request.user, batched=data["batched"])))
                form.data["batched"] = data["batched"] if data["estimated"] == choice else found.worth_batching  # type: ignore[index]
                form.data["estimated"] = choice  # type: ignore[index]
            except BadInput as error:
                form.add_error(None, str(error))
        crumbs = [("Call History", reverse("admin:evaluations_call_changelist"))]
        return page(
            request,
            "calls/regrade_start",
            "Regrade",
            crumbs,
            form=form,
            plan=found,
            spent=spent_today(request.team),
            spent_is_complete=is_today_complete(request.team),
        )

    def change_view(self, request: TeamRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        regrade = self.row(request, object_id)
        first = regrade.gradings.values_list("call__kind", flat=True).first()
        context = {
            "regrade": regrade,
            "tally": list(json.loads(regrade.tally).items()),
            "live": regrade.tasks.exists(),
            "kind": first,
        }
        return page(request, "calls/regrade", f"{regrade}: {regrade.title}", [self.crumb], **context)

    def cancel(self, request: TeamRequest, pk: int) -> HttpResponse:
        regrades.cancel(regrade := self.row(request, pk))
        return redirect(url_of(regrade))
