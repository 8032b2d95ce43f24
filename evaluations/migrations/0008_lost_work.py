import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0007_seal_deliveries"),
        ("scenarios_app", "0004_personal_details"),
    ]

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
    ]
