"""Helper processes for slow work on sound. In the worker's own process, it would make live calls stutter."""

import asyncio
import os
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from functools import cache
from multiprocessing.util import Finalize
from typing import Any, TypeVar

import loky

from evaluations.core.cores import give_way_to_parent

Result = TypeVar("Result")
HELPERS = min(loky.cpu_count(), 8)
IDLE_SECONDS = 120
NICENESS = 15
# By default, loky takes a helper that has loaded its models for one that leaks, and starts it again.
ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "3e9"}
_lock = threading.Lock()


@cache
def _pool(process: int) -> Any:
    """One for each process. loky's reusable pool is one for each thread, and every helper loads its own models."""
    pool = loky.ProcessPoolExecutor(
        HELPERS, timeout=IDLE_SECONDS, initializer=give_way_to_parent, initargs=(NICENESS,), env=ENVIRONMENT
    )
    # A process that multiprocessing started, as the web server's are, would wait for idle helpers before it ends.
    Finalize(None, pool.shutdown, kwargs={"kill_workers": True}, exitpriority=100)
    return pool


def submit(work: Callable[..., Result], *arguments: Any) -> Future[Result]:
    with _lock:
        try:
            return _pool(os.getpid()).submit(work, *arguments)
        except BrokenExecutor:  # a helper was killed, as for want of memory
            _pool.cache_clear()
            return _pool(os.getpid()).submit(work, *arguments)


async def do(work: Callable[..., Result], *arguments: Any) -> Result:
    # Starting a helper takes long enough to be heard.
    return await asyncio.wrap_future(await asyncio.to_thread(submit, work, *arguments))
