"""A topic's trend and name, which need no model."""

from collections import Counter
from datetime import date, timedelta

import pytest

from evaluations.insights.topics import phrases, reading, tallies
from evaluations.models import Agent, Topic, TopicSummary

LAST_DAY = date(2026, 3, 31)


@pytest.mark.parametrize(
    ("calls_lately", "days_ago", "direction", "since"),
    [(6, 10, "rising", date(2026, 3, 22)), (6, 20, "rising", date(2026, 3, 12)), (1, 10, "steady", date(2026, 3, 25))],
)
def test_a_surge_is_shown_from_its_own_day_whatever_the_week(team, calls_lately, days_ago, direction, since):
    agent = Agent.objects.create(team=team, name="Line")
    topic = Topic.objects.create(team=team, agent=agent)
    its = {LAST_DAY - timedelta(days=age): calls_lately if age < days_ago else 1 for age in range(30)}
    counted = {
        topic.pk: {day: Counter(calls=calls) for day, calls in its.items()},
        tallies.NO_TOPIC: {day: Counter(calls=20 - calls) for day, calls in its.items()},
    }
    summary = TopicSummary(agent=agent, tallies=tallies.DOCUMENT.dump_json(counted).decode())

    trend = reading.figures_of(summary, None)[0].trend

    assert (trend.direction, trend.since) == (direction, since)
    assert (trend.before.value, trend.now.value) == (0.05, calls_lately / 20)


@pytest.mark.parametrize("preposition", ["under", "before", "without", "near"])
def test_a_preposition_is_no_part_of_a_name(preposition):
    callers = [[f"A table for two, {preposition} {name}."] for name in ("Lee", "Roy", "Diaz")]
    assert phrases.name_from(phrases.best_phrases(phrases.shared_phrases(callers), [])) == "Table"
