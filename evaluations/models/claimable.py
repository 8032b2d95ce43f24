from django.db import models

from scenarios_app.models import TeamOwned


class Claimable(TeamOwned):
    """Work that waits from `due_at`. A worker claims it by setting its `token` and keeping `due_at` in the future."""

    due_at = models.DateTimeField(null=True)
    token = models.UUIDField(null=True)
    attempts = models.PositiveSmallIntegerField(default=0)

    class Meta:
        abstract = True
        indexes = [
            models.Index(fields=["due_at"], condition=models.Q(due_at__isnull=False), name="%(class)s_due"),
            models.Index(fields=["token"], condition=models.Q(token__isnull=False), name="%(class)s_claimed"),
        ]
