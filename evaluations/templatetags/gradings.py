"""A call's list of gradings."""

from typing import Any

from django import template

from evaluations.models import Call, Grading, MetricVersion
from evaluations.storage.metric_names import versions_in

register = template.Library()


@register.simple_tag
def gradings_with_versions(call: Call) -> list[tuple[Grading, list[Any]]]:
    """The latest first, each with the versions of the metrics that it used."""
    library = list(MetricVersion.objects.filter(team=call.team_id))
    gradings = call.gradings.order_by("-pk").prefetch_related("scorecard", "regrade")
    return [(each, versions_in(each.scorecard.spec, library) if each.scorecard else []) for each in gradings]
