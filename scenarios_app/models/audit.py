"""Who changed or took out what."""

from django.conf import settings
from django.db import models

from scenarios_app.models.teams import Team


class AuditEntry(models.Model):
    """It holds words and no links, so it outlives what it tells of.

    Sign-ins and commands have no team. A sign-in is shown to the teams that its user was in at the time.
    """

    class Kind(models.TextChoices):
        CHANGE = "change"
        EXPORT = "export"
        SIGN_IN = "sign_in", "Sign-in"

    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="+")
    shown_to = models.ManyToManyField(Team, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField("when", auto_now_add=True, db_index=True)
    who = models.CharField(max_length=200)
    address = models.CharField("from", max_length=64, blank=True)
    kind = models.CharField(max_length=10, choices=Kind)
    action = models.CharField(max_length=300)
    detail = models.CharField(max_length=1000, blank=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name, verbose_name_plural = "audit entry", "audit trail"

    def __str__(self) -> str:
        return self.action
