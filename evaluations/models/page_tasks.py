"""Slow work that someone asked for on a page."""

import json
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models

from evaluations.models.calls import Call
from evaluations.models.claimable import Claimable
from scenarios_app import vault
from scenarios_app.models import Scenario


class PageTask(Claimable):
    """It has finished when `due_at` is null. What it holds is encrypted, since it can quote a call or hold a key."""

    kind = models.CharField(max_length=30)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    scenario = models.ForeignKey(Scenario, models.CASCADE, null=True, related_name="+")
    calls = models.ManyToManyField(Call, related_name="+", help_text="The task is deleted with any of these.")
    digest = models.CharField(max_length=64, help_text="Alike for tasks that ask for the same work.")
    sealed_request = models.BinaryField()
    sealed_attachment = models.BinaryField(help_text="A file or keys, which are dropped when the task finishes.")
    sealed_outcome = models.BinaryField(default=b"")
    expires_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.kind.replace("_", " ")

    @cached_property
    def request(self) -> dict[str, Any]:
        return json.loads(vault.unseal(self.sealed_request))

    @property
    def attachment(self) -> bytes:
        return vault.unseal(self.sealed_attachment)
