"""Calls with no id get keys that do not depend on their place in a file, and so do calls that share an id."""

from collections import Counter
from typing import Any

from django.db import migrations

from evaluations.core.call import CallRecord
from evaluations.sources.merging import content_digest

MADE_OF_A_DIGEST = r"^[0-9a-f]{24}#[0-9]+$|~[0-9a-f]{24}$"
AT_ONCE = 500


def rekey(apps: Any, _: Any) -> None:
    calls, evidence = (apps.get_model("evaluations", name).objects for name in ("Call", "Evidence"))
    found = calls.filter(kind="production", key__regex=MADE_OF_A_DIGEST).order_by("pk")
    ids, seen = list(found.values_list("pk", flat=True)), Counter[tuple[int, str]]()
    for start in range(0, len(ids), AT_ONCE):
        rows = evidence.filter(call__in=ids[start : start + AT_ONCE]).order_by("pk")
        for pk, agent, key, document in list(rows.values_list("pk", "call__agent", "call__key", "document")):
            record = CallRecord.model_validate_json(document)
            digest = content_digest(record)
            repeat = seen[agent, digest]
            seen[agent, digest] += 1
            if not record.id:
                calls.filter(pk=pk).update(key=f"{digest}#{repeat}")
            elif key != record.id and not repeat:
                calls.filter(pk=pk).update(key=f"{key.rpartition('~')[0]}~{digest}")


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0008_lost_work")]
    operations = [migrations.RunPython(rekey, migrations.RunPython.noop)]
