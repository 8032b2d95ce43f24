"""Saving a metric. If its name changes, its failures and answers follow it."""

import json
from typing import Any

from django.db import transaction
from django.db.models import Value
from django.db.models.functions import Concat, Left, Substr

from evaluations.models import Call, CallLabel, Metric, Reason, Regrade
from evaluations.storage import tallying
from evaluations.storage.labels import LONGEST_LABEL, label_text
from scenarios_app import publishing


@transaction.atomic
def publish_metric(metric: Metric, spec: Any, author: Any, *, note: str = "", base: int | None = None) -> None:
    before = metric.current.number if metric.current else 0
    publishing.publish(metric, spec, author, note=note, base=base)
    last_two = list(metric.versions.filter(number__gte=before).order_by("-number")[:2])
    if last_two[-1].spec.name != metric.name:
        _move_failures(metric.team_id, last_two[-1].spec.name, metric.name)
        _move_answers(metric.team_id, label_text(last_two[-1].spec.name, ""), label_text(metric.name, ""))


def _move_answers(team_id: int, old: str, new: str) -> None:
    answers = CallLabel.objects.filter(team=team_id, kind__in=CallLabel.ANSWERS, text__startswith=old)
    tallying.mark(team_id, answers.values_list("call", flat=True))
    answers.update(text=Left(Concat(Value(new), Substr("text", len(old) + 1)), LONGEST_LABEL))


def _move_failures(team_id: int, old: str, new: str) -> None:
    reasons = Reason.objects.filter(team=team_id, is_metric=True, title=old)
    calls = Call.objects.filter(pk__in=reasons.filter(regrade=None).values("call"), kind=Call.Kind.PRODUCTION)
    tallying.mark(team_id, calls.values_list("pk", flat=True))
    headline = Left(Concat(Value(new), Substr("headline", len(old) + 1)), 500)
    calls.filter(headline__startswith=f"{old}: ").update(headline=headline)
    reasons.update(title=new)
    for regrade in Regrade.objects.filter(team=team_id, tally__contains=json.dumps(old)).select_for_update(no_key=True):
        tally = {new if name == old else name: outcomes for name, outcomes in json.loads(regrade.tally).items()}
        Regrade.objects.filter(pk=regrade.pk).update(tally=json.dumps(tally))
