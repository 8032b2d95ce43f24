"""What is kept of an agent's OpenTelemetry traces: times and names, and none of their text."""

from django.db import models
from pydantic_core import from_json, to_json

from evaluations.core.steps import Step
from evaluations.models.calls import Call
from scenarios_app.models import TeamOwned


class Trace(TeamOwned):
    """`external_id` is what its spans say their call is. Until that call is found, it is looked for at `due_at`."""

    trace_id = models.CharField(max_length=32)
    external_id = models.CharField(max_length=200, blank=True)
    call = models.ForeignKey(Call, models.CASCADE, null=True, related_name="traces")
    started_at = models.DateTimeField()
    received_at = models.DateTimeField(help_text="When its latest spans came.")
    due_at = models.DateTimeField(null=True)
    document = models.TextField(default="{}")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "trace_id"], name="one_trace_an_id")]
        indexes = [models.Index(fields=["due_at"], condition=models.Q(due_at__isnull=False), name="waiting_traces")]

    def __str__(self) -> str:
        return f"Trace {self.trace_id}"

    @property
    def steps(self) -> dict[str, Step]:
        """By span and stage, so that a span which is sent again takes its own place."""
        return {key: Step(*fields) for key, fields in from_json(self.document).items()}

    @steps.setter
    def steps(self, steps: dict[str, Step]) -> None:
        self.document = to_json(steps).decode()
