"""Grading a selection of stored calls again."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse

from evaluations.calls.pages.call_search import SearchForm
from evaluations.models import Call, Grading, Metric, Regrade
from evaluations.pages import shown_calls
from evaluations.pages.filters import as_id
from evaluations.scoring import current_results, regrades
from evaluations.scoring.judging import spent_today
from evaluations.scoring.regrade_findings import metric_rows
from evaluations.scoring.reservations import is_today_complete
from scenarios_app.admin.base import RecordAdmin, page, url_of
from scenarios_app.models import Role
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import dollars
from scenarios_app.teams import TeamRequest

STOPPED_LISTED = 10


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


def _terms(plan: regrades.RegradePlan) -> list[str]:
    return [f"aside: {plan.aside}", *sorted(plan.digests)]


@admin.register(Regrade)
class RegradeAdmin(RecordAdmin):
    list_display = ["__str__", "title", "progress", "spent", "started_by", "created_at"]
    list_select_related = ["started_by"]
    empty_text = "Filter Call History, or tick some calls there, and press Regrade."

    def progress(self, regrade: Regrade) -> str:
        done = f"{regrade.done:,} of {regrade.planned:,}"
        if regrade.cancelled:
            return f"{done}, cancelled"
        return f"{done}, stopped" if regrade.message and regrade.stopped_tasks.exists() else done

    @admin.display(description="Judge's cost")
    def spent(self, regrade: Regrade) -> str | None:
        if regrade.judge_usd is None:
            return "Unknown" if regrade.judge_incomplete else None
        known = dollars(regrade.judge_usd)
        return f"{known} or more" if regrade.judge_incomplete else known

    def routes(self) -> list[URLPattern]:
        return [
            self.route("start/", self.start, Role.AUTHOR, "GET POST"),
            self.route("<int:pk>/cancel/", self.cancel, Role.AUTHOR, "POST"),
            self.route("<int:pk>/resume/", self.resume, Role.AUTHOR, "POST"),
            self.route("make-current/", self.make_current, Role.AUTHOR, "POST"),
        ]

    def start(self, request: TeamRequest) -> HttpResponse:
        form = RegradeForm(request)
        found = None
        if form.is_valid():
            data = form.cleaned_data
            metrics = [each.current.spec for each in data["metrics"]]
            shown = shown_calls.unpack(data["estimated"])
            try:
                if shown and "start" in request.POST:
                    found = regrades.plan(request.team, shown.call_ids, metrics)
                    if set(_terms(found)) <= set(shown.terms):
                        regrade = regrades.start(request.team, found, request.user, batched=data["batched"])
                        return redirect(url_of(regrade))
                    form.add_error(None, "The metrics have changed since the estimate. Check it, then start again.")
                found = regrades.plan(request.team, data["calls"] or SearchForm(request).calls(), metrics)
                is_same = shown and shown.terms == _terms(found)
                form.data["batched"] = data["batched"] if is_same else found.worth_batching  # type: ignore[index]
                form.data["estimated"] = shown_calls.pack(found.call_ids, _terms(found))  # type: ignore[index]
            except BadInput as error:
                form.add_error(None, str(error))
        crumbs = [("Call History", reverse("admin:evaluations_call_changelist"))]
        return page(
            request,
            "scoring/regrade_start",
            "Regrade",
            crumbs,
            form=form,
            plan=found,
            spent=spent_today(request.team),
            spent_is_complete=is_today_complete(request.team),
        )

    def change_view(self, request: TeamRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        regrade = self.row(request, object_id)
        context = {
            "regrade": regrade,
            "rows": metric_rows(regrade),
            "live": regrade.is_running,
            "stopped": regrade.stopped_tasks.count(),
            "stopped_calls": Call.objects.filter(pk__in=regrade.stopped_tasks.values("call"))[:STOPPED_LISTED],
            "left_out": 0 if regrade.tasks.exists() or regrade.cancelled else regrade.planned - regrade.done,
            "not_current": 0 if regrade.aside else regrade.gradings.filter(current=False).count(),
        }
        return page(request, "scoring/regrade", f"{regrade}: {regrade.title}", [self.crumb], **context)

    def cancel(self, request: TeamRequest, pk: int) -> HttpResponse:
        regrades.cancel(regrade := self.row(request, pk))
        return redirect(url_of(regrade))

    def resume(self, request: TeamRequest, pk: int) -> HttpResponse:
        regrades.resume(regrade := self.row(request, pk))
        return redirect(url_of(regrade))

    def make_current(self, request: TeamRequest) -> HttpResponse:
        grading = Grading.objects.filter(team=request.team, pk=as_id(request.POST.get("grading") or "0")).first()
        if not grading:
            messages.error(request, "That call is not there any more.")
            return redirect("admin:evaluations_call_changelist")
        request.audit_note = f"Grading {grading.pk} of call {grading.call_id}"
        try:
            current_results.go_back_to(grading, seen=as_id(request.POST.get("current") or "0") or None)
            messages.success(request, "That grading is the current one again.")
        except BadInput as error:
            messages.error(request, str(error))
        return redirect(url_of(grading.call))
