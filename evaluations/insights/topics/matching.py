"""Finding the topic that each scenario's caller would fall under."""

from collections import defaultdict

from evaluations.core.call import CallRecord, Speech
from evaluations.insights.topics import clustering
from evaluations.insights.topics.coverage import Coverage, scenarios_for, state_of_library
from evaluations.insights.topics.embedding import embedder_for
from evaluations.insights.topics.openings import opening_of
from evaluations.insights.topics.vectors import Centres, centres_of
from evaluations.models import Agent
from scenarios_app.models import ScenarioVersion
from scenarios_app.spec.scenario import Scenario

MOST_VARIATIONS = 10
COVERS = 0.55  # stricter than for a call, since a gap that is hidden is worse than one that is shown in error


def coverage_of(agent: Agent, before: Coverage) -> Coverage:
    """Scenarios are embedded again only if they or the topics have changed."""
    centres = {is_english: centres_of(agent, is_english) for is_english in (True, False)}
    typical = {
        topic: call for its in centres.values() for topic, call in zip(its.topics, its.typical_calls, strict=True)
    }
    library, topics = state_of_library(agent), sorted(typical)
    is_unchanged = (library, topics) == (before.library, before.topics)
    scenarios = before.scenarios if is_unchanged else _scenarios_by_topic(agent, centres)
    return Coverage(library=library, topics=topics, scenarios=scenarios, typical_calls=typical)


def _scenarios_by_topic(agent: Agent, centres: dict[bool, Centres]) -> dict[int, list[int]]:
    found = defaultdict(list)
    for version in ScenarioVersion.objects.filter(pk__in=scenarios_for(agent).values("current")).order_by("owner"):
        spec = version.spec
        is_english = spec.language.lower().startswith("en")
        texts = {_opening(variant) for variant in spec.variants[:MOST_VARIATIONS]} - {""}
        if not texts or not centres[is_english].topics:
            continue
        vectors = embedder_for(is_english).openings(list(texts))
        for number in set(clustering.place(vectors, centres[is_english].means, COVERS).groups) - {clustering.NOWHERE}:
            found[centres[is_english].topics[number]].append(version.owner_id)
    return found


def _opening(scenario: Scenario) -> str:
    """From the caller's script, or else their goal, or else the description."""
    events = []
    for turn in scenario.input.script:
        events.append(Speech(type="speech", speaker="caller", text=turn.say or ""))
        events.append(Speech(type="speech", speaker="agent", text=""))
    caller = scenario.input.simulated_caller
    return opening_of(CallRecord(events=events)) or (caller.goal if caller else scenario.description)
