"""Runs: the list, the start form, and the page that shows progress and then the result."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils import timezone

from evaluations.calls import deleting
from evaluations.core.breakdown import tables_of
from evaluations.core.results import ALL_FIGURES, FIGURES
from evaluations.models import Agent, Run
from evaluations.pages.filters import as_id, team_filter
from evaluations.pages.shared import part
from evaluations.review.reviews import corrected
from evaluations.runs import figures as reports
from evaluations.runs import runs, trial_cards
from evaluations.runs.junit import junit_download
from evaluations.runs.pages import comparing
from evaluations.runs.pages.run_again import Again
from evaluations.runs.pages.run_forms import CapForm, RunSizeForm, StartRunForm
from scenarios_app.admin.base import TeamAdmin, page, url_of
from scenarios_app.models import Role
from scenarios_app.spec.base import BadInput
from scenarios_app.teams import TeamRequest

LONG_WAIT = timedelta(seconds=15)


@admin.register(Run)
class RunAdmin(TeamAdmin):
    list_display = ["run", "agent", "state", "pass_rate", "trials", "cost_per_success", "created_at"]
    list_filter = [team_filter("Agent", Agent, "agent_version__owner"), "status"]
    search_fields = ["title", "agent_version__owner__name"]
    actions = ["compare_these"]
    add_label = "Start a run"
    list_before_template = "voiceproof/runs/toolbar.html"
    empty_text = (
        "A run plays scenarios against an agent many times. Start one to see how often the agent gets it right."
    )

    def get_queryset(self, request: TeamRequest) -> QuerySet[Run]:
        return super().get_queryset(request).select_related("agent_version__owner").defer("agent_version__document")

    def has_delete_permission(self, request: TeamRequest, obj: Any = None) -> bool:
        return False

    @admin.display(ordering="pk")
    def run(self, run: Run) -> str:
        return f"{run.pk}. {run.title}"

    def agent(self, run: Run) -> str:
        return part("agent", agent=run.agent_version.owner)

    @admin.display(description="Status")
    def state(self, run: Run) -> str:
        return part("status", run=run)

    def pass_rate(self, run: Run) -> str:
        return part("rate", rate=run.counts.pass_rate)

    def trials(self, run: Run) -> str:
        return part("counts", run=run)

    def cost_per_success(self, run: Run) -> str:
        return part("cost", cost=run.cost, passed=run.passed)

    def routes(self) -> list[URLPattern]:
        steps = [self.cancel, self.resume, self.retry, self.judge]
        return [
            self.route("compare/", comparing.compare, Role.VIEWER),
            self.route("estimate/", self.estimate, Role.VIEWER),
            self.route("<int:pk>/junit/", self.junit, Role.VIEWER),
            self.route("<int:pk>/remove/", self.remove, Role.ADMIN, "POST"),
            *(self.route(f"<int:pk>/{step.__name__}/", step, Role.AUTHOR, "POST") for step in steps),
        ]

    @admin.action(description="Compare these", permissions=["view"])
    def compare_these(self, request: TeamRequest, rows: QuerySet[Run]) -> HttpResponse:
        ids = rows.order_by("pk").values_list("pk", flat=True)[: comparing.MOST_RUNS + 1]
        return redirect(f"{self.url('compare')}?runs={','.join(map(str, ids))}")

    def estimate(self, request: TeamRequest) -> HttpResponse:
        """For the forms of runs and of schedules. It is empty until they say what is to be played."""
        form = RunSizeForm(request.team, request.GET)
        return HttpResponse(part("estimate", form=form, estimate=form.estimate() if form.is_valid() else None))

    def junit(self, request: TeamRequest, pk: int) -> HttpResponse:
        return junit_download(self.row(request, pk))

    def remove(self, request: TeamRequest, pk: int) -> HttpResponse:
        response = self._act(request, pk, deleting.delete_run)
        return response if Run.objects.filter(pk=pk).exists() else redirect(self.url("changelist"))

    def add_view(self, request: TeamRequest, *_: Any, **__: Any) -> HttpResponse:
        self.require(request, Role.AUTHOR)
        chosen = {**request.GET.dict(), "scenarios": request.GET.getlist("scenarios")}
        chosen |= {"stages": request.GET.getlist("stages") or ["crawl"], "conditions": ["clean"]}
        again = Again(self.row(request, request.GET["again"])) if "again" in request.GET else None
        form = StartRunForm(request.team, request.POST or None, initial=again.initial() if again else chosen)
        if form.is_valid():
            try:
                versions, options = form.versions(), form.options(request.user, again.run.scorecard if again else None)
                options = again.with_title(options, versions) if again else options
                run = runs.start_run(form.cleaned_data["agent"].current, versions, options)
                return redirect(url_of(run))
            except BadInput as error:
                where = f"The scenario “{error.source}” cannot be run. " if error.source else ""
                form.add_error(None, where + error.problems[0].message)
        return page(
            request,
            "runs/start",
            "Start a run",
            [self.crumb],
            form=form,
            again=again,
        )

    def change_view(self, request: TeamRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        run = self.row(request, object_id)
        if "tried" in request.GET and run.planned == 1 and (call := reports.results_of(run).first()):
            polled = "HX-Request" in request.headers
            return HttpResponse(headers={"HX-Redirect": url_of(call)}) if polled else redirect(url_of(call))
        summary = reports.summary_of(run)
        return page(
            request,
            "runs/result" if "HX-Request" in request.headers else "runs/run",
            f"{run}: {run.title}",
            [self.crumb],
            run=run,
            summary=summary,
            warnings=reports.warnings_of(run),
            corrected=corrected(request.team, summary.passed, summary.failed, run=run),
            scoring=reports.scoring_of(run).exists(),
            unjudged=trial_cards.unjudged_in(run).count(),
            scenarios=reports.scenario_rows(run, summary),
            timings=[
                (label, name, summary.timing[name]) for name, label in (ALL_FIGURES if run.stages else FIGURES).items()
            ],
            breakdown=tables_of(summary.breakdown),
            unattended=run.status == Run.Status.QUEUED and timezone.now() - run.created_at > LONG_WAIT,
        )

    def cancel(self, request: TeamRequest, pk: int) -> HttpResponse:
        return self._act(request, pk, runs.cancel)

    def retry(self, request: TeamRequest, pk: int) -> HttpResponse:
        return self._reopen(request, pk, runs.retry_inconclusive)

    def judge(self, request: TeamRequest, pk: int) -> HttpResponse:
        return self._reopen(request, pk, runs.judge_again)

    def resume(self, request: TeamRequest, pk: int) -> HttpResponse:
        return self._reopen(request, pk, runs.resume)

    def _reopen(
        self, request: TeamRequest, pk: int, action: Callable[[Run, runs.NewCap, int | None], None]
    ) -> HttpResponse:
        def as_asked(run: Run) -> None:
            if not (form := CapForm(request.POST)).is_valid():
                raise BadInput("The spending cap must be an amount above zero, like 2.50, or empty.")
            cap_usd = form.cleaned_data["cap_usd"] if "cap_usd" in request.POST else ...
            action(run, cap_usd, as_id(request.GET["shown"]) if "shown" in request.GET else None)

        return self._act(request, pk, as_asked)

    def _act(self, request: TeamRequest, pk: int, action: Callable[[Run], None]) -> HttpResponse:
        run = self.row(request, pk)
        try:
            action(run)
        except BadInput as error:
            messages.error(request, str(error))
        return redirect(url_of(run))
