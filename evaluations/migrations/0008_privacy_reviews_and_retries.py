"""Tables and columns for masking, erasure, reviews that count, retries of runs, and inboxes' settings."""

from typing import Any

import django.db.models.deletion
import django.db.models.functions.comparison
from django.db import migrations, models


def drop_search_index(_: Any, editor: Any) -> None:
    """A tsvector loses the end of a long transcript. 0010 makes the index that replaces this one."""
    if editor.connection.vendor == "postgresql":
        editor.execute("DROP FUNCTION transcript_words CASCADE")


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0007_seal_deliveries"), ("scenarios_app", "0004_masking_and_access")]

    operations = [
        migrations.AlterModelOptions(
            name="firing",
            options={"ordering": ["-pk"]},
        ),
        migrations.RemoveField(
            model_name="judgespend",
            name="reserved_usd",
        ),
        migrations.AddField(
            model_name="firing",
            name="fired_at",
            field=models.DateTimeField(help_text="By the clock of that moment, which may have been ahead.", null=True),
        ),
        migrations.AddField(
            model_name="regrade",
            name="judge_incomplete",
            field=models.BooleanField(default=False, help_text="Some requests' cost never came back."),
        ),
        migrations.AddField(
            model_name="run",
            name="judge_incomplete",
            field=models.BooleanField(default=False, help_text="Some requests' cost never came back."),
        ),
        migrations.AddField(
            model_name="run",
            name="lost_attempts",
            field=models.PositiveIntegerField(default=0, help_text="Of the unpriced, those lost with a worker."),
        ),
        migrations.AddField(
            model_name="trial",
            name="was_lost",
            field=models.BooleanField(default=False, help_text="With its worker, since its last call was stored."),
        ),
        migrations.CreateModel(
            name="JudgeReservation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField()),
                ("usd", models.DecimalField(decimal_places=10, max_digits=20)),
                ("expires_at", models.DateTimeField()),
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
        migrations.AddIndex("call", models.Index(fields=["external_id"], name="call_by_its_id")),
        migrations.AddField(
            model_name="run",
            name="dearest_usd",
            field=models.DecimalField(
                blank=True,
                decimal_places=10,
                max_digits=20,
                null=True,
                verbose_name="the most that one attempt has cost",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="drafts_left_out",
            field=models.JSONField(default=list, help_text="The names of the suite's drafts when it began."),
        ),
        migrations.AddField(
            model_name="run",
            name="status_before_retry",
            field=models.CharField(
                blank=True,
                choices=[
                    ("queued", "Waiting"),
                    ("running", "Running"),
                    ("finished", "Finished"),
                    ("cancelled", "Cancelled"),
                    ("stopped", "Stopped"),
                ],
                help_text="Set during a retry that leaves other trials unplayed.",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="take",
            name="vouched_for",
            field=models.BooleanField(
                default=False, help_text="A person says that it is its line, whatever was heard."
            ),
        ),
        migrations.AddField(
            model_name="trial",
            name="in_retry",
            field=models.BooleanField(default=False, help_text="The latest retry asked for it."),
        ),
        migrations.AddField(
            model_name="gradingtask",
            name="outdated",
            field=models.BooleanField(
                default=False, help_text="The call got a newer result while this was being judged."
            ),
        ),
        migrations.AlterField(
            model_name="grading",
            name="withdrawn",
            field=models.BooleanField(
                help_text="Set if the call has grown since. False if the judge's part holds.", null=True
            ),
        ),
        migrations.RemoveIndex(
            model_name="review",
            name="corrections",
        ),
        migrations.AddField(
            model_name="call",
            name="fault",
            field=models.CharField(
                choices=[("assistant", "Assistant"), ("outside", "Infrastructure or evidence"), ("grader", "Grader")],
                max_length=10,
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="call",
            name="overrule",
            field=models.CharField(
                choices=[("passed", "Passed"), ("failed", "Failed"), ("inconclusive", "Inconclusive")],
                max_length=12,
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="review",
            name="grading",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="evaluations.grading",
            ),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(
                models.F("team"),
                models.F("kind"),
                django.db.models.functions.comparison.Coalesce("overrule", "verdict"),
                models.OrderBy(models.F("started_at"), descending=True),
                models.OrderBy(models.F("id"), descending=True),
                name="by_reviewed_verdict",
            ),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(
                condition=models.Q(("fault__isnull", False)),
                fields=["team", "kind", "-started_at", "-id"],
                name="reviewed",
            ),
        ),
        # The model is renamed, and its table is not.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameModel("Evidence", "CallDocument"),
                migrations.AlterModelTable("CallDocument", "evaluations_evidence"),
            ]
        ),
        migrations.AlterField(model_name="inbox", name="vendor", field=models.CharField(max_length=100)),
        migrations.AddField(model_name="inbox", name="settings", field=models.JSONField(blank=True, default=dict)),
        migrations.RunPython(drop_search_index),
    ]
