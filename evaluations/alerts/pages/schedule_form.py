from typing import Any

from django import forms

from evaluations.core import timetable
from evaluations.models import Agent, Run, Schedule
from evaluations.runs.pages.run_forms import PlayingForm, SuiteField, baselines_of, suites_with_drafts
from scenarios_app.admin.stale_forms import MergingForm
from scenarios_app.models import Suite, Team
from scenarios_app.models.teams import time_zones
from scenarios_app.spec.base import BadInput


class WhenForm(forms.Form):
    when = forms.CharField(max_length=200, help_text=timetable.HELP)
    time_zone = forms.ChoiceField(choices=time_zones)

    def clean_when(self) -> str:
        try:
            self.cron = timetable.cron_of(self.cleaned_data["when"])
        except BadInput as error:
            raise forms.ValidationError(str(error)) from None
        return self.cleaned_data["when"]


class RunChoice(forms.ModelChoiceField):
    def label_from_instance(self, run: Any) -> str:
        return f"Pinned: run {run.pk}, {run.title}, {run.agent_version.owner}"


class ScheduleForm(WhenForm, PlayingForm, MergingForm):
    name = forms.CharField(max_length=200)
    suite = SuiteField(Suite.objects.none(), empty_label="Choose a suite")
    pinned = RunChoice(
        Run.objects.none(),
        label="Baseline",
        required=False,
        empty_label="Rolling: its last five healthy runs",
        help_text="A rolling baseline follows slow change. A pinned one catches that too.",
    )
    active = forms.BooleanField(label="Run on this schedule", required=False)
    STORED = (
        "name",
        "agent",
        "suite",
        "when",
        "time_zone",
        "repeats",
        "stages",
        "conditions",
        "concurrency",
        "cap_usd",
        "scored",
        "stop_early",
        "pinned",
    )

    def __init__(self, team: Team, schedule: Schedule, data: Any, chosen: dict[str, Any]) -> None:
        initial = {"when": "weekdays at 02:00", "time_zone": team.zone.key, "repeats": 20}
        initial |= {"scored": True, "active": True, **chosen}
        if schedule.pk:
            initial = {name: getattr(schedule, name) for name in self.STORED} | {"active": bool(schedule.next_at)}
            initial["cap_usd"] = schedule.cap_usd and f"{schedule.cap_usd.normalize():f}"
        initial |= {"stages": initial.get("stages") or ["crawl"], "conditions": initial.get("conditions") or ["clean"]}
        super().__init__(team, data, initial=initial)
        self.schedule = schedule
        querysets = {
            "suite": suites_with_drafts().filter(team=team),
            "pinned": baselines_of(team, schedule.pinned_id),
            "agent": self.fields["agent"].queryset | Agent.objects.filter(pk=schedule.agent_id if schedule.pk else 0),  # type: ignore[attr-defined]
        }
        for name, rows in querysets.items():
            self.fields[name].queryset = rows  # type: ignore[attr-defined]
        repeats = self.fields["repeats"]
        repeats.required = True
        repeats.help_text = "With 20, one scenario's fall from 95% to 30% is caught over four times in five."
        stop_early = self.fields["stop_early"]
        stop_early.label = "Stop early, once a regression is settled"
        stop_early.help_text = "A run with no regression plays every trial, in small batches, and so takes longer."

    def filled(self) -> Schedule:
        for name in self.STORED:
            setattr(self.schedule, name, self.cleaned_data[name])
        self.schedule.cron = self.cron
        return self.schedule
