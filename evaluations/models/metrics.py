"""The team's metric library, each agent's use of it, and the frozen scorecards that gradings point at."""

from functools import cached_property

from django.db import models

from evaluations.checks.catalogue import MetricFile
from evaluations.grading.scorecard import Scorecard
from evaluations.grading.trial_card import stored_card
from evaluations.models.agents import Agent
from scenarios_app.models import Document, TeamOwned, Version
from scenarios_app.spec import metrics
from scenarios_app.spec.base import STORED


class Metric(Document):
    current = models.ForeignKey("MetricVersion", models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=40, blank=True)
    description = models.TextField(blank=True)

    def adopt(self, spec: metrics.Metric) -> None:
        self.kind, self.description = spec.kind, spec.description.replace("\0", "")


class MetricVersion(Version):
    owner = models.ForeignKey(Metric, models.CASCADE, related_name="versions")

    @cached_property
    def spec(self) -> metrics.Metric:
        return MetricFile.model_validate_json(self.document, context=STORED).root


class ScorecardEntry(TeamOwned):
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="entries")
    group = models.CharField(max_length=6, choices=[("agent", "Agent"), ("caller", "Caller")])
    metric = models.ForeignKey(Metric, models.PROTECT, related_name="entries")
    weight = models.FloatField(default=1)
    must_pass = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["agent", "group", "metric"], name="one_entry")]

    def __str__(self) -> str:
        return f"{self.metric} for {self.agent}"


class ScorecardVersion(TeamOwned):
    """It embeds its metrics and the team's phrases, so that no later edit changes what a grading meant.

    One for a run's item is a `TrialCard`, and embeds that scenario's criteria and documents too.
    """

    digest = models.CharField(max_length=64)
    document = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "digest"], name="one_scorecard_version")]

    def __str__(self) -> str:
        return self.digest[:8]

    @cached_property
    def spec(self) -> Scorecard:
        return stored_card(self.document)
