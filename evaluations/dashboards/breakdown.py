"""A period's figures for each value of a metadata key, and for each tool."""

from collections import Counter, defaultdict
from typing import NamedTuple

from pydantic_core import from_json

from evaluations.core import histogram
from evaluations.core.results import Result
from evaluations.core.statistics import Percentiles, Rate, wilson
from evaluations.dashboards.trends import Figures, Period, Trends, figures
from evaluations.models import GroupTally
from evaluations.storage.counting import CATEGORY_KEY, KEY, TOOL_TIME, UNGROUPED, Counts, as_reviewed
from scenarios_app.models import Team

MOST_ROWS = 1000


class ValueFigures(Figures):
    value: str


class Grouping(Result):
    """`ungrouped` calls have the key, but among too many values. `unlisted` counts the values past the last row."""

    key: str
    values: list[ValueFigures]
    ungrouped: int
    unlisted: int


class ToolFigures(Result):
    """A tool can have several `uses` in one call. `error_rate` is of its uses, and `time` of those that were timed."""

    name: str
    calls: int
    uses: int
    errors: int
    error_rate: Rate
    time: Percentiles


class Keys(NamedTuple):
    categories: list[str]
    others: list[str]


def keys_in(trends: Trends) -> Keys:
    categories = set(trends.counted(CATEGORY_KEY))
    return Keys(sorted(categories), sorted(set(trends.counted(KEY)) - categories))


def grouping(team: Team, trends: Trends, key: str) -> Grouping:
    """The commonest values first."""
    key = key.strip().lower()
    found = _by_value(team, trends.period, key) if key else {}
    commonest = sorted(found, key=lambda value: (-_calls_in(found[value]), value))
    values = []
    for value in commonest[:MOST_ROWS]:
        counts = as_reviewed(found[value]) if trends.period.is_reviewed else found[value]
        values.append(ValueFigures(value=value, **dict(figures(counts))))
    ungrouped = trends.counted(UNGROUPED).get(key, 0)
    return Grouping(key=key, values=values, ungrouped=ungrouped, unlisted=len(found) - len(values))


def tools(team: Team, period: Period) -> list[ToolFigures]:
    """The most used first."""
    found = _by_value(team, period, GroupTally.TOOLS)
    most_used = sorted(found, key=lambda name: (-found[name]["uses"], name))
    return [_tool_figures(name, found[name]) for name in most_used[:MOST_ROWS]]


def _calls_in(counts: Counts) -> int:
    return counts["passed"] + counts["failed"] + counts["inconclusive"] + counts["ungraded"]


def _tool_figures(name: str, counts: Counts) -> ToolFigures:
    bins = {int(key.removeprefix(TOOL_TIME)): n for key, n in counts.items() if key.startswith(TOOL_TIME)}
    return ToolFigures(
        name=name,
        calls=counts["calls"],
        uses=counts["uses"],
        errors=counts["errors"],
        error_rate=wilson(counts["errors"], counts["uses"]),
        time=histogram.percentiles(bins),
    )


def _by_value(team: Team, period: Period, key: str) -> dict[str, Counts]:
    rows = GroupTally.objects.filter(team=team, kind=period.kind, key=key, day__range=(period.since, period.until))
    rows = rows.filter(agent=period.agent) if period.agent else rows
    totals: dict[str, Counts] = defaultdict(Counter)
    for value, document in rows.values_list("value", "document").iterator():
        totals[value].update(from_json(document))
    return totals
