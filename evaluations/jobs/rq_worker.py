"""The RQ worker. It does not fork, since a fork would import the model SDKs again for every job."""

import logging
import threading
import uuid
from typing import Any

import redis
from django.db import close_old_connections
from rq import SimpleWorker
from rq.exceptions import StopRequested
from rq.serializers import JSONSerializer

from evaluations.jobs.dispatch import logged, stopping
from evaluations.jobs.ticker import TICK_SECONDS, tick_until_stopped

logger = logging.getLogger(__name__)


class RqWorker(SimpleWorker):
    max_connection_wait_time = 4.0

    def __init__(self, *args: Any, **options: Any) -> None:
        # `manage.py rqworker` does not pass on the queues' serializer.
        super().__init__(*args, **{**options, "serializer": JSONSerializer})
        self._doing: list[str] = []

    def work(self, *args: Any, **options: Any) -> bool:
        """RQ's own loop ends if Redis is away as a job ends, so it is begun again."""
        ticker = threading.Thread(target=tick_until_stopped, args=[TICK_SECONDS, self._doing.copy], daemon=True)
        ticker.start()
        ends_itself = any(options.get(name) for name in ("burst", "max_jobs", "max_idle_time"))
        while not stopping.is_set():
            try:
                self._work_once(*args, **options)
                self.name = uuid.uuid4().hex  # Redis may still list the old one as living
                if ends_itself:
                    stopping.set()
                else:
                    stopping.wait(TICK_SECONDS)
            except StopRequested:
                break
        ticker.join(TICK_SECONDS)
        return True

    def _work_once(self, *args: Any, **options: Any) -> None:
        try:
            super().work(*args, **options)
        except redis.RedisError as error:
            logger.warning("Redis is away, and will be tried again: %s", error)

    def subscribe(self) -> None:
        """Nothing sends RQ's commands, and the thread that listens for them would outlive a lost connection."""

    def execute_job(self, job: Any, queue: Any) -> Any:
        close_old_connections()
        self._doing.append(name := job.func_name.rpartition(".")[2])
        try:
            with logged(name):
                return super().execute_job(job, queue)
        finally:
            self._doing.clear()
            close_old_connections()

    def handle_warm_shutdown_request(self) -> None:
        stopping.set()
        super().handle_warm_shutdown_request()
