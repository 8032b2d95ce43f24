import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0005_review"),
        ("scenarios_app", "0003_operations"),
    ]

    operations = [
        migrations.AlterField(
            model_name="inbox",
            name="vendor",
            field=models.CharField(max_length=12),
        ),
        migrations.CreateModel(
            name="Process",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("role", models.CharField(choices=[("worker", "Worker"), ("scheduler", "Scheduler")], max_length=10)),
                ("name", models.CharField(max_length=300)),
                ("doing", models.JSONField(default=list, help_text="The names of its jobs.")),
                ("started_at", models.DateTimeField(auto_now_add=True)),
                ("seen_at", models.DateTimeField()),
            ],
            options={
                "verbose_name_plural": "queues and workers",
                "ordering": ["-role", "started_at"],
            },
        ),
        migrations.AddField(
            model_name="gradingtask",
            name="retry",
            field=models.PositiveSmallIntegerField(
                default=0, help_text="Above 0, the call has a result that met an outage."
            ),
        ),
        migrations.AddField(
            model_name="judgespend",
            name="reserved_usd",
            field=models.DecimalField(decimal_places=10, default=0, max_digits=20),
        ),
        migrations.AddField(
            model_name="run",
            name="outage_since",
            field=models.DateTimeField(help_text="Set while it waits for an outage to pass.", null=True),
        ),
        migrations.CreateModel(
            name="Discard",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.DateTimeField(null=True)),
                ("token", models.UUIDField(null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("file", models.CharField(max_length=200)),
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
                    models.Index(condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="discard_due"),
                    models.Index(
                        condition=models.Q(("token__isnull", False)), fields=["token"], name="discard_claimed"
                    ),
                ],
            },
        ),
    ]
