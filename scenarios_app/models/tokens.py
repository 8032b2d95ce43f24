"""A team's keys to the API."""

import hashlib
import secrets
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models.signals import pre_delete
from django.dispatch import receiver

from scenarios_app.models.teams import Membership, Role, TeamOwned


class TokenRole(models.IntegerChoices):
    """A member's roles, and one for an agent, which can neither read nor change anything."""

    SENDER = 0, "Sender"
    VIEWER = Role.VIEWER.value, Role.VIEWER.label
    AUTHOR = Role.AUTHOR.value, Role.AUTHOR.label
    ADMIN = Role.ADMIN.value, Role.ADMIN.label


class ApiToken(TeamOwned):
    """Only its digest is kept. It is random enough that a quick hash is safe."""

    name = models.CharField(max_length=100, help_text="What will use it, like “CI”.")
    role = models.PositiveSmallIntegerField(
        choices=TokenRole,
        default=TokenRole.AUTHOR,
        help_text="A sender can only send an agent's traces. A viewer reads. An author also starts runs. "
        "An admin can also give an agent another address.",
    )
    digest = models.CharField(max_length=64, unique=True, editable=False)
    begins = models.CharField("begins with", max_length=10, editable=False)
    made_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="tokens", editable=False
    )
    created_at = models.DateTimeField("made", auto_now_add=True)
    used_at = models.DateTimeField("last used", null=True, editable=False)

    class Meta:
        ordering = ["name"]
        verbose_name = "API token"

    def __str__(self) -> str:
        return self.name

    @property
    def role_now(self) -> int | None:
        """A token can do no more than its maker still can. It is None once that is nothing."""
        if not (maker := self.made_by):
            return self.role
        if not maker.is_active:
            return None
        if maker.is_superuser:
            return self.role
        membership = maker.memberships.filter(team=self.team_id).first()
        if not membership or (self.role == TokenRole.SENDER and membership.role < Role.AUTHOR):
            return None
        return min(self.role, membership.role)

    @property
    def in_full(self) -> str:
        return f"“{self}” ({self.get_role_display()}, begins with {self.begins})"

    def mint(self) -> str:
        secret = f"vp_{secrets.token_urlsafe(32)}"
        self.digest, self.begins = self.digest_of(secret), secret[:8]
        return secret

    @staticmethod
    def digest_of(secret: str) -> str:
        return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@receiver(pre_delete, sender=Membership)
def _revoke_tokens(instance: Membership, **_: Any) -> None:
    instance.tokens.delete()
