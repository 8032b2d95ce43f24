from typing import Any

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

BLOCK = 512


def count_stored_calls(apps: Any, _: Any) -> None:
    calls, gradings, stale = (apps.get_model("evaluations", name) for name in ("Call", "Grading", "StaleBlock"))
    incomplete = gradings.objects.filter(current=True, document__contains='"cost_complete":false').values("call")
    calls.objects.exclude(cost_usd=None).exclude(pk__in=incomplete).update(cost_complete=True)
    blocks = calls.objects.annotate(block=models.F("pk") / BLOCK).order_by().values_list("team", "block").distinct()
    stale.objects.bulk_create(stale(team_id=team, number=number) for team, number in blocks)


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0003_voice"),
        ("scenarios_app", "0002_dashboards"),
    ]

    operations = [
        migrations.AddField(
            model_name="call",
            name="cost_complete",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="call",
            name="model_usd",
            field=models.DecimalField(blank=True, decimal_places=10, max_digits=20, null=True),
        ),
        migrations.AddField(
            model_name="call",
            name="tools_usd",
            field=models.DecimalField(blank=True, decimal_places=10, max_digits=20, null=True),
        ),
        migrations.AddField(
            model_name="call",
            name="voice_usd",
            field=models.DecimalField(blank=True, decimal_places=10, max_digits=20, null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="progress_at",
            field=models.DateTimeField(
                default=django.utils.timezone.now, help_text="When it began, or last stored a trial."
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="suite",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="scenarios_app.suite"
            ),
        ),
        migrations.CreateModel(
            name="Channel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("service", models.CharField(editable=False, max_length=60)),
                ("agents", models.ManyToManyField(blank=True, related_name="+", to="evaluations.agent")),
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
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Schedule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("when", models.CharField(max_length=200)),
                ("cron", models.CharField(max_length=200)),
                ("time_zone", models.CharField(max_length=64)),
                ("repeats", models.PositiveIntegerField(default=20)),
                ("stages", models.JSONField(blank=True, default=list)),
                ("conditions", models.JSONField(blank=True, default=list)),
                ("concurrency", models.PositiveIntegerField()),
                (
                    "cap_usd",
                    models.DecimalField(
                        blank=True, decimal_places=10, max_digits=20, null=True, verbose_name="spending cap"
                    ),
                ),
                (
                    "baseline_from",
                    models.BigIntegerField(default=0, help_text="A rolling baseline holds no run with a lower id."),
                ),
                ("next_at", models.DateTimeField(db_index=True, help_text="Empty while it is paused.", null=True)),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="schedules", to="evaluations.agent"
                    ),
                ),
                (
                    "pinned",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="evaluations.run",
                    ),
                ),
                (
                    "suite",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="scenarios_app.suite"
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
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Alert",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=100)),
                ("title", models.CharField(max_length=500)),
                ("detail", models.TextField()),
                ("link", models.CharField(max_length=500)),
                (
                    "fallen",
                    models.JSONField(default=dict, help_text='How far each scenario fell, and under "" the whole.'),
                ),
                ("opened_at", models.DateTimeField()),
                ("resolved_at", models.DateTimeField(null=True)),
                (
                    "run",
                    models.ForeignKey(
                        help_text="The one that regressed.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="evaluations.run",
                    ),
                ),
                ("resolution", models.TextField(blank=True)),
                ("resolution_link", models.CharField(blank=True, max_length=500)),
                (
                    "agent",
                    models.ForeignKey(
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
                (
                    "schedule",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="alerts",
                        to="evaluations.schedule",
                    ),
                ),
            ],
            options={
                "ordering": ["-opened_at", "-pk"],
            },
        ),
        migrations.CreateModel(
            name="StaleBlock",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.BigIntegerField()),
                ("marked_at", models.DateTimeField(auto_now_add=True)),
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
        ),
        migrations.CreateModel(
            name="Watch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "figure",
                    models.CharField(
                        choices=[
                            ("pass_rate", "Pass rate below, in percent"),
                            ("agent_score", "Mean Agent score below"),
                            ("caller_score", "Mean Caller score below"),
                            ("cost_per_success", "Cost per success above, in US dollars"),
                            ("cost_per_call", "Cost per call above, in US dollars"),
                            ("latency", "Response latency at p90 above, in milliseconds"),
                        ],
                        max_length=20,
                        verbose_name="alert on",
                    ),
                ),
                (
                    "limit",
                    models.FloatField(
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(10000000),
                        ]
                    ),
                ),
                (
                    "calls",
                    models.PositiveIntegerField(
                        default=100,
                        help_text="Fewer notice a change sooner; more notice a smaller one. Calls over a week old are left out.",
                        validators=[
                            django.core.validators.MinValueValidator(20),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                        verbose_name="over this many of the latest calls",
                    ),
                ),
                ("standing", models.CharField(blank=True, editable=False, max_length=300)),
                ("due_at", models.DateTimeField(auto_now_add=True, db_index=True)),
                (
                    "agent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="watches", to="evaluations.agent"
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
                "verbose_name": "production limit",
                "verbose_name_plural": "production limits",
                "ordering": ["agent__name", "figure"],
            },
        ),
        migrations.CreateModel(
            name="BlockTally",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.BigIntegerField()),
                ("time_zone", models.CharField(max_length=64)),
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
                "indexes": [models.Index(fields=["team", "time_zone"], name="evaluations_team_id_9e0c86_idx")],
                "constraints": [models.UniqueConstraint(fields=("team", "number"), name="one_block_tally")],
            },
        ),
        migrations.CreateModel(
            name="DayTally",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=10)),
                ("day", models.DateField()),
                ("document", models.TextField()),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="evaluations.agent",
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
                "indexes": [models.Index(fields=["team", "kind", "day"], name="evaluations_team_id_fb7b86_idx")],
                "constraints": [models.UniqueConstraint(fields=("agent", "kind", "day"), name="one_day_tally")],
            },
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.DateTimeField(null=True)),
                ("token", models.UUIDField(null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("is_recovery", models.BooleanField(default=False)),
                ("sent_at", models.DateTimeField(null=True)),
                ("failure", models.CharField(blank=True, max_length=500)),
                (
                    "alert",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="notices", to="evaluations.alert"
                    ),
                ),
                (
                    "channel",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="notices", to="evaluations.channel"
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
                "ordering": ["pk"],
                "abstract": False,
                "indexes": [
                    models.Index(condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="notice_due"),
                    models.Index(condition=models.Q(("token__isnull", False)), fields=["token"], name="notice_claimed"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Firing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.DateTimeField()),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("first", "First baseline"),
                            ("steady", "No regression"),
                            ("regressed", "Regression"),
                            ("not_recovered", "Not yet recovered"),
                            ("undecided", "No verdict"),
                            ("not_run", "Not run"),
                        ],
                        max_length=16,
                    ),
                ),
                ("note", models.TextField(blank=True)),
                (
                    "baseline",
                    models.JSONField(default=list, help_text="The ids of the runs that it was compared with."),
                ),
                (
                    "run",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="firing",
                        to="evaluations.run",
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
                (
                    "schedule",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="firings", to="evaluations.schedule"
                    ),
                ),
            ],
            options={
                "ordering": ["-due_at"],
                "indexes": [
                    models.Index(condition=models.Q(("outcome", "")), fields=["id"], name="firings_to_look_at")
                ],
                "constraints": [models.UniqueConstraint(fields=("schedule", "due_at"), name="fires_once")],
            },
        ),
        migrations.AddConstraint(
            model_name="alert",
            constraint=models.UniqueConstraint(
                condition=models.Q(("resolved_at", None)), fields=("team", "key"), name="one_open_alert"
            ),
        ),
        migrations.AddIndex(
            model_name="staleblock",
            index=models.Index(fields=["team", "number"], name="evaluations_team_id_85016f_idx"),
        ),
        migrations.RunPython(count_stored_calls, migrations.RunPython.noop, elidable=True),
    ]
