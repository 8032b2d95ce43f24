"""The hosted platforms that a team has connected, and the agents that are followed there."""

from django.conf import settings
from django.db import models

from evaluations.connectors.hosted.catalogue import platforms
from evaluations.models.agents import Agent
from evaluations.models.claimable import Claimable
from scenarios_app.models import Backend, Suite, TeamOwned
from scenarios_app.spec.addresses import origin


class PlatformAccount(TeamOwned):
    """Its key is in the vault."""

    platform = models.CharField(max_length=40)
    address = models.CharField(max_length=250)

    class Meta:
        ordering = ["platform", "pk"]
        verbose_name = "platform"
        constraints = [models.UniqueConstraint(fields=["team", "platform", "address"], name="one_platform_account")]

    def __str__(self) -> str:
        platform = platforms().get(self.platform)
        return platform.label if platform else self.platform

    @property
    def audience(self) -> str:
        return origin(self.address)


class ConnectedAgent(Claimable):
    """One agent on a platform. It has an `agent` of ours once it has been read.

    `read_backend` is the backend as the platform's tools last made it, from which a team's edits are told.
    Calls are listed from `calls_since`.
    """

    class Step(models.IntegerChoices):
        READING = 1, "Read its prompt, variables and tools"
        PULLING = 2, "Pull its recent calls, and score them"
        DRAFTING = 3, "Draft a suite"
        READY = 4, "Ready"

    account = models.ForeignKey(PlatformAccount, models.CASCADE, related_name="agents")
    external_id = models.CharField(max_length=200)
    name = models.CharField(max_length=200)
    connector = models.CharField(max_length=40)
    connected_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    step = models.PositiveSmallIntegerField(choices=Step, default=Step.READING)
    agent = models.OneToOneField(Agent, models.CASCADE, null=True, related_name="connection")
    backend = models.ForeignKey(Backend, models.SET_NULL, null=True, related_name="+")
    suite = models.ForeignKey(Suite, models.SET_NULL, null=True, blank=True, related_name="+")
    runs_on_change = models.BooleanField("run its suite whenever it changes on the platform", default=False)

    fingerprint = models.CharField(max_length=64, blank=True)
    read_backend = models.TextField(blank=True)
    reading_notes = models.JSONField(default=list)
    suite_notes = models.JSONField(default=list)
    changed_at = models.DateTimeField(null=True)
    is_owed_a_run = models.BooleanField(default=False)
    run_refusal = models.TextField(blank=True)

    calls_since = models.DateTimeField(null=True)
    pulled_at = models.DateTimeField(null=True)
    trouble = models.TextField(blank=True)

    class Meta(Claimable.Meta):
        ordering = ["name", "pk"]
        constraints = [models.UniqueConstraint(fields=["account", "external_id"], name="one_connected_agent")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_ready(self) -> bool:
        return self.step == self.Step.READY


class PlatformCall(TeamOwned):
    """A call that a platform has listed. It waits from `fetch_at`, and is forgotten once no list can show it again."""

    connection = models.ForeignKey(ConnectedAgent, models.CASCADE, related_name="listed_calls", db_index=False)
    external_id = models.CharField(max_length=200)
    started_at = models.DateTimeField()
    has_ended = models.BooleanField()
    fetch_at = models.DateTimeField(null=True)
    tries = models.PositiveSmallIntegerField(default=0)
    trouble = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["connection", "external_id"], name="one_platform_call")]
        indexes = [models.Index(fields=["fetch_at"], condition=models.Q(fetch_at__isnull=False), name="call_to_fetch")]

    def __str__(self) -> str:
        return self.external_id
