from typing import Any

import django.db.models.deletion
import django.db.models.functions.comparison
from django.db import migrations, models

from evaluations.core.failures import finds_nothing_new
from evaluations.core.results import Grade


def copy_reviews_to_calls(apps: Any, _: Any) -> None:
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
    dependencies = [
        ("evaluations", "0014_keep_results"),
        ("scenarios_app", "0004_personal_details"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="review",
            name="corrections",
        ),
        migrations.AddField(
            model_name="call",
            name="fault",
            field=models.CharField(
                choices=[("assistant", "Assistant"), ("outside", "Infrastructure or evidence"), ("grader", "Grader")],
                max_length=10,
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="call",
            name="overrule",
            field=models.CharField(
                choices=[("passed", "Passed"), ("failed", "Failed"), ("inconclusive", "Inconclusive")],
                max_length=12,
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="review",
            name="grading",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="evaluations.grading",
            ),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(
                models.F("team"),
                models.F("kind"),
                django.db.models.functions.comparison.Coalesce("overrule", "verdict"),
                models.OrderBy(models.F("started_at"), descending=True),
                models.OrderBy(models.F("id"), descending=True),
                name="by_reviewed_verdict",
            ),
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(
                condition=models.Q(("fault__isnull", False)),
                fields=["team", "kind", "-started_at", "-id"],
                name="reviewed",
            ),
        ),
        migrations.RunPython(copy_reviews_to_calls, migrations.RunPython.noop),
        migrations.RunPython(count_again, migrations.RunPython.noop),
    ]
