"""Runs that start by themselves."""

from datetime import datetime, timedelta
from itertools import islice

from django.db import models
from django.utils import timezone

from evaluations.core import timetable
from evaluations.models.agents import Agent
from evaluations.models.fields import money
from evaluations.models.runs import Run
from scenarios_app.models import Suite, TeamOwned

LATE = timedelta(minutes=15)
CLOCK_SKEW = timedelta(minutes=1)  # how far apart two hosts' clocks may be before one is taken to be wrong


class Schedule(TeamOwned):
    name = models.CharField(max_length=200)
    agent = models.ForeignKey(Agent, models.PROTECT, related_name="schedules")
    suite = models.ForeignKey(Suite, models.PROTECT, related_name="+")
    when = models.CharField(max_length=200)
    cron = models.CharField(max_length=200)
    time_zone = models.CharField(max_length=64)
    repeats = models.PositiveIntegerField(default=20)
    stages = models.JSONField(default=list, blank=True)
    conditions = models.JSONField(default=list, blank=True)
    concurrency = models.PositiveIntegerField(null=True, blank=True, help_text="Empty means its connector's usual.")
    cap_usd = money("spending cap")
    scored = models.BooleanField(default=False, help_text="Its runs use the agent's scorecard, if it has one.")
    stop_early = models.BooleanField(default=False, help_text="Its runs end once a regression is settled.")
    pinned = models.ForeignKey(Run, models.PROTECT, null=True, blank=True, related_name="+")
    baseline_from = models.BigIntegerField(default=0, help_text="A rolling baseline holds no run with a lower id.")
    next_at = models.DateTimeField(null=True, db_index=True, help_text="Empty while it is paused.")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def times_after(self, moment: datetime, most: int = 1) -> list[datetime]:
        return list(islice(timetable.times_after(self.cron, self.time_zone, moment), most))

    @property
    def is_overdue(self) -> bool:
        return self.next_at is not None and timezone.now() - self.next_at > LATE


class Firing(TeamOwned):
    """One time at which a schedule was due. Its `outcome` is empty until its run has been looked at."""

    class Outcome(models.TextChoices):
        FIRST = "first", "First baseline"
        STEADY = "steady", "No regression"
        REGRESSED = "regressed", "Regression"
        NOT_RECOVERED = "not_recovered", "Not yet recovered"
        UNDECIDED = "undecided", "No verdict"
        NOT_RUN = "not_run", "Not run"

    HEALTHY = (Outcome.FIRST, Outcome.STEADY)

    schedule = models.ForeignKey(Schedule, models.CASCADE, related_name="firings")
    due_at = models.DateTimeField()
    fired_at = models.DateTimeField(null=True, help_text="By the clock of that moment, which may have been ahead.")
    run = models.OneToOneField(Run, models.SET_NULL, null=True, related_name="firing")
    outcome = models.CharField(max_length=16, choices=Outcome, blank=True)
    note = models.TextField(blank=True)
    baseline = models.JSONField(default=list, help_text="The ids of the runs that it was compared with.")

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["schedule", "due_at"], name="fires_once")]
        indexes = [models.Index(fields=["id"], condition=models.Q(outcome=""), name="firings_to_look_at")]

    def __str__(self) -> str:
        return f"{self.schedule} at {self.due_at:%Y-%m-%d %H:%M %Z}"
