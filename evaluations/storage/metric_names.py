"""A grading holds its metrics as they were. This finds them in the library, whatever they are called now."""

from collections.abc import Iterable

from pydantic_core import from_json

from evaluations.grading.scorecard import Scorecard
from evaluations.models import Metric, MetricVersion
from scenarios_app.spec.metrics import SCORECARD_FIELDS


def names_of(metric: Metric) -> set[str]:
    return {from_json(document)["name"] for document in metric.versions.values_list("document", flat=True)}


def metrics_named(team_id: int, names: Iterable[str]) -> dict[str, Metric]:
    """For each name, the metric that has it, or else the one that had it last."""
    wanted = set(names)
    found = {row.name: row for row in Metric.objects.filter(team=team_id, name__in=wanted)}
    if former := wanted - set(found):
        versions = MetricVersion.objects.filter(team=team_id).order_by("pk").values_list("document", "owner")
        owners = {name: owner for document, owner in versions if (name := from_json(document)["name"]) in former}
        rows = Metric.objects.in_bulk(owners.values())
        found |= {name: rows[owner] for name, owner in owners.items()}
    return found


def present_names(team_id: int, names: Iterable[str]) -> dict[str, str]:
    """A name that the library never had stays as it is."""
    unchanged = {name: name for name in names}
    return unchanged | {name: row.name for name, row in metrics_named(team_id, unchanged).items()}


def versions_in(card: Scorecard, library: Iterable[MetricVersion]) -> list[tuple[str, MetricVersion | None]]:
    """Each metric's name, with the latest version that reads the same. A metric from a file may have none."""
    latest_first = sorted(library, key=lambda version: -version.pk)
    found = {}
    for _, metric in card.slots():
        its_own = metric.model_dump(exclude=set(SCORECARD_FIELDS))
        namesakes = (version for version in latest_first if version.spec.name == metric.name)
        same = (each for each in namesakes if each.spec.model_dump(exclude=set(SCORECARD_FIELDS)) == its_own)
        found[metric.name] = next(same, None)
    return list(found.items())
