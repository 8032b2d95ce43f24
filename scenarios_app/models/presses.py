from django.db import models


class Press(models.Model):
    """A form that was sent, and its encrypted answer. The answer is empty while it is being worked out."""

    digest = models.CharField(max_length=64, primary_key=True)
    answer = models.TextField(blank=True)
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.digest
