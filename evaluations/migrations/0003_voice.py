import json
from typing import Any

import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


def copy_disfluencies(apps: Any, _: Any) -> None:
    items = apps.get_model("evaluations", "RunItem").objects
    versions = apps.get_model("scenarios_app", "ScenarioVersion").objects
    for pk, document in versions.values_list("pk", "document").iterator():
        if names := json.loads(document)["input"].get("disfluency"):
            items.filter(scenario_version=pk).update(disfluency=" ".join(sorted(set(names))))


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0002_transcript_search"),
        ("scenarios_app", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="call",
            name="condition",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AddField(
            model_name="call",
            name="interruptions",
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name="call",
            name="longest_silence_ms",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="call",
            name="stage",
            field=models.CharField(blank=True, max_length=8),
        ),
        migrations.AddField(
            model_name="call",
            name="time_to_yield_ms",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="call",
            name="turns_answered",
            field=models.IntegerField(help_text="Empty where the timings were withheld.", null=True),
        ),
        migrations.AddField(
            model_name="call",
            name="turns_missed",
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name="delivery",
            name="is_recording",
            field=models.BooleanField(default=False, help_text="These are slow to read, so they wait apart."),
        ),
        migrations.AddField(
            model_name="price",
            name="cache_audio_read",
            field=models.DecimalField(
                blank=True,
                decimal_places=6,
                help_text="Empty means the audio input price.",
                max_digits=12,
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(100000),
                ],
                verbose_name="cached audio, $ per million",
            ),
        ),
        migrations.AddField(
            model_name="price",
            name="input_audio",
            field=models.DecimalField(
                blank=True,
                decimal_places=6,
                help_text="For voice models.",
                max_digits=12,
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(100000),
                ],
                verbose_name="audio input, $ per million",
            ),
        ),
        migrations.AddField(
            model_name="price",
            name="output_audio",
            field=models.DecimalField(
                blank=True,
                decimal_places=6,
                help_text="For voice models.",
                max_digits=12,
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(100000),
                ],
                verbose_name="audio output, $ per million",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="conditions",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="run",
            name="stages",
            field=models.JSONField(default=list, help_text="Empty for a text run, as are the conditions."),
        ),
        migrations.AddField(
            model_name="runitem",
            name="disfluency",
            field=models.CharField(blank=True, help_text="The scenario's, with spaces between.", max_length=100),
        ),
        migrations.AddField(
            model_name="runitem",
            name="takes",
            field=models.JSONField(default=list, help_text="The ids of the recordings that it had when the run began."),
        ),
        migrations.CreateModel(
            name="Take",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("line", models.TextField(blank=True)),
                ("speaker", models.CharField(max_length=100)),
                ("heard", models.TextField(blank=True, help_text="What speech recognition makes of it.")),
                ("uploaded_as", models.CharField(blank=True, max_length=200)),
                ("file", models.FileField(max_length=200, upload_to="")),
                ("digest", models.CharField(max_length=64)),
                ("duration_ms", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "scenario",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="takes", to="scenarios_app.scenario"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="scenarios_app.team",
                    ),
                ),
            ],
            options={
                "ordering": ["speaker", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Recording",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.DateTimeField(null=True)),
                ("token", models.UUIDField(null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("file", models.FileField(blank=True, max_length=200, upload_to="")),
                ("duration_ms", models.BigIntegerField(null=True)),
                ("peaks", models.JSONField(default=list, help_text="For drawing each channel, the caller's first.")),
                ("message", models.CharField(blank=True, max_length=500)),
                (
                    "call",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="recording", to="evaluations.call"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="scenarios_app.team",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [
                    models.Index(
                        condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="recording_due"
                    ),
                    models.Index(
                        condition=models.Q(("token__isnull", False)), fields=["token"], name="recording_claimed"
                    ),
                ],
            },
        ),
        migrations.RunPython(copy_disfluencies, migrations.RunPython.noop, elidable=True),
    ]
