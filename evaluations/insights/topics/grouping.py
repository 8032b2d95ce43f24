"""One step of giving topics to openings that have their vectors. Its cost does not grow with the calls."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from evaluations.insights.topics import clustering, translations
from evaluations.insights.topics.vectors import Centres, centres_of, matrix_of
from evaluations.models import Agent, Call, Opening, Topic

AT_ONCE = 1000
MOST_LOOSE = 1000
MOST_ANCHORS = 200
MOST_TOPICS = 100
FEWEST_CALLS, ENOUGH_CALLS = 5, 25
CALLS_FOR_EACH = 100  # between those two, a new topic needs one call in this many
State = Opening.State


class _Row(NamedTuple):
    call: int
    topic: int | None
    state: str
    vector: bytes | memoryview | None


def ready(agent: Agent, is_english: bool) -> QuerySet[Opening]:
    return Opening.objects.filter(agent=agent, is_english=is_english, state=State.WAITING).exclude(vector=None)


def group_some(agent: Agent, is_english: bool) -> None:
    ours = Opening.objects.filter(agent=agent, is_english=is_english)
    loose = ours.filter(state=State.LOOSE).order_by("-pk")
    rows = [*_rows(ready(agent, is_english).order_by("-pk")[:AT_ONCE]), *_rows(loose[:MOST_LOOSE])]
    if not rows:
        return
    vectors, known = matrix_of(row.vector for row in rows), centres_of(agent, is_english)
    smallest = max(FEWEST_CALLS, ours[: ENOUGH_CALLS * CALLS_FOR_EACH].count() // CALLS_FOR_EACH)
    groups = clustering.new_groups(vectors, known.means, smallest)[: max(MOST_TOPICS - len(known.topics), 0)]
    founders = [[rows[number].call for number in group] for group in groups]
    same_as = translations.same_topics(agent, is_english, founders)
    means = np.array([*known.means, *(vectors[group].mean(axis=0) for group in groups)])
    with transaction.atomic():
        new = [_found_topic(agent, calls, same) for calls, same in zip(founders, same_as, strict=True)]
        _store(rows, clustering.place(vectors, means), known, new)
        forgotten = list(loose.values_list("pk", flat=True)[MOST_LOOSE:])
        ours.filter(pk__in=forgotten).update(state=State.SETTLED, vector=None)


def _rows(openings: QuerySet[Opening]) -> list[_Row]:
    return [_Row(*row) for row in openings.values_list("pk", "topic", "state", "vector")]


def _found_topic(agent: Agent, calls: list[int], same_as: int | None) -> int:
    topics = Topic.objects.filter(agent=agent)
    first = topics.order_by("pk").first()
    later_calls = Call.objects.filter(pk__in=calls, started_at__gt=first.found_at).count() if first else 0
    same = topics.select_for_update(no_key=True).filter(pk=same_as).first() if same_as else None
    return topics.create(
        team_id=agent.team_id,
        agent=agent,
        came_later=later_calls > len(calls) / 2,
        merged_into_id=(same.merged_into_id or same.pk) if same else None,
    ).pk


def _store(rows: list[_Row], placing: clustering.Placing, known: Centres, new: list[int]) -> None:
    topics = [*known.topics, *new]
    anchors = Counter(dict(zip(known.topics, known.sizes, strict=True)))
    moves = defaultdict[tuple[int | None, str], list[int]](list)
    for row, group, is_close in zip(rows, placing.groups, placing.is_close, strict=True):
        topic = None if group == clustering.NOWHERE else topics[group]
        state = State.LOOSE
        if topic and is_close:
            anchors[topic] += 1
            state = State.ANCHOR if anchors[topic] <= MOST_ANCHORS else State.SETTLED
        if (topic, state) != (row.topic, row.state):
            moves[topic, state].append(row.call)
    for (topic, moved_to), calls in moves.items():
        dropped = {"vector": None} if moved_to == State.SETTLED else {}
        Opening.objects.filter(pk__in=calls).update(topic=topic, state=moved_to, **dropped)
