"""Stored rows catch up with 0008. PostgreSQL may refuse to alter a table in a transaction that wrote to it.

The steps import the product's code themselves, so that a new database, which runs none of them, does not wait for it.
"""

import json
from collections import Counter
from typing import Any

from django.db import migrations, models
from django.utils import timezone

MADE_OF_A_DIGEST = r"^[0-9a-f]{24}#[0-9]+$|~[0-9a-f]{24}$"
AT_ONCE = 500


def rekey(apps: Any, _: Any) -> None:
    """Calls with no id get keys that do not depend on their place in a file, and so do calls that share an id."""
    from evaluations.core.call import CallRecord
    from evaluations.sources.merging import content_digest

    calls = apps.get_model("evaluations", "Call").objects
    documents = apps.get_model("evaluations", "CallDocument").objects
    found = calls.filter(kind="production", key__regex=MADE_OF_A_DIGEST).order_by("pk")
    ids = list(found.values_list("pk", flat=True))
    seen = Counter[tuple[int, str]]()
    for start in range(0, len(ids), AT_ONCE):
        rows = documents.filter(call__in=ids[start : start + AT_ONCE]).order_by("pk")
        for pk, agent, key, document in list(rows.values_list("pk", "call__agent", "call__key", "document")):
            record = CallRecord.model_validate_json(document)
            digest = content_digest(record)
            repeat = seen[agent, digest]
            seen[agent, digest] += 1
            if not record.id:
                calls.filter(pk=pk).update(key=f"{digest}#{repeat}")
            elif key != record.id and not repeat:
                calls.filter(pk=pk).update(key=f"{key.rpartition('~')[0]}~{digest}")


def queue_stored(apps: Any, _: Any) -> None:
    """The stored recordings of production calls wait for a worker to mask them."""
    stored = apps.get_model("evaluations", "Recording").objects.exclude(file="")
    ours = stored.filter(call__kind="production", team__masks=True)
    ours.update(awaits_masking=True, due_at=timezone.now(), token=None, attempts=0)


def queue_a_pass(apps: Any, _: Any) -> None:
    """A worker masks the stored calls, and takes from them the keyed hashes for erasure."""
    calls, passes = (apps.get_model("evaluations", name).objects for name in ("Call", "PrivacyPass"))
    for team in apps.get_model("scenarios_app", "Team").objects.all():
        if calls.filter(team=team, kind="production").exists():
            passes.create(team=team, due_at=timezone.now())


def keep_plain_words(apps: Any, editor: Any) -> None:
    """Transcripts are held as the words that a search looks for."""
    from evaluations.core.search_words import search_words

    is_postgresql = editor.connection.vendor == "postgresql"
    transcripts = apps.get_model("evaluations", "Transcript").objects.order_by("pk")
    last = 0
    while rows := list(transcripts.filter(pk__gt=last).values_list("pk", "text")[:AT_ONCE]):
        last = rows[-1][0]
        # SQLite's index already splits ASCII in the same way.
        changed = [(" ".join(search_words(text)), pk) for pk, text in rows if is_postgresql or not text.isascii()]
        with editor.connection.cursor() as cursor:
            cursor.executemany("UPDATE evaluations_transcript SET text = %s WHERE call_id = %s", changed)


def note_dearest_trials(apps: Any, _: Any) -> None:
    calls = apps.get_model("evaluations", "Call").objects.filter(run=models.OuterRef("pk")).exclude(cost_usd=None)
    capped = apps.get_model("evaluations", "Run").objects.exclude(cap_usd=None)
    capped.update(dearest_usd=models.Subquery(calls.order_by("-cost_usd").values("cost_usd")[:1]))


def copy_failures_to_regrades(apps: Any, _: Any) -> None:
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


def copy_reviews_to_calls(apps: Any, _: Any) -> None:
    from evaluations.core.failures import finds_nothing_new
    from evaluations.core.results import Grade

    calls, gradings, reviews = (apps.get_model("evaluations", name) for name in ("Call", "Grading", "Review"))
    for review in reviews.objects.exclude(fault="").iterator():
        its = gradings.objects.filter(call=review.call_id).exclude(regrade__aside=True).order_by("pk")
        reviewed = (its.filter(created_at__lte=review.reviewed_at) if review.reviewed_at else its).last()
        current = its.filter(current=True).first()
        reviews.objects.filter(pk=review.pk).update(grading=reviewed)
        if not reviewed or not current or reviewed.withdrawn:
            continue
        if finds_nothing_new(*(Grade.model_validate_json(each.document) for each in (reviewed, current))):
            call = calls.objects.filter(pk=review.call_id, verdict=review.graded_as)
            call.update(fault=review.fault, overrule=review.correction or None)


def count_again(apps: Any, _: Any) -> None:
    """The tallies gain reviews, and what it takes to compare costs."""
    counted, stale = (apps.get_model("evaluations", name) for name in ("BlockTally", "StaleBlock"))
    blocks = counted.objects.values_list("team", "number")
    stale.objects.bulk_create(stale(team_id=team, number=number) for team, number in blocks)


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0008_privacy_reviews_and_retries")]

    operations = [
        migrations.RunPython(rekey, migrations.RunPython.noop, elidable=True),
        migrations.RunPython(queue_stored, migrations.RunPython.noop, elidable=True),
        migrations.RunPython(queue_a_pass, migrations.RunPython.noop, elidable=True),
        migrations.RunPython(keep_plain_words, migrations.RunPython.noop, elidable=True),
        migrations.RunPython(note_dearest_trials, migrations.RunPython.noop, elidable=True),
        migrations.RunPython(copy_failures_to_regrades, migrations.RunPython.noop, elidable=True),
        migrations.RunPython(copy_reviews_to_calls, migrations.RunPython.noop, elidable=True),
        migrations.RunPython(count_again, migrations.RunPython.noop, elidable=True),
    ]
