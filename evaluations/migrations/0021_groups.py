import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0020_topics"),
        ("scenarios_app", "0008_numbers_to_dial"),
    ]

    operations = [
        migrations.AddField(
            model_name="call",
            name="disposition",
            field=models.CharField(blank=True, help_text="Empty where the ending is unknown.", max_length=12),
        ),
        migrations.AddField(
            model_name="calllabel",
            name="answer",
            field=models.CharField(blank=True, help_text="The judge's, in its own letter case.", max_length=300),
        ),
        migrations.AddField(
            model_name="calllabel",
            name="kind",
            field=models.CharField(
                choices=[
                    ("field", "Field"),
                    ("category", "Category"),
                    ("value", "Value"),
                    ("tool", "Tool"),
                    ("tool_error", "Tool Error"),
                ],
                default="field",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="calllabel",
            name="ms",
            field=models.BigIntegerField(help_text="How long the tool took.", null=True),
        ),
        migrations.CreateModel(
            name="GroupTally",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=10)),
                ("day", models.DateField()),
                ("key", models.CharField(max_length=300)),
                ("value", models.CharField(max_length=300)),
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
                "indexes": [models.Index(fields=["team", "kind", "key", "day"], name="evaluations_team_id_b8889f_idx")],
                "constraints": [
                    models.UniqueConstraint(fields=("agent", "day", "kind", "key", "value"), name="one_group_tally")
                ],
            },
        ),
    ]
