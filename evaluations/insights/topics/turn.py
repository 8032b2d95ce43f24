"""One turn of work on an agent's topics: note openings, embed them, group them, and match scenarios."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from evaluations.insights.topics import extra, grouping, matching, noting, vectors
from evaluations.insights.topics.coverage import Coverage
from evaluations.jobs.dispatch import stopping
from evaluations.models import Agent, Opening, TopicSummary

logger = logging.getLogger(__name__)
MOST_NOTED = 20_000


class Turn:
    """Each part is stored as it is done, so the next turn goes on from there."""

    def __init__(self, agent: Agent, seconds: float) -> None:
        self._agent = agent
        self._deadline = time.monotonic() + seconds
        self._has_worked = False
        self._troubles: set[str] = set()
        self._summary, _ = TopicSummary.objects.get_or_create(team_id=agent.team_id, agent=agent)

    def take(self) -> bool:
        """False if time ran out."""
        self._follow_models()
        if not (self._note() and self._group(is_english=True) and self._group(is_english=False)):
            return False
        self._match_scenarios()
        return True

    def _may_go_on(self) -> bool:
        """The first piece of work is always done, so that every turn gets somewhere."""
        is_over = self._has_worked and (time.monotonic() > self._deadline or stopping.is_set())
        return not is_over

    @transaction.atomic
    def _follow_models(self) -> None:
        """With another model the anchors are embedded again, and so the topics stay."""
        models = [extra.model_for(is_english) for is_english in (True, False)]
        if models != self._summary.embedded_with:
            Opening.objects.filter(agent=self._agent, state__in=vectors.IN_USE).update(vector=None)
            self._summary.embedded_with, self._summary.coverage = models, ""
            self._summary.save()

    def _note(self) -> bool:
        ids = noting.unread_calls(self._agent, MOST_NOTED)
        for first in range(0, len(ids), noting.AT_ONCE):
            if not self._may_go_on():
                return False
            noting.note_openings(self._agent, ids[first : first + noting.AT_ONCE])
            self._has_worked = True
        return len(ids) < MOST_NOTED

    def _group(self, is_english: bool) -> bool:
        openings = Opening.objects.filter(agent=self._agent, is_english=is_english, state__in=vectors.IN_USE)
        if openings[: grouping.FEWEST_CALLS].count() < grouping.FEWEST_CALLS:
            return True  # no model is fetched for a stray call
        with self._noting_trouble():
            while self._may_go_on():
                if not self._group_some(is_english):
                    return True
                self._has_worked = True
            return False
        return True

    def _group_some(self, is_english: bool) -> bool:
        """False if nothing was left. Groups are better found among many, so a full step is embedded first."""
        ready = grouping.ready(self._agent, is_english)
        if ready[: grouping.AT_ONCE].count() < grouping.AT_ONCE and vectors.embed_some(self._agent, is_english):
            return True
        if not ready.exists():
            return False
        grouping.group_some(self._agent, is_english)
        return True

    def _match_scenarios(self) -> None:
        summary = self._summary
        with self._noting_trouble():
            before = Coverage.model_validate_json(summary.coverage or "{}")
            summary.coverage = matching.coverage_of(self._agent, before).model_dump_json()
        summary.trouble = " ".join(sorted(self._troubles))
        summary.save()

    @contextmanager
    def _noting_trouble(self) -> Iterator[None]:
        try:
            yield
        except extra.UnusableModel as error:
            logger.warning("%s", error)
            self._troubles.add(str(error))
