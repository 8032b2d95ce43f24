"""How production calls arrive."""

import secrets

from django.db import models

from evaluations.models.agents import Agent
from evaluations.models.claimable import Claimable
from evaluations.sources.catalogue import source_named
from scenarios_app.models import TeamOwned


def new_token() -> str:
    return secrets.token_urlsafe(18)


class Inbox(TeamOwned):
    """One vendor's webhook for one agent. Its secret is in the vault."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="inboxes")
    vendor = models.CharField(max_length=100)
    settings = models.JSONField(default=dict, blank=True)
    token = models.CharField(max_length=40, unique=True, default=new_token)
    refused_at = models.DateTimeField(null=True)
    refusal = models.CharField(max_length=300, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "vendor"], name="one_inbox")]

    def __str__(self) -> str:
        source = source_named(self.vendor)
        return source.label if source else self.vendor

    @property
    def audience(self) -> str:
        return f"webhook:{self.vendor}"


class Delivery(Claimable):
    """A webhook's body or an uploaded file, stored encrypted before it is answered, and read afterwards."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        STORED = "stored"
        IGNORED = "ignored"
        UNREADABLE = "unreadable"

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="deliveries")
    source = models.CharField("from", max_length=200)
    agent_speaker = models.CharField(max_length=200, blank=True)
    body = models.BinaryField()
    is_recording = models.BooleanField(default=False, help_text="These are slow to read, so they wait apart.")
    received_at = models.DateTimeField("received", auto_now_add=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    message = models.TextField(blank=True)
    call = models.ForeignKey("Call", models.SET_NULL, null=True, related_name="deliveries")

    class Meta(Claimable.Meta):
        ordering = ["-pk"]
        verbose_name_plural = "deliveries"
        indexes = [*Claimable.Meta.indexes, models.Index(fields=["team", "status", "-id"])]

    def __str__(self) -> str:
        return f"Delivery {self.pk}"
