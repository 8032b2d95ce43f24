"""A process that a worker starts when it has more to do than one core can. It ends by itself."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from subprocess import Popen

from evaluations.jobs.dispatch import stopping

logger = logging.getLogger(__name__)
REST_SECONDS = 60  # after one has failed, as for want of memory, the worker does the work itself


class Helper:
    def __init__(self, is_needed: Callable[[], bool]) -> None:
        self._is_needed = is_needed
        self._start: Callable[[], Popen[bytes]] | None = None
        self._process: Popen[bytes] | None = None
        self._rests_until = 0.0
        self._lock = threading.Lock()

    @contextmanager
    def allowed(self, start: Callable[[], Popen[bytes]], stop: Callable[[Popen[bytes]], None]) -> Iterator[None]:
        """Outside this block, as in a web process or a command, no helper is started."""
        self._start = start
        try:
            yield
        finally:
            with self._lock:
                process, self._process, self._start = self._process, None, None
            if process:
                stop(process)

    def takes_over(self) -> bool:
        """Whether it is doing the work. It is started if it is needed."""
        with self._lock:
            if self._process and self._process.poll() is not None:
                if self._process.returncode:
                    self._rest(f"ended with status {self._process.returncode}")
                self._process = None
            may_start = not (self._process or stopping.is_set()) and time.monotonic() >= self._rests_until
            if self._start and may_start and self._is_needed():
                try:
                    self._process = self._start()
                except OSError as error:
                    self._rest(f"could not be started ({error})")
            return bool(self._process)

    def _rest(self, what_happened: str) -> None:
        logger.warning("A helper process %s, so the worker goes on alone.", what_happened)
        self._rests_until = time.monotonic() + REST_SECONDS
