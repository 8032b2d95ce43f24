"""Keyed hashes for erasure. A worker takes them from the stored calls, and masks those calls."""

from typing import Any

import django.db.models.deletion
from django.db import migrations, models
from django.utils import timezone


def queue_a_pass(apps: Any, _: Any) -> None:
    calls, passes = (apps.get_model("evaluations", name).objects for name in ("Call", "PrivacyPass"))
    for team in apps.get_model("scenarios_app", "Team").objects.all():
        if calls.filter(team=team, kind="production").exists():
            passes.create(team=team, due_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0010_mask_recordings"),
        ("scenarios_app", "0004_personal_details"),
    ]

    operations = [
        migrations.CreateModel(
            name="ErasedCall",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=32, unique=True)),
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
            name="Identifier",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("field", models.CharField(max_length=300)),
                ("digest", models.CharField(db_index=True, max_length=32)),
                ("the_callers", models.BooleanField(help_text="False where the field need not be about the caller.")),
                (
                    "call",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="identifiers",
                        to="evaluations.call",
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
                "constraints": [models.UniqueConstraint(fields=("call", "field", "digest"), name="one_identifier")],
            },
        ),
        migrations.CreateModel(
            name="PrivacyPass",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.DateTimeField(null=True)),
                ("token", models.UUIDField(null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("last_id", models.BigIntegerField(default=0)),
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
                        condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="privacypass_due"
                    ),
                    models.Index(
                        condition=models.Q(("token__isnull", False)), fields=["token"], name="privacypass_claimed"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Purge",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.DateTimeField(null=True)),
                ("token", models.UUIDField(null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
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
                    models.Index(condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="purge_due"),
                    models.Index(condition=models.Q(("token__isnull", False)), fields=["token"], name="purge_claimed"),
                ],
            },
        ),
        migrations.RunPython(queue_a_pass, migrations.RunPython.noop),
    ]
