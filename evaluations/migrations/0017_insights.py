import datetime

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0016_platforms"),
        ("scenarios_app", "0008_numbers_to_dial"),
    ]

    operations = [
        migrations.AddField(
            model_name="channel",
            name="digest_week",
            field=models.DateField(editable=False, help_text="The Monday of the latest digest.", null=True),
        ),
        migrations.AddField(
            model_name="channel",
            name="wants_digest",
            field=models.BooleanField(default=False, verbose_name="send a weekly digest"),
        ),
        migrations.AlterField(
            model_name="notice",
            name="alert",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="notices", to="evaluations.alert"
            ),
        ),
        migrations.CreateModel(
            name="CallTraits",
            fields=[
                (
                    "evidence",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="traits",
                        serialize=False,
                        to="evaluations.calldocument",
                    ),
                ),
                ("document", models.TextField()),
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
            },
        ),
        migrations.CreateModel(
            name="Insight",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.DateTimeField(null=True)),
                ("token", models.UUIDField(null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("is_stale", models.BooleanField(default=True)),
                (
                    "rest",
                    models.DurationField(
                        default=datetime.timedelta(seconds=60),
                        help_text="How long after a change the work is done again.",
                    ),
                ),
                (
                    "erasures",
                    models.PositiveIntegerField(
                        default=0, help_text="Work that began before an erasure is not stored."
                    ),
                ),
                ("document", models.TextField(blank=True)),
                ("made_at", models.DateTimeField(null=True)),
                (
                    "agent",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="evaluations.agent"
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
            },
        ),
        migrations.CreateModel(
            name="FindingCalls",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(db_index=True, max_length=32)),
                ("summary", models.TextField()),
                ("call_ids", models.JSONField()),
                (
                    "team",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="scenarios_app.team",
                    ),
                ),
                (
                    "insight",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="findings", to="evaluations.insight"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddIndex(
            model_name="insight",
            index=models.Index(condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="insight_due"),
        ),
        migrations.AddIndex(
            model_name="insight",
            index=models.Index(condition=models.Q(("token__isnull", False)), fields=["token"], name="insight_claimed"),
        ),
    ]
