"""The stored vectors of an agent's openings."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from evaluations.insights.topics.embedding import embedder_for
from evaluations.models import Agent, Opening

AT_ONCE = 200
IN_USE = (Opening.State.ANCHOR, Opening.State.LOOSE, Opening.State.WAITING)


class Centres(NamedTuple):
    """Each topic that has anchors, with their mean, their number, and the call that is most like the rest."""

    topics: list[int]
    means: np.ndarray
    sizes: list[int]
    typical_calls: list[int]


def embed_some(agent: Agent, is_english: bool) -> bool:
    """False if none needed it. Anchors come first, since after a change of model nothing can be placed without them."""
    for state in IN_USE:
        unembedded = Opening.objects.filter(agent=agent, is_english=is_english, state=state, vector=None)
        if rows := list(unembedded.order_by("-pk")[:AT_ONCE]):
            vectors = embedder_for(is_english).openings([row.text for row in rows])
            for row, vector in zip(rows, vectors, strict=True):
                row.vector = vector.astype(np.float16).tobytes()
            Opening.objects.bulk_update(rows, ["vector"])
            return True
    return False


def matrix_of(stored: Iterable[Any]) -> np.ndarray:
    return np.array([np.frombuffer(vector, np.float16) for vector in stored], np.float32)


def centres_of(agent: Agent, is_english: bool) -> Centres:
    anchors = Opening.objects.filter(agent=agent, is_english=is_english, state=Opening.State.ANCHOR)
    by_topic = defaultdict[int, dict[int, Any]](dict)
    for topic, call, vector in anchors.exclude(vector=None).order_by("pk").values_list("topic", "pk", "vector"):
        by_topic[topic][call] = vector
    means, typical_calls = [], []
    for by_call in by_topic.values():
        vectors = matrix_of(by_call.values())
        means.append(vectors.mean(axis=0))
        typical_calls.append(list(by_call)[(vectors @ means[-1]).argmax()])
    return Centres(list(by_topic), np.array(means), [len(its) for its in by_topic.values()], typical_calls)
