"""A dashboard's filters, which live in its address."""

from datetime import date, timedelta
from typing import Any

from django import forms
from django.utils import timezone

from evaluations.dashboards.trends import LONGEST_DAYS, USUAL_DAYS, Period
from evaluations.models import Agent, Call, DayTally
from scenarios_app.teams import TeamRequest


class PeriodForm(forms.Form):
    kind = forms.ChoiceField(required=False, choices=Call.Kind, widget=forms.HiddenInput)
    agent = forms.TypedChoiceField(required=False, coerce=int, empty_value=None)
    days = forms.TypedChoiceField(
        label="Period",
        required=False,
        coerce=int,
        empty_value=None,
        choices=[*((days, f"Last {days} days") for days in (7, USUAL_DAYS, 90, 365)), ("", "These dates")],
    )
    verdicts = forms.ChoiceField(required=False, choices=[("graded", "As graded"), ("reviewed", "As reviewed")])
    since = forms.DateField(label="From", required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label="To", required=False, widget=forms.DateInput({"type": "date"}))
    by = forms.CharField(required=False, max_length=300)

    def __init__(self, request: TeamRequest) -> None:
        data = request.GET.copy()
        if not (data.get("since") or data.get("until") or data.get("days")):
            data["days"] = str(USUAL_DAYS)
        super().__init__(data)
        self.team = request.team
        self.names = dict(Agent.objects.filter(team=request.team).values_list("pk", "name"))
        self.fields["agent"].choices = [("", "All agents"), *self.names.items()]  # type: ignore[attr-defined]

    def clean(self) -> Any:
        for name in ("since", "until"):
            if (day := self.cleaned_data.get(name)) and not date(1971, 1, 1) < day < date(9000, 1, 1):
                self.add_error(name, "Check the year.")
        since, until = self._dates()
        if not 0 <= (until - since).days < LONGEST_DAYS:
            self.add_error("since", f"The period must run forwards, and for at most {LONGEST_DAYS} days.")
            self.cleaned_data["until"] = None
        return self.cleaned_data

    def _dates(self) -> tuple[date, date]:
        days, since, until = (self.cleaned_data.get(name) for name in ("days", "since", "until"))
        until = timezone.localdate() if days or not until else until
        return until - timedelta(days=(days or USUAL_DAYS) - 1) if days or not since else since, until

    def period(self) -> Period:
        """A filter that cannot be read is left out, and the form says why."""
        self.is_valid()
        agent = self.cleaned_data.get("agent")
        tallies = DayTally.objects.filter(team=self.team, **({"agent": agent} if agent else {}))
        kind = self.cleaned_data.get("kind") or next(
            (kind for kind in (Call.Kind.TEST, Call.Kind.PRODUCTION) if tallies.filter(kind=kind).exists()),
            Call.Kind.TEST,
        )
        return Period(str(kind), *self._dates(), agent, self.cleaned_data.get("verdicts") or "graded")
