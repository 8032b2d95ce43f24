"""Finding that a new topic is one that the agent already has in another language.

English and the other languages have a model each, so a few openings of both are read by the multilingual one.
"""

import numpy as np
from django.db.models import QuerySet

from evaluations.insights.topics import clustering
from evaluations.insights.topics.embedding import embedder_for
from evaluations.insights.topics.extra import UnusableModel
from evaluations.models import Agent, Opening

SAMPLE = 12
SAME = 0.75  # the similarity of two centres


def same_topics(agent: Agent, is_english: bool, groups: list[list[int]]) -> list[int | None]:
    """For each group of calls, the topic that it translates, if there is one."""
    others = Opening.objects.filter(agent=agent, is_english=not is_english, state=Opening.State.ANCHOR)
    topics = list(others.order_by("topic").values_list("topic", flat=True).distinct()) if groups else []
    if not topics:
        return [None] * len(groups)
    try:
        theirs = _centres([others.filter(topic=topic) for topic in topics])
        ours = _centres([Opening.objects.filter(pk__in=calls) for calls in groups])
    except UnusableModel:  # people can still merge the two
        return [None] * len(groups)
    nearest = clustering.place(ours, theirs, near=SAME).groups
    return [None if number == clustering.NOWHERE else topics[number] for number in nearest]


def _centres(groups: list[QuerySet[Opening]]) -> np.ndarray:
    embedder = embedder_for(is_english=False)
    samples = [list(group.order_by("pk").values_list("text", flat=True)[:SAMPLE]) for group in groups]
    # A group's calls may all have been erased a moment ago.
    return clustering.unit(np.array([embedder.openings(texts or [""]).mean(axis=0) for texts in samples]))
