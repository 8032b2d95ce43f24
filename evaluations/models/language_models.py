from django.db import models
from django.db.models import Q

from evaluations.language_models.choice import CLAUDE, OPENAI_CHAT, ROLES, ModelRole
from scenarios_app.models import TeamOwned
from scenarios_app.spec.addresses import origin

APIS = {OPENAI_CHAT: "An OpenAI-compatible endpoint", CLAUDE: "Claude"}


class LanguageModel(TeamOwned):
    """A model that a team can judge, call and draft with. Its key is in the vault."""

    api = models.CharField("what it is", max_length=20, choices=APIS, default=OPENAI_CHAT)
    url = models.CharField("address", max_length=2000, blank=True)
    model = models.CharField(max_length=200)
    is_judge = models.BooleanField("use it as the judge", default=False)
    is_caller = models.BooleanField("use it as the simulated caller", default=False)
    is_drafter = models.BooleanField("use it to draft scenarios", default=False)

    class Meta:
        verbose_name = "model"
        ordering = ["model"]
        constraints = [
            models.UniqueConstraint(fields=["team", "model"], name="one_language_model_a_name"),
            models.UniqueConstraint(fields=["team"], condition=Q(is_judge=True), name="one_judge"),
            models.UniqueConstraint(fields=["team"], condition=Q(is_caller=True), name="one_caller"),
            models.UniqueConstraint(fields=["team"], condition=Q(is_drafter=True), name="one_drafter"),
        ]

    def __str__(self) -> str:
        return self.model

    @property
    def roles(self) -> list[ModelRole]:
        return [role for role in ROLES if getattr(self, f"is_{role}")]

    @property
    def audience(self) -> str:
        """Who may be sent its key."""
        return origin(self.url) if self.url else "anthropic"
