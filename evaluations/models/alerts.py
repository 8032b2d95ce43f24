"""What is wrong, who is told, and whether they were."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from evaluations.models.agents import Agent
from evaluations.models.claimable import Claimable
from evaluations.models.runs import Run
from evaluations.models.schedules import Schedule
from scenarios_app.models import TeamOwned


class Watch(TeamOwned):
    """A limit on one figure of an agent's latest production calls."""

    class Figure(models.TextChoices):
        PASS_RATE = "pass_rate", "Pass rate below, in percent"
        AGENT_SCORE = "agent_score", "Mean Agent score below"
        CALLER_SCORE = "caller_score", "Mean Caller score below"
        COST_PER_SUCCESS = "cost_per_success", "Cost per success above, in US dollars"
        COST_PER_CALL = "cost_per_call", "Cost per call above, in US dollars"
        LATENCY = "latency", "Response latency at p90 above, in milliseconds"

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="watches")
    figure = models.CharField("alert on", max_length=20, choices=Figure)
    limit = models.FloatField(validators=[MinValueValidator(0), MaxValueValidator(10**7)])
    calls = models.PositiveIntegerField(
        "over this many of the latest calls",
        default=100,
        validators=[MinValueValidator(20), MaxValueValidator(10_000)],
        help_text="Fewer notice a change sooner; more notice a smaller one. Calls over a week old are left out.",
    )
    standing = models.CharField(max_length=300, blank=True, editable=False)
    due_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        ordering = ["agent__name", "figure"]
        verbose_name, verbose_name_plural = "production limit", "production limits"

    def __str__(self) -> str:
        unit = "%" if self.figure == self.Figure.PASS_RATE else ""
        return f"{self.agent}: {self.get_figure_display().partition(',')[0]} {self.limit:g}{unit}"


class Alert(TeamOwned):
    """One spell of one trouble, which `key` names. The links are paths within the portal."""

    SUPERSEDED = "It got worse, and a new alert took the place of this one."

    key = models.CharField(max_length=100)
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+")
    schedule = models.ForeignKey(Schedule, models.SET_NULL, null=True, related_name="alerts")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+", help_text="The one that regressed.")
    title = models.CharField(max_length=500)
    detail = models.TextField()
    link = models.CharField(max_length=500)
    fallen = models.JSONField(default=dict, help_text='How far each scenario fell, and under "" the whole.')
    opened_at = models.DateTimeField()
    resolved_at = models.DateTimeField(null=True)
    resolution = models.TextField(blank=True)
    resolution_link = models.CharField(max_length=500, blank=True)

    class Meta:
        ordering = ["-opened_at", "-pk"]
        constraints = [
            models.UniqueConstraint(fields=["team", "key"], condition=models.Q(resolved_at=None), name="one_open_alert")
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def state(self) -> str:
        if not self.resolved_at:
            return "Open"
        return "Replaced" if self.resolution == self.SUPERSEDED else "Resolved"


class Channel(TeamOwned):
    """Its address holds a secret, so that is in the vault."""

    AUDIENCE = "alerts"

    name = models.CharField(max_length=200)
    service = models.CharField(max_length=60, editable=False)
    agents = models.ManyToManyField(Agent, blank=True, related_name="+")
    wants_digest = models.BooleanField("send a weekly digest", default=False)
    digest_week = models.DateField(null=True, editable=False, help_text="The Monday of the latest digest.")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Notice(Claimable):
    """One message to one channel. With neither `sent_at` nor `due_at`, it was given up on.

    One with no `alert` is the weekly digest.
    """

    alert = models.ForeignKey(Alert, models.CASCADE, null=True, related_name="notices")
    channel = models.ForeignKey(Channel, models.CASCADE, related_name="notices")
    is_recovery = models.BooleanField(default=False)
    sent_at = models.DateTimeField(null=True)
    failure = models.CharField(max_length=500, blank=True)

    class Meta(Claimable.Meta):
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Notice {self.pk}"
