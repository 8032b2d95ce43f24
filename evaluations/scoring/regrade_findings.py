"""What a regrade found, metric by metric."""

import json
from collections import defaultdict
from typing import NamedTuple

from django.db.models import Count
from django.utils.http import urlencode

from evaluations.models import Reason, Regrade


class Failures(NamedTuple):
    """`query` lists just these calls in Call History, which shows one kind of call at a time."""

    calls: int
    kind: str
    query: str


class MetricRow(NamedTuple):
    name: str
    outcomes: dict[str, int]
    failures: list[Failures]


def metric_rows(regrade: Regrade) -> list[MetricRow]:
    """Failures are counted from the rows that Call History filters by, so a deleted call leaves both."""
    groups = Reason.objects.filter(regrade=regrade).values_list("title", "call__kind", "call__superseded")
    failures = defaultdict(list)
    for name, kind, superseded, calls in groups.annotate(calls=Count("call", distinct=True)).order_by("call__kind"):
        filters = {
            "kind": kind,
            "metric": name,
            "regrade": regrade.pk,
            **({"result": "replaced"} if superseded else {}),
        }
        failures[name].append(Failures(calls, "replaced" if superseded else kind, urlencode(filters)))
    return [MetricRow(name, outcomes, failures[name]) for name, outcomes in json.loads(regrade.tally).items()]
