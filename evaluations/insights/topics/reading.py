"""Topics and their figures, for pages, findings and programs. Nothing here needs the topics extra."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from django.utils import timezone

from evaluations.core.statistics import Rate, wilson
from evaluations.insights.search.evidence import Share
from evaluations.insights.search.shifts import shift_among
from evaluations.insights.topics import tallies
from evaluations.insights.topics.coverage import Coverage
from evaluations.models import Agent, Call, Topic, TopicSummary
from evaluations.storage.counting import MONEY_UNIT

WEEK = timedelta(days=7)
NEARLY_ALL = 0.95
WOULD_HAVE_SHOWN = 5  # calls that a topic would have had before, at its present share, if it were not new
ByDay = dict[date, Counter[str]]


@dataclass(frozen=True)
class Trend:
    """A topic's share of calls before the day `since`, and from that day on."""

    since: date
    before: Rate
    now: Rate

    @property
    def direction(self) -> str:
        """Empty if one of the two has no calls. A move counts once the two intervals no longer overlap."""
        if self.before.low is None or self.before.high is None or self.now.low is None or self.now.high is None:
            return ""
        if self.now.low > self.before.high:
            return "rising"
        return "falling" if self.now.high < self.before.low else "steady"


@dataclass(frozen=True)
class TopicFigures:
    """`topic` is None for the calls that have none. `ids` are its own and those that are merged into it."""

    topic: Topic | None
    ids: list[int]
    counts: Counter[str]
    share: float
    trend: Trend
    is_new: bool

    @property
    def calls(self) -> int:
        return self.counts["calls"]

    @property
    def pass_rate(self) -> Rate:
        return wilson(self.counts["passed"], self.counts["passed"] + self.counts["failed"])

    @property
    def cost_per_success_usd(self) -> float | None:
        counts = self.counts
        is_known = counts["priced"] and (counts["cost_usd"] or not counts["unpriced"])
        return counts["cost_usd"] / MONEY_UNIT / counts["passed"] if is_known and counts["passed"] else None


def summary_of(agent: Agent) -> TopicSummary:
    return TopicSummary.objects.filter(agent=agent).first() or TopicSummary(agent=agent)


def coverage_in(summary: TopicSummary) -> Coverage:
    return Coverage.model_validate_json(summary.coverage or "{}")


def figures_of(summary: TopicSummary, since: date | None) -> list[TopicFigures]:
    """Largest first, and last those with no topic."""
    topics = Topic.objects.filter(agent=summary.agent_id).in_bulk()
    shown_as = {pk: topic.merged_into_id or pk for pk, topic in topics.items()}
    by_topic = defaultdict[int, ByDay](lambda: defaultdict(Counter))
    everyone: ByDay = defaultdict(Counter)
    for pk, days in tallies.DOCUMENT.validate_json(summary.tallies or "{}").items():
        for day, counts in days.items():
            by_topic[shown_as.get(pk, tallies.NO_TOPIC)][day].update(counts)
            everyone[day]["calls"] += counts["calls"]
    all_calls = _total(everyone, since)["calls"]
    found = []
    for pk, days in by_topic.items():
        if counts := _total(days, since):
            ids = [part for part, whole in shown_as.items() if whole == pk]
            is_new = pk in topics and _is_new(topics[pk], days, everyone)
            share, trend = counts["calls"] / all_calls, _trend(days, everyone, since)
            found.append(TopicFigures(topics.get(pk), ids, counts, share, trend, is_new))
    return sorted(found, key=lambda figures: (not figures.topic, -figures.calls, figures.ids))


def _total(days: ByDay, since: date | None = None, before: date | None = None) -> Counter[str]:
    total = Counter[str]()
    for day, counts in days.items():
        if (not since or day >= since) and (not before or day < before):
            total.update(counts)
    return total


def _latest_week(everyone: ByDay) -> date:
    return max(everyone) - WEEK + timedelta(days=1)


def _trend(days: ByDay, everyone: ByDay, since: date | None) -> Trend:
    """The change that a finding would name for this period. Without one, the latest week against the week before."""
    if shift := shift_among(_shares_from_each_day(days, everyone, since)):
        first_day, parting_day = shift.first_day, shift.since
    else:
        parting_day = _latest_week(everyone)
        first_day = parting_day - WEEK
    spans = ((first_day, parting_day), (parting_day, None))
    before, now = (wilson(_total(days, *span)["calls"], _total(everyone, *span)["calls"]) for span in spans)
    return Trend(parting_day, before, now)


def _shares_from_each_day(days: ByDay, everyone: ByDay, since: date | None) -> dict[date, Share]:
    shares, hits, calls = {}, 0, 0
    for day in sorted(everyone, reverse=True):
        if since and day < since:
            break
        hits += days[day]["calls"] if day in days else 0
        calls += everyone[day]["calls"]
        shares[day] = Share(hits, calls)
    return shares


def _is_new(topic: Topic, days: ByDay, everyone: ByDay) -> bool:
    """It was found this week among new calls, or its calls show that it began in the latest week."""
    if topic.came_later and topic.found_at > timezone.now() - WEEK:
        return True
    start = _latest_week(everyone)
    lately = _total(days, start)["calls"]
    expected_before = lately / _total(everyone, start)["calls"] * _total(everyone, before=start)["calls"]
    return lately >= NEARLY_ALL * _total(days)["calls"] and expected_before >= WOULD_HAVE_SHOWN


def topic_names(agent: Agent) -> dict[int, str]:
    return {topic.pk: str(topic) for topic in Topic.objects.filter(agent=agent, merged_into=None)}


def topics_json(agent: Agent, since: date | None, with_calls: bool) -> list[dict[str, Any]]:
    summary = summary_of(agent)
    coverage = coverage_in(summary)
    listed = []
    for figures in figures_of(summary, since):
        if not figures.topic:
            continue
        trend = figures.trend
        listed.append(
            {
                "id": figures.topic.pk,
                "name": str(figures.topic),
                "is_new": figures.is_new,
                "calls": figures.calls,
                "share": figures.share,
                "pass_rate": figures.pass_rate.model_dump(),
                "cost_per_success_usd": figures.cost_per_success_usd,
                "trend": {
                    "direction": trend.direction or None,
                    "since": trend.since.isoformat(),
                    "before": trend.before.value,
                    "now": trend.now.value,
                },
                "scenarios": len(coverage.scenarios_of(figures.ids)),
                **({"call_ids": _source_ids(agent, figures.ids, since)} if with_calls else {}),
            }
        )
    return listed


def _source_ids(agent: Agent, topics: list[int], since: date | None) -> list[str]:
    calls = Call.objects.filter(evidence__opening__topic__in=topics).order_by("pk")
    if since:
        calls = calls.filter(started_at__gte=datetime.combine(since, time(), agent.team.zone))
    return list(calls.values_list("external_id", flat=True))
