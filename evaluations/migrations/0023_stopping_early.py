from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0022_count_groups"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="next_look",
            field=models.PositiveIntegerField(help_text="After so many trials, it may stop early.", null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="saved",
            field=models.PositiveIntegerField(default=0, help_text="The trials that stopping early left unplayed."),
        ),
        migrations.AddField(
            model_name="run",
            name="settled",
            field=models.CharField(
                blank=True,
                choices=[("above", "Above"), ("below", "Below"), ("regressed", "Regressed")],
                help_text="Why it stopped early.",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="stop_minimum",
            field=models.FloatField(help_text="It stops once its pass rate is surely above or below this.", null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="stop_on_regression",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="runitem",
            name="baseline_decided",
            field=models.PositiveIntegerField(default=0, help_text="Set if a regression stops the run early."),
        ),
        migrations.AddField(
            model_name="runitem",
            name="baseline_passed",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="runitem",
            name="saved",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="schedule",
            name="stop_early",
            field=models.BooleanField(default=False, help_text="Its runs end once a regression is settled."),
        ),
        migrations.AlterField(
            model_name="trial",
            name="done",
            field=models.BooleanField(default=False, help_text="It has its result, or stopping early saved it."),
        ),
    ]
