from typing import Any

from django.db import migrations, models


def note_dearest_trials(apps: Any, _: Any) -> None:
    calls = apps.get_model("evaluations", "Call").objects.filter(run=models.OuterRef("pk")).exclude(cost_usd=None)
    capped = apps.get_model("evaluations", "Run").objects.exclude(cap_usd=None)
    capped.update(dearest_usd=models.Subquery(calls.order_by("-cost_usd").values("cost_usd")[:1]))


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0012_search_words"),
    ]

    operations = [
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
        migrations.RunPython(note_dearest_trials, migrations.RunPython.noop),
    ]
