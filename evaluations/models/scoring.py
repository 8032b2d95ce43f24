"""Scoring that is still to do, and what the judge has cost."""

from django.conf import settings
from django.db import models

from evaluations.models.claimable import Claimable
from evaluations.models.fields import money
from evaluations.models.metrics import ScorecardVersion
from scenarios_app.models import TeamOwned


class Regrade(TeamOwned):
    """Stored calls, graded again. One that is `aside` tries some metrics and leaves the calls' own results alone."""

    title = models.CharField(max_length=300)
    aside = models.BooleanField(default=False)
    batched = models.BooleanField(default=False)
    planned = models.PositiveIntegerField("calls")
    done = models.PositiveIntegerField(default=0)
    tally = models.TextField(default="{}", help_text="For each metric's name, how many calls had each outcome.")
    estimate_usd = money("estimate")
    judge_usd = money("spent")
    judge_incomplete = models.BooleanField(default=False, help_text="Some requests' cost never came back.")
    message = models.TextField(blank=True)
    cancelled = models.BooleanField(default=False)
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField("started", auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Regrade {self.pk}"

    @property
    def stopped_tasks(self) -> "models.QuerySet[GradingTask]":
        return self.tasks.filter(due_at=None, batch=None)

    @property
    def is_running(self) -> bool:
        return self.tasks.exclude(due_at=None, batch=None).exists()


class JudgeBatch(Claimable):
    """A Message Batch at Anthropic. It is due whenever it should be asked after."""

    provider_id = models.CharField(max_length=200)
    model = models.CharField(max_length=200)
    scorecard = models.ForeignKey(ScorecardVersion, models.PROTECT, related_name="+")
    reserved_usd = money()
    reserved_on = models.DateField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.provider_id


class GradingTask(Claimable):
    """It is deleted in the transaction that stores its grading. A later request for a grading has a higher id.

    One that is neither due nor in a batch is stopped, until its regrade is resumed.
    """

    call = models.ForeignKey("Call", models.CASCADE, related_name="tasks")
    scorecard = models.ForeignKey(ScorecardVersion, models.PROTECT, related_name="+")
    regrade = models.ForeignKey(Regrade, models.CASCADE, null=True, related_name="tasks")
    batch = models.ForeignKey(JudgeBatch, models.CASCADE, null=True, related_name="tasks")
    retry = models.PositiveSmallIntegerField(default=0, help_text="Above 0, the call has a result that met an outage.")
    outdated = models.BooleanField(default=False, help_text="The call got a newer result while this was being judged.")
    masking = models.CharField(
        max_length=16, blank=True, default="", help_text="A digest of the settings that masked the call."
    )

    def __str__(self) -> str:
        return f"Grade call {self.call_id}"


class JudgeSpend(TeamOwned):
    """One day's known spend. Its row is locked while a share of the cap is reserved."""

    day = models.DateField()
    usd = models.DecimalField(max_digits=20, decimal_places=10, default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "day"], name="one_spend_a_day")]

    def __str__(self) -> str:
        return str(self.day)


class JudgeReservation(TeamOwned):
    """The estimate for requests that are out, deleted when their cost is known.

    `usd` has room for retries too, and fills the cap until `expires_at`, which its worker keeps ahead.
    After that only `likely_usd` does, and the day's cost is incomplete.
    """

    day = models.DateField()
    usd = models.DecimalField(max_digits=20, decimal_places=10)
    likely_usd = models.DecimalField(max_digits=20, decimal_places=10, default=0)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Reservation {self.pk}"


class SentenceReading(TeamOwned):
    """What the judge said that a sentence means. The sentence itself is not kept."""

    digest = models.CharField(max_length=64)
    meaning = models.CharField(max_length=10)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "digest"], name="one_reading_a_sentence")]

    def __str__(self) -> str:
        return self.digest[:8]
