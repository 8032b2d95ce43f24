"""A team's keys to the API."""

import hashlib
import secrets

from django.conf import settings
from django.db import models

from scenarios_app.models.teams import Role, TeamOwned


class ApiToken(TeamOwned):
    """Only its digest is kept. It is random enough that a quick hash is safe."""

    name = models.CharField(max_length=100, help_text="What will use it, like “CI”.")
    role = models.PositiveSmallIntegerField(
        choices=Role,
        default=Role.AUTHOR,
        help_text="A viewer reads. An author also starts runs. An admin can also give an agent another address.",
    )
    digest = models.CharField(max_length=64, unique=True, editable=False)
    begins = models.CharField("begins with", max_length=10, editable=False)
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", editable=False)
    created_at = models.DateTimeField("made", auto_now_add=True)
    used_at = models.DateTimeField("last used", null=True, editable=False)

    class Meta:
        ordering = ["name"]
        verbose_name = "API token"

    def __str__(self) -> str:
        return self.name

    def mint(self) -> str:
        secret = f"vp_{secrets.token_urlsafe(32)}"
        self.digest, self.begins = self.digest_of(secret), secret[:8]
        return secret

    @staticmethod
    def digest_of(secret: str) -> str:
        return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
