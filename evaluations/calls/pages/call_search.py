"""The filters of Call History. They live in the address, so that a list can be shared, exported or regraded."""

from datetime import date
from typing import Any

from django import forms
from django.db.models import QuerySet

from evaluations.calls.history import ORDERS, RESULTS, REVIEWS, VERDICTS, Search
from evaluations.core.breakdown import persona_label
from evaluations.facts.disposition import DISPOSITIONS, UNKNOWN
from evaluations.models import Agent, Call, FindingCalls, Metric, Topic
from evaluations.storage.labels import label_text
from scenarios_app.teams import TeamRequest


def _id() -> forms.IntegerField:
    return forms.IntegerField(required=False, min_value=1, max_value=2**62, widget=forms.HiddenInput)


def _day(label: str) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


class SearchForm(forms.Form):
    q = forms.CharField(
        label="Words said, or a call's id",
        required=False,
        max_length=300,
        widget=forms.SearchInput({"placeholder": 'refund, "speak to someone", or an id'}),
    )
    agent = forms.TypedChoiceField(required=False, coerce=int, empty_value=None)
    result = forms.ChoiceField(
        required=False, choices=[("", "Any"), *((name, label) for name, (label, _) in RESULTS.items())]
    )
    review = forms.ChoiceField(
        required=False, choices=[("", "Any"), *((name, label) for name, (label, _) in REVIEWS.items())]
    )
    verdicts = forms.ChoiceField(required=False, choices=[(name, name) for name in VERDICTS], widget=forms.HiddenInput)
    metric = forms.CharField(
        label="Failed metric", required=False, max_length=300, widget=forms.TextInput({"list": "metrics"})
    )
    end_reason = forms.CharField(required=False, max_length=200, widget=forms.TextInput({"list": "end-reasons"}))
    disposition = forms.ChoiceField(
        required=False, choices=[(name, name) for name in (*DISPOSITIONS, UNKNOWN)], widget=forms.HiddenInput
    )
    tool, failed_tool = (forms.CharField(required=False, max_length=300, widget=forms.HiddenInput) for _ in range(2))
    metadata = forms.RegexField(
        "=",
        required=False,
        error_messages={"invalid": "Write it as name=value."},
        widget=forms.TextInput({"placeholder": "name=value"}),
    )
    since, until = _day("From"), _day("To")
    kind = forms.ChoiceField(required=False, choices=Call.Kind, widget=forms.HiddenInput)
    order = forms.ChoiceField(required=False, choices=[(name, name) for name in ORDERS], widget=forms.HiddenInput)
    reason = forms.CharField(required=False, max_length=300, widget=forms.HiddenInput)
    stage, condition, disfluency = (forms.SlugField(required=False, widget=forms.HiddenInput) for _ in range(3))
    finding = forms.SlugField(required=False, widget=forms.HiddenInput)
    persona = forms.CharField(required=False, max_length=100, widget=forms.HiddenInput)
    run, item, regrade, scenario, topic = (_id() for _ in range(5))
    variation = forms.IntegerField(required=False, min_value=0, max_value=10**6, widget=forms.HiddenInput)
    counted = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def __init__(self, request: TeamRequest) -> None:
        self.team, data = request.team, request.GET.copy()
        if not data.get("kind"):
            has_production = (
                not data.get("run") and Call.objects.filter(team=self.team, kind=Call.Kind.PRODUCTION).exists()
            )
            data["kind"] = (
                Call.Kind.PRODUCTION
                if has_production or not Call.objects.filter(team=self.team).exists()
                else Call.Kind.TEST
            )
        super().__init__(data)
        self.fields["agent"].choices = [("", "Any"), *Agent.objects.filter(team=self.team).values_list("pk", "name")]  # type: ignore[attr-defined]

    def clean(self) -> Any:
        for name in ("since", "until"):
            if (day := self.cleaned_data.get(name)) and not date(1970, 1, 2) < day < date(9000, 1, 1):
                self.add_error(name, "Check the year.")
        if text := self.cleaned_data.get("metadata"):
            self.cleaned_data["metadata"] = label_text(*text.split("=", 1))
        return self.cleaned_data

    def calls(self) -> QuerySet[Call]:
        """None at all when a filter cannot be read: a regrade must not widen to every call."""
        return Search(**self.cleaned_data).calls(self.team) if self.is_valid() else Call.objects.none()

    def page(self, start: int, stop: int) -> list[Call]:
        return Search(**self.cleaned_data).listing(self.team).page(start, stop) if self.is_valid() else []

    def persona_label(self) -> str:
        return persona_label(self.data.get("persona", ""))

    def finding_shown(self) -> FindingCalls | None:
        return FindingCalls.objects.filter(team=self.team, key=self.cleaned_data.get("finding", "")).first()

    def topic_shown(self) -> Topic | None:
        return Topic.objects.filter(team=self.team, pk=self.cleaned_data["topic"]).first()

    def metric_names(self) -> QuerySet[Any]:
        return Metric.objects.filter(team=self.team).values_list("name", flat=True)

    def end_reasons(self) -> list[str]:
        recent = (
            Search(kind=self.data["kind"]).calls(self.team).values_list("end_reason", flat=True)[:300]
            if self.is_valid()
            else []
        )
        return sorted(set(filter(None, recent)))
