import json
from typing import Any

from django.db import migrations, models


def copy_failures_to_regrades(apps: Any, schema_editor: Any) -> None:
    """A regrade's counts link to its own rows, which only those that were set aside had."""
    Grading, Reason = (apps.get_model("evaluations", name) for name in ("Grading", "Reason"))
    rows = []
    for grading in Grading.objects.filter(regrade__aside=False).iterator():
        groups = json.loads(grading.document).get("scorecard") or {}
        metrics = [metric for group in groups.values() for metric in group["metrics"]]
        failures = {metric["name"]: metric["reason"] for metric in metrics if metric["outcome"] == "failed"}
        rows += [
            Reason(
                team_id=grading.team_id,
                call_id=grading.call_id,
                regrade_id=grading.regrade_id,
                is_metric=True,
                title=name.replace("\0", "")[:300],
                sentence=reason.replace("\0", "")[:500],
            )
            for name, reason in failures.items()
        ]
        if len(rows) >= 2000:
            Reason.objects.bulk_create(rows)
            rows = []
    Reason.objects.bulk_create(rows)


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0013_retries_drafts_and_takes"),
    ]

    operations = [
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
        migrations.RunPython(copy_failures_to_regrades, migrations.RunPython.noop),
    ]
