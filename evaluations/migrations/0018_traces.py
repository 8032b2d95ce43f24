import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0017_insights"),
        ("scenarios_app", "0008_numbers_to_dial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Trace",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("trace_id", models.CharField(max_length=32)),
                ("external_id", models.CharField(blank=True, max_length=200)),
                ("started_at", models.DateTimeField()),
                ("received_at", models.DateTimeField(help_text="When its latest spans came.")),
                ("due_at", models.DateTimeField(null=True)),
                ("document", models.TextField(default="{}")),
                (
                    "call",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="traces",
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
                "indexes": [
                    models.Index(
                        condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="waiting_traces"
                    )
                ],
                "constraints": [models.UniqueConstraint(fields=("team", "trace_id"), name="one_trace_an_id")],
            },
        ),
    ]
