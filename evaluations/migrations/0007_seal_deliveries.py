"""Raw messages are encrypted, and estimates for the judge's open batches move out of its spend."""

from typing import Any

from django.db import migrations
from django.db.models import F

from scenarios_app import vault


def forwards(apps: Any, schema_editor: Any) -> None:
    deliveries, spend = (apps.get_model("evaluations", name).objects for name in ("Delivery", "JudgeSpend"))
    for pk in list(deliveries.exclude(body=b"").values_list("pk", flat=True)):
        row = deliveries.filter(pk=pk)
        row.update(body=vault.seal(bytes(row.values_list("body", flat=True).get())))
    for batch in apps.get_model("evaluations", "JudgeBatch").objects.exclude(reserved_usd=None):
        moved = {"usd": F("usd") - batch.reserved_usd, "reserved_usd": F("reserved_usd") + batch.reserved_usd}
        spend.filter(team=batch.team_id, day=batch.reserved_on).update(**moved)


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0006_operations")]
    operations = [migrations.RunPython(forwards, elidable=True)]
