"""Work that would keep a web request waiting. A page starts a task, a worker does it, and the page polls for it."""

import json
import logging
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.module_loading import import_string
from pydantic_core import to_json

from evaluations.jobs import presence
from evaluations.jobs.claiming import MOST_ATTEMPTS, await_database, claimed, due
from evaluations.jobs.dispatch import enqueue
from evaluations.models import Call, PageTask
from scenarios_app import publishing, vault
from scenarios_app.models import Scenario, Team
from scenarios_app.spec.base import BadInput

logger = logging.getLogger(__name__)
QUEUE = "quick"
LONGEST_KEPT = timedelta(days=1)
TEST_KEPT = timedelta(minutes=10)
INTERRUPTED = "The worker stopped before this was finished. Try again."
BROKE = "This could not be finished, because of a fault in Voiceproof. The worker's log has the details."


class Kind(NamedTuple):
    """`work` names a function that takes the task, and returns a result for JSON or raises `BadInput`.

    Work that `saves` something waits for a worker however long that takes, and is begun again if its worker dies.
    Other work is only for show and may cost money, so it is begun at most once, and not after `kept_for`.
    """

    work: str
    kept_for: timedelta
    saves: bool = False


KINDS = {
    "draft": Kind("evaluations.authoring.agent_drafts.draft_for_page", LONGEST_KEPT),
    "metric_try": Kind("evaluations.scoring.metric_tries.try_for_page", timedelta(hours=1)),
    "uploaded_take": Kind("evaluations.authoring.takes.add_upload", LONGEST_KEPT, saves=True),
    "takes_from_call": Kind("evaluations.review.scenario_from_call.add_takes", LONGEST_KEPT, saves=True),
    "connection_test": Kind("evaluations.runs.connection_test.test_for_page", TEST_KEPT),
    "tool_try": Kind("evaluations.runs.tool_try.try_for_page", TEST_KEPT),
    "model_test": Kind("evaluations.agents.model_tests.test_for_page", TEST_KEPT),
}


class Progress(NamedTuple):
    """A task that has finished has a `result` or a `failure`."""

    task: PageTask
    has_begun: bool = True
    has_finished: bool = True
    result: Any = None
    failure: str = ""

    @property
    def why_waiting(self) -> str:
        """Empty once a worker has begun."""
        if self.has_begun:
            return ""
        return (
            "Waiting for a worker…"
            if presence.has_a_worker()
            else "No worker is running. This will start when one does."
        )


@transaction.atomic
def start(
    kind: str,
    team: Team,
    user: User | None,
    request: Mapping[str, Any],
    *,
    attachment: bytes = b"",
    scenario: Scenario | None = None,
    calls: Iterable[Call] = (),
) -> PageTask:
    """Asking again for work that is still under way gives the same task, so that nothing is paid for twice."""
    asked, now = to_json(request), timezone.now()
    digest = salted_hmac("voiceproof.page_tasks", asked + attachment, algorithm="sha256").hexdigest()
    publishing.lock(team.pk)
    for same in kept(team).filter(kind=kind, scenario=scenario, digest=digest):
        if not progress_of(same).has_finished:
            return same
    task = PageTask.objects.create(
        team=team,
        user=user,
        kind=kind,
        scenario=scenario,
        digest=digest,
        sealed_request=vault.seal(asked),
        sealed_attachment=vault.seal(attachment),
        due_at=now,
        expires_at=None if KINDS[kind].saves else now + KINDS[kind].kept_for,
    )
    task.calls.set(calls)
    transaction.on_commit(offer)
    return task


def kept(team: Team) -> QuerySet[PageTask]:
    return PageTask.objects.filter(team=team).exclude(pk__in=_expired()).defer("sealed_attachment").order_by("pk")


def progress_of(task: PageTask) -> Progress:
    if task.due_at is None:
        return Progress(task, **json.loads(vault.unseal(task.sealed_outcome)))
    is_held = task.token is not None and task.due_at > timezone.now()
    if not is_held and task.attempts >= _most_attempts(task):  # told at once, since no other worker may ever come
        return Progress(task, failure=INTERRUPTED)
    return Progress(task, has_begun=is_held, has_finished=False)


def offer() -> None:
    """Each task is a job of its own, so that a slow one holds up no other."""
    for pk in due(_ready()).order_by("pk").values_list("pk", flat=True):
        enqueue(perform_page_task, pk, queue=QUEUE)


def perform_page_task(pk: int) -> None:
    with claimed(_ready().filter(pk=pk), 1) as ours:
        if not (task := ours.first()):
            return
        outcome = vault.seal(to_json(_outcome_of(task)))
        await_database()
        expires_at = timezone.now() + KINDS[task.kind].kept_for
        ours.update(sealed_outcome=outcome, sealed_attachment=b"", expires_at=expires_at, due_at=None, token=None)


def delete_expired() -> None:
    if _expired().exists():  # a delete of no rows would still take SQLite's write lock
        _expired().only("pk").delete()


def delete_for_calls(calls: Iterable[int]) -> None:
    PageTask.objects.filter(calls__in=calls).only("pk").delete()


def _outcome_of(task: PageTask) -> dict[str, Any]:
    if task.attempts > _most_attempts(task):
        return {"failure": INTERRUPTED}
    try:
        return {"result": import_string(KINDS[task.kind].work)(task)}
    except BadInput as error:
        return {"failure": str(error)}
    except Exception:
        logger.exception("The task %s failed", task)
        return {"failure": BROKE}


def _most_attempts(task: PageTask) -> int:
    return MOST_ATTEMPTS if KINDS[task.kind].saves else 1


def _ready() -> QuerySet[PageTask]:
    """A scenario's tasks go one at a time, so that a large upload leaves room for other people's work."""
    earlier = PageTask.objects.filter(scenario=OuterRef("scenario"), pk__lt=OuterRef("pk"), due_at__isnull=False)
    return PageTask.objects.exclude(Exists(earlier)).exclude(expires_at__lte=timezone.now())


def _expired() -> QuerySet[PageTask]:
    """One that a worker holds is left to finish."""
    now = timezone.now()
    return PageTask.objects.filter(expires_at__lte=now).exclude(due_at__gt=now)
