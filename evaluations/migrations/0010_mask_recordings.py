"""Recordings are masked, and those of production calls that are already stored wait for a worker to do it."""

from typing import Any

from django.db import migrations, models
from django.utils import timezone


def queue_stored(apps: Any, schema_editor: Any) -> None:
    stored = apps.get_model("evaluations", "Recording").objects.exclude(file="")
    ours = stored.filter(call__kind="production", team__masks=True)
    ours.update(awaits_masking=True, due_at=timezone.now(), token=None, attempts=0)


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0009_keys_by_content"),
    ]

    operations = [
        migrations.AddField(
            model_name="recording",
            name="awaits_masking",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="recording",
            name="sealed",
            field=models.BinaryField(
                default=b"", help_text="The audio, encrypted, from its arrival until it is masked."
            ),
        ),
        migrations.AddField(
            model_name="recording",
            name="sealed_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="recording",
            name="silenced",
            field=models.JSONField(
                help_text="Starts and ends in milliseconds. Null if it was never masked.", null=True
            ),
        ),
        migrations.AddField(
            model_name="recording",
            name="withheld",
            field=models.BooleanField(default=False, help_text="It could not be masked, and so was not kept."),
        ),
        migrations.RunPython(queue_stored, migrations.RunPython.noop),
    ]
