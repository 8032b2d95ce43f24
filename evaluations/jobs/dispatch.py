"""Handing a job to whoever works. The database is the record, so a job that is lost here is offered again."""

import logging
import signal
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Protocol

from django.conf import settings
from django.db import transaction

logger = logging.getLogger(__name__)
Job = Callable[..., None]


class Flag:
    """Like `threading.Event`, but with no lock, so that a signal handler can set it while its own thread waits."""

    _is_set = False

    def set(self) -> None:
        self._is_set = True

    def set_on(self, *signals: signal.Signals) -> None:
        for number in signals:
            signal.signal(number, lambda *_: self.set())

    def is_set(self) -> bool:
        return self._is_set

    def wait(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not self._is_set and (left := deadline - time.monotonic()) > 0:
            time.sleep(min(left, 0.1))
        return self._is_set


# Set when this process has been asked to stop, so that a long job puts its work back and returns.
stopping = Flag()


class LocalWorker(Protocol):
    def takes(self, job: Job) -> bool: ...

    def submit(self, queue: str, job: Job, *args: Any) -> bool: ...


embedded: LocalWorker | None = None
_quiet_until: dict[Job, float] = {}


@contextmanager
def logged(job: str) -> Iterator[None]:
    began = time.monotonic()
    yield
    seconds = round(time.monotonic() - began, 3)
    logger.info("%s took %s s", job, seconds, extra={"job": job, "seconds": seconds})


@cache
def _queue(name: str) -> Any:
    """django-rq would connect anew each time."""
    import django_rq

    return django_rq.get_queue(name)


def enqueue(job: Job, *args: Any, queue: str = "default", copies: int = 1, at_most_every: float = 0) -> bool:
    """False if the job was not delivered. `copies` asks for several workers where there are several.

    Redis is not told again within `at_most_every` seconds. The next message or the tick offers that work.
    """
    assert not transaction.get_connection().in_atomic_block, "a worker could start before the commit"
    if embedded and embedded.takes(job):
        return embedded.submit(queue, job, *args)
    if not settings.REDIS_URL:
        return False
    if at_most_every:
        if time.monotonic() < _quiet_until.get(job, 0):
            return False
        _quiet_until[job] = time.monotonic() + at_most_every
    import redis

    try:
        target = _queue(queue)
        waiting = set(target.get_job_ids())
        for copy in range(copies):
            # RQ's own `unique` would also refuse an id whose job has ended.
            name = "-".join(map(str, [job.__name__, *args, copy]))
            if not any(job_id.startswith(f"{name}-") for job_id in waiting):
                target.enqueue(job, *args, job_id=f"{name}-{uuid.uuid4().hex[:8]}", result_ttl=0, failure_ttl=86_400)
    except redis.RedisError as error:
        logger.warning("Redis did not take a job, which will be offered again: %s", error)
        return False
    return True


def is_reachable() -> bool:
    """Whether a job could be delivered."""
    if not settings.REDIS_URL:
        return True
    import redis

    try:
        return bool(_queue("default").connection.ping())
    except redis.RedisError:
        return False
