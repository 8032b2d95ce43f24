"""The part of the insights job that gives topics to an agent's production calls."""

from django.db.models import Exists, OuterRef

from evaluations.insights.topics import extra, naming, tallies
from evaluations.models import Agent, Opening, Topic, TopicSummary


def advance(agent: Agent, seconds: float) -> bool:
    """True once nothing waits that can be done. Only the holder of the agent's lease may call it."""
    if not extra.why_unavailable():
        from evaluations.insights.topics.turn import Turn  # it needs the extra

        if not Turn(agent, seconds).take():
            return False
    # These need no model, so that an erasure reaches topics that were found before it was turned off.
    _drop_empty_topics(agent)
    naming.name_topics(agent)
    counted = tallies.DOCUMENT.dump_json(tallies.count_calls(agent)).decode()
    TopicSummary.objects.filter(agent=agent).update(tallies=counted)
    return True


def _drop_empty_topics(agent: Agent) -> None:
    own = Opening.objects.filter(topic=OuterRef("pk"))
    merged = Opening.objects.filter(topic__merged_into=OuterRef("pk"))
    Topic.objects.filter(~Exists(own), ~Exists(merged), agent=agent).delete()
