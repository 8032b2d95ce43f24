"""Stored calls catch up with the migration before. PostgreSQL may refuse to alter a table that it has written to."""

from collections import defaultdict
from typing import Any

from django.db import migrations

AT_ONCE = 500


def note_tools_and_endings(apps: Any, _: Any) -> None:
    documents = apps.get_model("evaluations", "CallDocument").objects.order_by("pk")
    last = 0
    while rows := list(documents.filter(pk__gt=last).values_list("pk", "team", "document")[:AT_ONCE]):
        _note(apps, rows)
        last = rows[-1][0]


def _note(apps: Any, rows: list[tuple[int, int, str]]) -> None:
    from evaluations.core.call import CallRecord  # here, so that a new database does not wait for the product's code
    from evaluations.core.timeline import Timeline
    from evaluations.facts.disposition import disposition_of
    from evaluations.storage.labels import tool_labels

    calls, label = (apps.get_model("evaluations", name) for name in ("Call", "CallLabel"))
    labels, by_disposition = [], defaultdict(list)
    for pk, team, document in rows:
        timeline = Timeline(CallRecord.model_validate_json(document))
        labels += [label(team_id=team, call_id=pk, **fields) for fields in tool_labels(timeline)]
        if disposition := disposition_of(timeline):
            by_disposition[disposition].append(pk)
    label.objects.bulk_create(labels)
    for disposition, ids in by_disposition.items():
        calls.objects.filter(pk__in=ids).update(disposition=disposition)


def count_again(apps: Any, _: Any) -> None:
    counted, stale = (apps.get_model("evaluations", name) for name in ("BlockTally", "StaleBlock"))
    blocks = counted.objects.values_list("team", "number")
    stale.objects.bulk_create(stale(team_id=team, number=number) for team, number in blocks)


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0021_groups")]

    operations = [
        migrations.RunPython(note_tools_and_endings, migrations.RunPython.noop, elidable=True),
        migrations.RunPython(count_again, migrations.RunPython.noop, elidable=True),
    ]
