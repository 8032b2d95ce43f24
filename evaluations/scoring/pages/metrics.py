"""The metric library."""

import inspect
from typing import Any

from django.contrib import admin, messages
from django.db.models import Count, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, reverse
from django.utils.http import urlencode

from evaluations.checks.catalogue import label_of, metric_classes
from evaluations.checks.unread import UnreadCheck
from evaluations.grading.scorecard import GROUPS
from evaluations.models import Agent, Metric
from evaluations.pages.filters import as_id
from evaluations.pages.shared import part
from evaluations.review.pages import calibrating
from evaluations.scoring import renaming, scorecards
from evaluations.scoring.pages import metric_trying
from evaluations.scoring.pages.metric_form import MetricForm
from scenarios_app.admin.base import page, url_of
from scenarios_app.admin.documents import Archived, DocumentAdmin
from scenarios_app.models import Role
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.readback import Sections
from scenarios_app.teams import TeamRequest


@admin.register(Metric)
class MetricAdmin(DocumentAdmin):
    list_display = ["name", "kind_label", "about", "used_by", "updated_at"]
    list_filter = [Archived]
    list_before_template = "voiceproof/scoring/toolbar.html"
    search_fields = ["name", "description"]
    empty_text = "A metric is a check of the facts, or a question for the judge. Any of your agents can use it."

    def get_queryset(self, request: TeamRequest) -> QuerySet[Metric]:
        return super().get_queryset(request).annotate(agents=Count("entries__agent", distinct=True)).order_by("name")

    @admin.display(description="Kind", ordering="kind")
    def kind_label(self, row: Metric) -> str:
        return label_of(row.kind)

    @admin.display(description="Description")
    def about(self, row: Metric) -> str:
        return part("sentence", text=row.description)

    @admin.display(description="Agents using it", ordering="agents")
    def used_by(self, row: Any) -> int:
        return row.agents

    def describe(self, spec: Any) -> Sections:
        if isinstance(spec, UnreadCheck):
            return [("Settings", [f"Name: {spec.name}", spec.read_back()])]
        form = MetricForm(spec.kind, type(spec), None, spec, None)
        return [
            (
                "Settings",
                [
                    f"{field.label}: {field.value()}"
                    for field in form.visible_fields()
                    if field.value() not in ("", None)
                ],
            )
        ]

    def store(self, request: TeamRequest, document: Metric, spec: Any, base: int | None, note: str = "") -> None:
        renaming.publish_metric(document, spec, request.user, note=note, base=base)

    def routes(self) -> list[URLPattern]:
        return [
            self.route("try/<slug:kind>/", metric_trying.try_metric, Role.AUTHOR, "GET POST"),
            self.route("starters/", self.add_starters, Role.AUTHOR, "POST"),
            self.route("<int:pk>/calibration/", calibrating.calibration, Role.VIEWER),
            self.route("<int:pk>/sample/", calibrating.draw_sample, Role.AUTHOR, "POST"),
            self.route("<int:pk>/labels/", calibrating.import_labels, Role.AUTHOR, "POST"),
            self.route("<int:pk>/label/", calibrating.label, Role.AUTHOR, "GET POST"),
            self.route("<int:pk>/workbench/", calibrating.workbench, Role.AUTHOR, "GET POST"),
            self.route("<int:pk>/judges/", calibrating.compare_judges, Role.AUTHOR, "POST"),
            self.route("<int:pk>/publish/", calibrating.publish_experiment, Role.AUTHOR, "POST"),
            *super().routes(),
        ]

    def add_starters(self, request: TeamRequest) -> HttpResponse:
        scorecards.install_starter_metrics(request.team)
        messages.success(request, "The starter metrics are in the library. Pick them on an agent's Evaluation tab.")
        if "agent" in request.GET:
            return redirect(reverse("admin:evaluations_agent_evaluation", args=[as_id(request.GET["agent"])]))
        return redirect(self.url("changelist"))

    def add_view(self, request: TeamRequest, *_: Any, **__: Any) -> HttpResponse:
        self.require(request, Role.AUTHOR)
        if (kind := request.GET.get("kind", "")) not in metric_classes():
            kinds = [(name, model.label, inspect.getdoc(model)) for name, model in metric_classes().items()]
            return page(request, "scoring/kinds", "New metric", [self.crumb], kinds=kinds)
        return self._editor(request, Metric(team=request.team), kind)

    def change_view(self, request: TeamRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        self.require(request, Role.AUTHOR if request.method == "POST" else Role.VIEWER)
        metric = self.row(request, object_id)
        if metric.current and isinstance(check := metric.current.spec, UnreadCheck):
            return page(request, "scoring/unavailable", metric.name, [self.crumb], document=metric, check=check)
        return self._editor(request, metric, metric.kind)

    def _editor(self, request: TeamRequest, metric: Metric, kind: str) -> HttpResponse:
        current, group = metric.current, request.GET.get("group")
        model = metric_classes()[kind]
        agent = (
            get_object_or_404(Agent, team=request.team, pk=as_id(request.GET.get("agent", "")))
            if group in GROUPS
            else None
        )
        tried = metric_trying.before_reload(request, metric, kind)
        form = MetricForm(
            kind,
            model,
            metric_trying.typed_for(tried) if tried else request.POST.copy() or None,
            current.spec if current else None,
            current.number if current else None,
        )
        if group and kind == "judge" and not current:
            form.initial["speaker"] = group
        if not tried and self.saved_from(request, metric, form):
            if not agent:
                return redirect(url_of(metric))
            try:
                scorecards.add_metric(agent, str(group), metric)
            except BadInput as error:
                messages.error(request, str(error))
            return redirect(reverse("admin:evaluations_agent_evaluation", args=[agent.pk]))
        tried_for: dict[str, Any] = {
            "metric": metric.pk or 0,
            **({"agent": agent.pk, "group": str(group)} if agent else {}),
        }
        context = {
            "form": form,
            "document": metric if metric.pk else None,
            "label": model.label,
            "about": inspect.getdoc(model),
            "users": Agent.objects.filter(entries__metric=metric).distinct() if metric.pk else [],
            "tried": tried,
            "try_url": f"{self.url('try_metric', kind)}?{urlencode(tried_for)}",
        }
        return page(request, "scoring/editor", metric.name or "New metric", [self.crumb], **context)
