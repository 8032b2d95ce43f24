"""A call is a narrow row for lists. Its evidence and its gradings are documents beside it."""

from functools import cached_property

from django.db import models

from evaluations.core.call import Call as CallRecord
from evaluations.core.results import Grade
from evaluations.models.agents import Agent
from evaluations.models.fields import money
from evaluations.models.runs import Run, RunItem, Trial
from scenarios_app.models import TeamOwned


class Verdict(models.TextChoices):
    PASSED = "passed"
    FAILED = "failed"
    INCONCLUSIVE = "inconclusive"


class Call(TeamOwned):
    """A `superseded` call is an attempt at a trial that was, or will be, played again. Only its spend counts."""

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="calls")
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="calls")
    item = models.ForeignKey(RunItem, models.CASCADE, null=True, related_name="calls")
    trial = models.ForeignKey(Trial, models.CASCADE, null=True, related_name="calls")
    superseded = models.BooleanField(default=False)
    external_id = models.CharField(max_length=200)
    started_at = models.DateTimeField("started")
    duration_ms = models.BigIntegerField(null=True)
    end_reason = models.CharField(max_length=200, blank=True)

    verdict = models.CharField(max_length=12, choices=Verdict, blank=True)
    headline = models.CharField("what happened", max_length=500, blank=True)
    cost_usd = money("cost")
    tool_accuracy = models.FloatField(null=True)
    first_sound_ms = models.BigIntegerField(null=True)
    first_useful_answer_ms = models.BigIntegerField(null=True)
    task_complete_ms = models.BigIntegerField(null=True)
    response_latency_ms = models.FloatField(null=True)

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["team", "-id"]), models.Index(fields=["team", "verdict", "-id"])]
        constraints = [
            models.UniqueConstraint(fields=["trial"], condition=models.Q(superseded=False), name="one_result_a_trial")
        ]

    def __str__(self) -> str:
        return f"Call {self.pk}"


class Evidence(TeamOwned):
    call = models.OneToOneField(Call, models.CASCADE, primary_key=True, related_name="evidence")
    document = models.TextField()

    def __str__(self) -> str:
        return f"Evidence of call {self.pk}"

    @cached_property
    def record(self) -> CallRecord:
        return CallRecord.model_validate_json(self.document)


class Grading(TeamOwned):
    """Grading again adds a row. The latest is the one that the call shows."""

    call = models.ForeignKey(Call, models.CASCADE, related_name="gradings")
    document = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Grading {self.pk}"

    @cached_property
    def grade(self) -> Grade:
        return Grade.model_validate_json(self.document)


class Reason(TeamOwned):
    """One reason why a call did not pass, for grouping."""

    call = models.ForeignKey(Call, models.CASCADE, related_name="reasons")
    title = models.CharField(max_length=300)
    sentence = models.CharField(max_length=500)

    def __str__(self) -> str:
        return self.title
