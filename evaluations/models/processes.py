from django.db import models


class Process(models.Model):
    """A worker or a scheduler. It reports here and not to Redis, which may be absent or may have restarted empty."""

    class Role(models.TextChoices):
        WORKER = "worker"
        SCHEDULER = "scheduler"

    id = models.UUIDField(primary_key=True)
    role = models.CharField(max_length=10, choices=Role)
    name = models.CharField(max_length=300)
    doing = models.JSONField(default=list, help_text="The names of its jobs.")
    started_at = models.DateTimeField(auto_now_add=True)
    seen_at = models.DateTimeField()

    class Meta:
        ordering = ["-role", "started_at"]
        verbose_name_plural = "queues and workers"

    def __str__(self) -> str:
        return self.name
