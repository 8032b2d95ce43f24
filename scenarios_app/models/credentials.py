from django.db import models

from scenarios_app.models.teams import TeamOwned


class Credential(TeamOwned):
    """A secret of one team, agent or backend, for one audience. It is no part of any version, page or export."""

    holder = models.CharField(max_length=40)
    audience = models.CharField(max_length=300)
    sealed = models.TextField()
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["holder", "audience"], name="one_credential")]

    def __str__(self) -> str:
        return f"{self.holder} for {self.audience}"
