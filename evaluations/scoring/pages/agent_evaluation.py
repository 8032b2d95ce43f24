"""An agent's Evaluation tab."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from evaluations.checks.catalogue import label_of
from evaluations.grading.scorecard import GROUPS
from evaluations.models import Agent, Metric, ScorecardEntry
from evaluations.pages.shared import agent_page
from evaluations.scoring import scorecards
from evaluations.scoring.judging import spent_today
from evaluations.scoring.reservations import is_today_complete
from scenarios_app.admin.stale_forms import MergingForm, one_save_at_a_time
from scenarios_app.models import Role
from scenarios_app.spec.base import BadInput
from scenarios_app.teams import TeamRequest

SETTINGS = ("evaluation_enabled", "agent_minimum", "caller_minimum", "language")

SCORINGS = {"binary": "pass or fail", "scale": "1 to 5", "category": "a category", "value": "a value"}


class EvaluationForm(MergingForm, forms.Form):
    """It has three fields for each metric of the library in each group. The page shows those that are picked."""

    evaluation_enabled = forms.BooleanField(
        label="Enable", required=False, widget=forms.CheckboxInput({"role": "switch"})
    )
    agent_minimum = forms.FloatField(label="The agent's minimum passing score", min_value=1, max_value=5)
    caller_minimum = forms.FloatField(label="The caller's minimum passing score", min_value=1, max_value=5)
    language = forms.RegexField(
        r"^[A-Za-z-]{2,10}$",
        label="Language of the calls",
        help_text="Like en or es. It tells the checks how numbers are said.",
    )

    def __init__(self, agent: Agent, data: Any) -> None:
        super().__init__(data, initial={name: getattr(agent, name) for name in SETTINGS})
        self.agent = agent
        entries = {(entry.group, entry.metric_id): entry for entry in agent.entries.all()}
        library = Metric.objects.filter(team=agent.team_id).select_related("current")
        self.metrics = [m for m in library if not m.archived or any((group, m.pk) in entries for group in GROUPS)]
        for group in GROUPS:
            for metric in self.metrics:
                entry = entries.get((group, metric.pk))
                prefix = f"{group}-{metric.pk}"
                place = f"{metric.name}, in the {group} group"
                must_pass = entry.must_pass if entry else scorecards.must_pass_at_first(metric)
                weight = forms.NumberInput({"aria-label": f"Weight of {metric.name}"})
                vital = forms.CheckboxInput({"aria-label": f"{metric.name} must pass"})
                self.fields |= {
                    f"{prefix}-picked": forms.BooleanField(label=place, required=False, initial=bool(entry)),
                    f"{prefix}-weight": forms.FloatField(
                        label=f"Weight of {place}",
                        required=False,
                        min_value=0.01,
                        max_value=1000,
                        initial=f"{entry.weight:g}" if entry else 1,
                        widget=weight,
                    ),
                    f"{prefix}-vital": forms.BooleanField(required=False, initial=must_pass, widget=vital),
                }

    def switches(self) -> dict[str, list[str]]:
        prefixes = [f"{group}-{metric.pk}" for group in GROUPS for metric in self.metrics]
        return {f"{prefix}-picked": [f"{prefix}-weight", f"{prefix}-vital"] for prefix in prefixes}

    def groups(self) -> list[dict[str, Any]]:
        return [
            {"name": group, "minimum": self[f"{group}_minimum"], "rows": [self._row(group, m) for m in self.metrics]}
            for group in GROUPS
        ]

    def _row(self, group: str, metric: Any) -> dict[str, Any]:
        spec, kind = metric.current.spec, label_of(metric.kind)
        is_scale = getattr(spec, "scoring", "") == "scale"
        if metric.kind == "judge":
            kind += f", {SCORINGS[spec.scoring]}"
        fields = {name: self[f"{group}-{metric.pk}-{name}"] for name in ("picked", "weight", "vital")}
        return {"metric": metric, "kind": kind, "is_scale": is_scale, **fields}

    def entries(self) -> list[ScorecardEntry]:
        data = self.cleaned_data
        agent = self.agent
        return [
            ScorecardEntry(
                team=agent.team,
                agent=agent,
                group=group,
                metric=metric,
                weight=data[f"{prefix}-weight"] or 1,
                must_pass=data[f"{prefix}-vital"],
            )
            for group in GROUPS
            for metric in self.metrics
            if data[f"{(prefix := f'{group}-{metric.pk}')}-picked"]
        ]


def evaluation(request: TeamRequest, pk: int) -> HttpResponse:
    with one_save_at_a_time(request, Agent, pk):
        return _evaluation(request, get_object_or_404(Agent, team=request.team, pk=pk))


def _evaluation(request: TeamRequest, agent: Agent) -> HttpResponse:
    if request.method == "POST" and request.role < Role.AUTHOR:
        raise PermissionDenied
    form = EvaluationForm(agent, request.POST or None)
    if form.is_valid():
        settings = {name: form.cleaned_data[name] for name in SETTINGS}
        entries = form.entries()
        creating = request.POST.get("create")
        if creating in GROUPS and not entries:  # on the way to its first metric
            settings["evaluation_enabled"] = False
        try:
            scorecards.save_evaluation(agent, settings, entries)
        except BadInput as error:
            form.add_error(None, str(error))
        else:
            if creating in GROUPS:
                return redirect(f"{reverse('admin:evaluations_metric_add')}?agent={agent.pk}&group={creating}")
            messages.success(
                request,
                "Saved. New calls are graded." if settings["evaluation_enabled"] else "Saved. Evaluation is off.",
            )
            return redirect(request.path)
    return agent_page(
        request,
        "evaluation",
        agent,
        form=form,
        groups=form.groups(),
        spent=spent_today(request.team),
        spent_is_complete=is_today_complete(request.team),
    )
