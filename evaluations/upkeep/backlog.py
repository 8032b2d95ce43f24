"""The work that waits in the database, and the job that takes each kind."""

from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Count, F, Min, Q, QuerySet, Sum
from django.utils import timezone

from evaluations.alerts import notifying, watching
from evaluations.calls import deliveries, fetching, purging, silencing, stored_privacy
from evaluations.insights import refreshing
from evaluations.jobs import page_tasks
from evaluations.jobs.claiming import due
from evaluations.jobs.dispatch import Job
from evaluations.models import (
    Delivery,
    Discard,
    GradingTask,
    Insight,
    JudgeBatch,
    PageTask,
    PrivacyPass,
    Purge,
    Run,
    Watch,
)
from evaluations.platforms import syncing
from evaluations.runs.playing import play_run
from evaluations.scoring import batches, scoring
from evaluations.storage import audio_files
from scenarios_app.models import Team


class Work(NamedTuple):
    label: str
    job: Job
    queue: str
    rows: QuerySet[Any]


class Waiting(NamedTuple):
    """`since` is when the oldest that no worker holds became due."""

    work: Work
    waiting: int
    in_hand: int
    since: datetime | None


def kinds() -> list[Work]:
    arrived = Delivery.objects.filter
    tasks = GradingTask.objects.filter
    return [
        Work("Deliveries to read", deliveries.digest_deliveries, "calls", arrived(is_recording=False)),
        Work("Calls to score", scoring.score_new_calls, "scoring", tasks(regrade=None)),
        Work("Alerts to send", notifying.send_notices, "quick", notifying.ready()),
        Work("Limits to check", watching.check_watches, "quick", Watch.objects.all()),
        Work("Platforms to pull from", syncing.sync_platforms, "default", syncing.followed()),
        Work("Calls to regrade", scoring.score_regrades, "default", tasks(regrade__isnull=False)),
        Work("Judge's batches to collect", batches.collect_batches, "default", JudgeBatch.objects.all()),
        Work("Recordings to transcribe", deliveries.digest_recordings, "default", arrived(is_recording=True)),
        Work("Recordings to fetch", fetching.fetch_recordings, "default", fetching.waiting()),
        Work("Recordings to mask", silencing.mask_recordings, "default", silencing.waiting()),
        Work("Recordings to delete", audio_files.remove_discarded, "default", Discard.objects.all()),
        Work("Passes over stored calls", stored_privacy.pass_over_stored_calls, "default", PrivacyPass.objects.all()),
        Work("Agents to find insights for", refreshing.refresh_insights, "default", Insight.objects.all()),
        Work("Deleted text to purge", purging.purge, "default", Purge.objects.all()),
    ]


def backlog(team: Team | None = None) -> list[Waiting]:
    """With no team, the whole installation's."""
    ours = Q(team=team) if team else Q()
    asked = Work("Drafts, tests and uploads", page_tasks.perform_page_task, page_tasks.QUEUE, PageTask.objects.all())
    return [
        _trials(Run.objects.filter(ours, status__in=Run.ACTIVE)),
        *(_rows(work, work.rows.filter(ours)) for work in [*kinds(), asked]),
    ]


def _rows(work: Work, rows: QuerySet[Any]) -> Waiting:
    held = rows.filter(token__isnull=False, due_at__gt=timezone.now()) if hasattr(rows.model, "token") else rows.none()
    return Waiting(work, in_hand=held.count(), **due(rows).aggregate(waiting=Count("pk"), since=Min("due_at")))


def _trials(runs: QuerySet[Run]) -> Waiting:
    left = runs.aggregate(
        left=Sum(F("planned") - F("saved") - F("passed") - F("failed") - F("inconclusive"), default=0)
    )["left"]
    in_hand = runs.aggregate(held=Count("leases__trials"))["held"]
    since = runs.filter(leases=None).aggregate(since=Min("progress_at"))["since"]
    return Waiting(Work("Trials to play", play_run, "default", runs), left - in_hand, in_hand, since)
