from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from evaluations.core.cost import Rates
from scenarios_app.models import TeamOwned


def _rate(label: str, **options: Any) -> Any:
    limits = [MinValueValidator(0), MaxValueValidator(100_000)]
    return models.DecimalField(label, max_digits=12, decimal_places=6, validators=limits, **options)


class Price(TeamOwned):
    """For a model that genai-prices does not know, or that the team buys at another price."""

    model = models.CharField(max_length=200, help_text="As the agent names it.")
    input = _rate("input, $ per million tokens")
    output = _rate("output, $ per million tokens")
    cache_read = _rate("cache reads, $ per million", null=True, blank=True, help_text="Empty means the input price.")
    cache_write = _rate("cache writes, $ per million", null=True, blank=True, help_text="Empty means the input price.")
    input_audio = _rate("audio input, $ per million", null=True, blank=True, help_text="For voice models.")
    output_audio = _rate("audio output, $ per million", null=True, blank=True, help_text="For voice models.")
    cache_audio_read = _rate(
        "cached audio, $ per million", null=True, blank=True, help_text="Empty means the audio input price."
    )

    class Meta:
        ordering = ["model"]
        constraints = [models.UniqueConstraint(fields=["team", "model"], name="one_price")]

    def __str__(self) -> str:
        return self.model

    @property
    def rates(self) -> Rates:
        return Rates(**{bucket: getattr(self, bucket) for bucket in Rates.model_fields})
