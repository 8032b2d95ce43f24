"""The job that fetches vendors' recordings, whose addresses soon expire."""

import asyncio
import logging
import time
from concurrent.futures import BrokenExecutor
from typing import Any

from django.conf import settings
from django.db.models import QuerySet

from evaluations.audio import extra
from evaluations.audio.stored import Audio, caller_first
from evaluations.calls import silencing
from evaluations.core.call import CallRecord
from evaluations.jobs import retries
from evaluations.jobs.claiming import claimed
from evaluations.jobs.dispatch import stopping
from evaluations.models import Recording
from evaluations.net.outage import Outage
from scenarios_app.spec.base import BadInput

logger = logging.getLogger(__name__)
AT_ONCE = 4
TURN_SECONDS = 15
MOST_TRIES = 5  # a vendor can send its report before the file is in place


def waiting() -> QuerySet[Recording]:
    return Recording.objects.filter(awaits_masking=False)


def fetch_recordings() -> None:
    deadline = time.monotonic() + TURN_SECONDS
    while time.monotonic() < deadline and not stopping.is_set():
        with claimed(waiting(), AT_ONCE) as ours:
            if not (rows := list(ours.select_related("team", "call__evidence"))):
                return
            fetched = asyncio.run(_all([row.call.evidence.record for row in rows]))
            for row, found in zip(rows, fetched, strict=True):
                _store(row, found, ours)


async def _all(calls: list[CallRecord]) -> list[Audio | BaseException]:
    return await asyncio.gather(*map(_one, calls), return_exceptions=True)


async def _one(call: CallRecord) -> Audio:
    extra.require()
    from evaluations.audio import files, helper_processes
    from evaluations.net.downloads import download

    data = await download(call.recording_url or "", settings.RECORDING_HOSTS)
    return caller_first(await helper_processes.do(files.repack, data), call)


def _store(row: Recording, found: Audio | BaseException, ours: QuerySet[Recording]) -> None:
    if isinstance(found, Audio):
        try:
            silencing.store(row, found, ours)
            return
        except BrokenExecutor as error:  # or it would be fetched again for ever
            found = error
    ours.filter(pk=row.pk).update(**_failure(row, found))


def _failure(row: Recording, found: BaseException) -> dict[str, Any]:
    if not isinstance(found, BadInput | Outage):
        logger.error("Fetching the recording of call %s broke", row.call_id, exc_info=found)
        found = Outage(f"Voiceproof itself broke ({type(found).__name__}).", "lost")
    due_at = retries.next_try(row.attempts, MOST_TRIES) if isinstance(found, Outage) else None
    return {"message": str(found).replace("\0", "")[:500], "due_at": due_at, "token": None}
