import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0013_runs_with_no_backend"),
    ]

    operations = [
        migrations.AddField(
            model_name="call",
            name="awaits_judge",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="call",
            name="conversation_verdict",
            field=models.CharField(
                blank=True,
                choices=[("passed", "Passed"), ("failed", "Failed"), ("inconclusive", "Inconclusive")],
                max_length=12,
            ),
        ),
        migrations.AddField(
            model_name="call",
            name="task_verdict",
            field=models.CharField(
                blank=True,
                choices=[("passed", "Passed"), ("failed", "Failed"), ("inconclusive", "Inconclusive")],
                max_length=12,
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="judge_model",
            field=models.CharField(blank=True, help_text="Set if the judge has a say in verdicts.", max_length=200),
        ),
        migrations.AddField(
            model_name="run",
            name="judge_usd",
            field=models.DecimalField(
                blank=True,
                decimal_places=10,
                max_digits=20,
                null=True,
                verbose_name="what the judge has cost for its verdicts",
            ),
        ),
        migrations.AddField(
            model_name="runitem",
            name="card",
            field=models.ForeignKey(
                help_text="Its criteria and must-pass metrics.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="evaluations.scorecardversion",
            ),
        ),
        migrations.AddField(
            model_name="runitem",
            name="standard",
            field=models.CharField(
                blank=True, help_text="A digest of its must-pass metrics and documents.", max_length=10
            ),
        ),
    ]
