"""Starting and resuming a run."""

import json
from decimal import Decimal
from typing import Any

from django import forms
from django.db.models import Count, Q, QuerySet

from evaluations.audio import extra
from evaluations.connectors.catalogue import CONNECTORS
from evaluations.core.stages import CONDITIONS, STAGES, STAGES_EXPLAINED
from evaluations.models import Agent, Run, ScorecardVersion
from evaluations.runs.early_stop import StopWhen
from evaluations.runs.estimates import Estimate, estimate
from evaluations.runs.request import MAX_CONCURRENCY
from evaluations.runs.runs import RunOptions, repeats_in, versions_in
from evaluations.scoring import scorecards
from scenarios_app.models import Scenario, ScenarioVersion, Suite, Team
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.scenario import MAX_REPEATS
from scenarios_app.spec.wording import count

BASELINES_OFFERED = 100


class CapForm(forms.Form):
    cap_usd = forms.DecimalField(
        label="Spending cap in US dollars",
        required=False,
        min_value=Decimal("0.000001"),
        max_value=10**7,
        decimal_places=6,
        help_text="Empty means no cap. The run stops short of it, unless a trial costs more than any before it.",
    )


class PlayingForm(CapForm):
    """What a single run and a schedule both ask."""

    agent = forms.ModelChoiceField(
        Agent.objects.none(),
        empty_label="Choose an agent",
        widget=forms.Select({"@change": "agent = $el.value", "x-init": "agent = $el.value"}),
    )
    stages = forms.MultipleChoiceField(
        choices=[(name, f"{label}: {STAGES_EXPLAINED[name]}") for name, label in STAGES.items()],
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    conditions = forms.MultipleChoiceField(
        label="Line conditions",
        choices=CONDITIONS.items(),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Each scenario is repeated at every stage, on every line, that you tick.",
    )
    repeats = forms.IntegerField(
        label="Repeats of each scenario",
        required=False,
        min_value=1,
        max_value=MAX_REPEATS,
        help_text="Empty means each scenario's own number. After 20 passes of 20, the true rate may still be 84%.",
    )
    concurrency = forms.IntegerField(
        label="Most trials at once",
        required=False,
        min_value=1,
        max_value=MAX_CONCURRENCY,
        help_text="Empty means what suits the agent: 2 to 4 on a platform or a trunk, and 100 for most others.",
    )
    scored = forms.BooleanField(
        label="Also score each trial with the agent's scorecard",
        required=False,
        help_text="The metrics on its Evaluation tab. Must-pass ones count in the verdict, and rubrics cost money.",
    )
    stop_early = forms.BooleanField(
        label="Stop early, once the answer is known",
        required=False,
        help_text="Trials are played in small batches, so a run that goes to its end takes longer.",
    )

    def __init__(self, team: Team, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["agent"].queryset = Agent.objects.filter(team=team, archived=False).exclude(connector="")  # type: ignore[attr-defined]
        self.missing_extra = None if extra.is_installed() else extra.MISSING

    def clean(self) -> Any:
        agent = self.cleaned_data.get("agent")
        for name in ("stages", "conditions"):
            if not (agent and agent.current.spec.has_voice):
                self.cleaned_data[name] = []
            elif not self.cleaned_data.get(name):
                self.add_error(name, "Tick at least one.")
        return self.cleaned_data

    def voice_agents(self) -> list[int]:
        agents = self.fields["agent"].queryset.values_list("pk", "connector")  # type: ignore[attr-defined]
        voiced = {name for name, connector in CONNECTORS.items() if connector.has_voice}
        return [pk for pk, connector in agents if connector in voiced]


def suites_with_drafts() -> QuerySet[Suite]:
    drafts = Count("scenarios", filter=Q(scenarios__is_draft=True, scenarios__archived=False))
    return Suite.objects.annotate(drafts=drafts).order_by("name")


class SuiteField(forms.ModelChoiceField):
    """Chooses among `suites_with_drafts`."""

    def label_from_instance(self, suite: Any) -> str:
        return f"{suite} (leaves out {count(suite.drafts, 'draft')})" if suite.drafts else str(suite)


class BaselineField(forms.ModelChoiceField):
    """Chooses among `baselines_of`."""

    def label_from_instance(self, run: Any) -> str:
        return f"Run {run.pk}, {run.title}, {run.agent_version.owner}"


def baselines_of(team: Team, chosen: int | None = None) -> QuerySet[Run]:
    """The latest runs that were played to their end, and the `chosen` one however old it is."""
    whole = Run.objects.filter(team=team, is_try=False, status=Run.Status.FINISHED, saved=0)
    offered = [*whole.values_list("pk", flat=True)[:BASELINES_OFFERED], chosen]
    return whole.filter(pk__in=offered).select_related("agent_version__owner").defer("agent_version__document")


class RunSizeForm(PlayingForm):
    """What is to be played, which is enough for an estimate."""

    suite = SuiteField(Suite.objects.none(), required=False, empty_label="No suite")
    scenarios = forms.ModelMultipleChoiceField(
        Scenario.objects.none(),
        label="Scenarios, alone or beside the suite",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, team: Team, *args: Any, **options: Any) -> None:
        super().__init__(team, *args, **options)
        for name, rows in {
            "suite": suites_with_drafts(),
            "scenarios": Scenario.objects.filter(archived=False, is_draft=False),
        }.items():
            self.fields[name].queryset = rows.filter(team=team)  # type: ignore[attr-defined]

    def clean(self) -> Any:
        if not (self.cleaned_data.get("suite") or self.cleaned_data.get("scenarios")):
            self.add_error("suite", "Choose a suite, or tick at least one scenario.")
        return super().clean()

    def versions(self) -> list[ScenarioVersion]:
        suite, ticked = self.cleaned_data["suite"], self.cleaned_data["scenarios"]
        alone = ScenarioVersion.objects.filter(pk__in=[scenario.current_id for scenario in ticked]).order_by(
            "owner__name"
        )
        return list(dict.fromkeys([*(versions_in(suite) if suite else ()), *alone]))

    def _settings(self) -> int:
        return len(self.cleaned_data["stages"]) * len(self.cleaned_data["conditions"]) or 1

    def choices_made(self) -> str:
        """What an estimate is of."""
        data = self.cleaned_data
        ticked = sorted(scenario.pk for scenario in data["scenarios"])
        return json.dumps([data["suite"] and data["suite"].pk, ticked, data["repeats"], self._settings()])

    def estimate(self) -> Estimate | None:
        data, settings = self.cleaned_data, self._settings()
        planned = [trials * settings for trials in repeats_in(self.versions(), data["repeats"])]
        if not (planned and data["agent"].current):
            return None
        return estimate(data["agent"].current, planned, settings, data["concurrency"], stop_early=data["stop_early"])


class StartRunForm(RunSizeForm):
    shown = forms.IntegerField(required=False, widget=forms.HiddenInput)
    shown_for = forms.CharField(required=False, widget=forms.HiddenInput)
    minimum_percent = forms.FloatField(
        label="Minimum pass rate, in percent",
        required=False,
        min_value=0,
        max_value=100,
        help_text="The run stops once its rate is settled as above or below this.",
    )
    baseline = BaselineField(
        Run.objects.none(),
        required=False,
        empty_label="No baseline",
        help_text="The run stops once a regression is settled. With a baseline, a run that passes plays every trial.",
    )

    def __init__(self, team: Team, *args: Any, **options: Any) -> None:
        super().__init__(team, *args, **options)
        self.fields["baseline"].queryset = baselines_of(team)  # type: ignore[attr-defined]

    def clean(self) -> Any:
        data = self.cleaned_data
        has_a_gate = data.get("minimum_percent") is not None or data.get("baseline")
        if data.get("stop_early") and not has_a_gate and "minimum_percent" not in self.errors:
            self.add_error("minimum_percent", "To stop early, give a minimum or choose a baseline.")
        return super().clean()

    def _stop_when(self) -> StopWhen:
        minimum, baseline = self.cleaned_data["minimum_percent"], self.cleaned_data["baseline"]
        return StopWhen.against([baseline] if baseline else [], None if minimum is None else round(minimum / 100, 10))

    def _scorecard(self, otherwise: ScorecardVersion | None) -> ScorecardVersion:
        agent = self.cleaned_data["agent"]
        if card := scorecards.scorecard_of(agent):
            return scorecards.freeze(agent.team, card)
        if not otherwise:
            raise BadInput("This agent has no metrics to score with. Add some on its Evaluation tab.")
        return otherwise

    def options(self, user: Any, earlier_scorecard: ScorecardVersion | None = None) -> RunOptions:
        """A run from the command can have had a scorecard of its own, although its agent has none."""
        data = self.cleaned_data
        return RunOptions(
            data["repeats"],
            data["concurrency"],
            data["cap_usd"],
            scorecard=self._scorecard(earlier_scorecard) if data["scored"] else None,
            suite=data["suite"],
            user=user,
            stages=data["stages"],
            conditions=data["conditions"],
            stop_when=self._stop_when() if data["stop_early"] else None,
            # Someone who is quick presses before the estimate has caught up with what they typed.
            shown=data["shown"] if data["shown_for"] == self.choices_made() else None,
        )
