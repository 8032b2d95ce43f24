"""Sound, in Django's file storage."""

from django.db import models

from evaluations.models.calls import Call
from evaluations.models.claimable import Claimable
from scenarios_app.models import Scenario, TeamOwned


class Recording(Claimable):
    """With no file, it is waiting to be fetched or masked, or was given up on for the reason in `message`."""

    call = models.OneToOneField(Call, models.CASCADE, related_name="recording")
    file = models.FileField(max_length=200, blank=True)
    duration_ms = models.BigIntegerField(null=True)
    peaks = models.JSONField(default=list, help_text="For drawing each channel, the caller's first.")
    message = models.CharField(max_length=500, blank=True)
    awaits_masking = models.BooleanField(default=False)
    sealed = models.BinaryField(default=b"", help_text="The audio, encrypted, from its arrival until it is masked.")
    sealed_at = models.DateTimeField(null=True)
    silenced = models.JSONField(null=True, help_text="Starts and ends in milliseconds. Null if it was never masked.")
    withheld = models.BooleanField(default=False, help_text="It could not be masked, and so was not kept.")

    def __str__(self) -> str:
        return f"Recording of call {self.call_id}"

    @property
    def is_playable(self) -> bool:
        return bool(self.file) and not self.awaits_masking

    @property
    def silences(self) -> list[tuple[int, int]]:
        return [(start, end) for start, end in self.silenced or ()]


class Take(TeamOwned):
    """A person saying one of a scenario's lines. It is tied to the words, so an edited line needs a new one."""

    scenario = models.ForeignKey(Scenario, models.CASCADE, related_name="takes")
    line = models.TextField(blank=True)
    speaker = models.CharField(max_length=100)
    heard = models.TextField(blank=True, help_text="What speech recognition makes of it.")
    vouched_for = models.BooleanField(default=False, help_text="A person says that it is its line, whatever was heard.")
    uploaded_as = models.CharField(max_length=200, blank=True)
    file = models.FileField(max_length=200)
    digest = models.CharField(max_length=64)
    duration_ms = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["speaker", "pk"]

    def __str__(self) -> str:
        return self.speaker

    @property
    def words(self) -> str:
        """What it says, as far as is known."""
        return self.line if self.vouched_for else self.heard or self.line


class Discard(Claimable):
    """A file whose row is gone. A worker deletes it, so that a crash or an outage of the storage cannot leave it."""

    file = models.CharField(max_length=200)

    def __str__(self) -> str:
        return self.file
