"""The job that visits each connected agent on its platform: it reads the agent, and pulls its new calls."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from evaluations.connectors.hosted.identity import identity_of
from evaluations.jobs import retries
from evaluations.jobs.claiming import claimed
from evaluations.jobs.dispatch import stopping
from evaluations.models import ConnectedAgent
from evaluations.models.fields import storable
from evaluations.net.outage import Outage
from evaluations.platforms import following, pulling, reading, starting, suite_runs
from evaluations.platforms.accounts import identity_followed
from evaluations.platforms.reaching import Reached, reached
from scenarios_app.spec.base import BadInput, Row

logger = logging.getLogger(__name__)
Step = ConnectedAgent.Step
EVERY = timedelta(minutes=2)
TURN_SECONDS = 15
POINTS_ELSEWHERE = (
    "The agent's settings now name another agent or platform, so nothing is pulled. Change them back, or disconnect it."
)


class _TakenOver(Exception):
    """Another worker has the connection, or an admin has removed it."""


def followed() -> QuerySet[ConnectedAgent]:
    return ConnectedAgent.objects.exclude(agent__archived=True)


def sync_platforms() -> None:
    deadline = time.monotonic() + TURN_SECONDS
    while time.monotonic() < deadline and not stopping.is_set():
        with claimed(followed(), 1) as ours:
            if not (connection := ours.first()):
                return
            _visit(connection, ours)


def _visit(connection: ConnectedAgent, ours: QuerySet[ConnectedAgent]) -> None:
    wait = retries.wait_after(connection.attempts)
    try:
        with reached(connection.account) as platform:
            has_more = _Visit(connection, ours, platform).make()
    except (InterfaceError, OperationalError):
        raise
    except _TakenOver:
        return
    except Outage as outage:
        trouble = outage.message
        asked_seconds = min(outage.retry_after or 0, retries.LONGEST_WAIT.total_seconds())
        wait = max(wait, timedelta(seconds=asked_seconds))
    except BadInput as error:
        trouble = str(error)
    except Exception as error:  # one agent's trouble must not hold up the others
        logger.exception("Visiting connected agent %s broke", connection.pk)
        trouble = f"Voiceproof itself broke ({type(error).__name__})."
    else:
        wait = timedelta() if has_more else EVERY
        ours.update(token=None, attempts=0, trouble="", due_at=timezone.now() + wait)
        return
    ours.update(token=None, trouble=storable(trouble, 2000), due_at=timezone.now() + wait)


class _Visit:
    """Each step is stored as it ends, so the page can show it, and a visit that breaks off goes on from there."""

    def __init__(self, connection: ConnectedAgent, ours: QuerySet[ConnectedAgent], platform: Reached) -> None:
        self.connection, self.ours, self.platform = connection, ours, platform

    def make(self) -> bool:
        """Whether there is more to do at once."""
        self._require_the_same_agent()
        try:
            document = self.platform.loop.run(self.platform.client.agent(self.connection.external_id))
        except Outage as outage:
            if self.connection.is_ready and outage.kind != "busy":  # its calls can be there though it is not
                self._pull()
            raise
        self._follow(document)
        self._pull()
        if pulling.waiting(self.connection).exists():
            return True
        if not self.connection.is_ready:
            self._draft(document)
        if self.connection.is_owed_a_run:
            with self._saving() as connection:
                suite_runs.start_owed_run(connection)
        return False

    @contextmanager
    def _saving(self) -> Iterator[ConnectedAgent]:
        """The connection as it is now, since people change it too."""
        with transaction.atomic():
            if not (connection := self.ours.select_for_update(no_key=True).first()):
                raise _TakenOver
            yield connection
            connection.save()
        self.connection = connection

    def _require_the_same_agent(self) -> None:
        agent = self.connection.agent
        if not (agent and agent.current and agent.connector):
            return
        if identity_of(agent.current.spec) != identity_followed(self.connection):
            raise BadInput(POINTS_ELSEWHERE)

    def _follow(self, document: Row) -> None:
        if (fingerprint := reading.fingerprint_of(document)) == self.connection.fingerprint:
            return
        read = reading.converted(document, self.connection.name)
        with self._saving() as connection:
            following.follow(connection, read, fingerprint)
            if connection.step == Step.READING and connection.agent:
                starting.give_scorecard(connection.agent)
                connection.step = Step.PULLING

    def _pull(self) -> None:
        since = pulling.list_calls(self.connection, self.platform)
        with self._saving() as connection:
            connection.calls_since = since
        assert connection.agent
        pulling.fetch_calls(connection, connection.agent, self.platform)
        self.ours.update(pulled_at=timezone.now())

    def _draft(self, document: Row) -> None:
        agent = self.connection.agent
        assert agent
        self.ours.update(step=Step.DRAFTING)
        with self._saving() as connection:
            if not connection.suite:
                starting.give_suite(connection, agent, reading.converted(document, connection.name))
        notes = starting.add_model_drafts(connection, agent)
        with self._saving() as connection:
            connection.suite_notes += notes
            connection.step = Step.READY
