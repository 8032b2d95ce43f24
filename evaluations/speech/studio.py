"""Helper processes for slow work on sound. In the worker's own process, it would make live calls stutter."""

import asyncio
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

import loky

Result = TypeVar("Result")
HELPERS = min(loky.cpu_count(), 8)
IDLE_SECONDS = 120
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def submit(work: Callable[..., Result], *arguments: Any) -> Future[Result]:
    pool = loky.get_reusable_executor(HELPERS, timeout=IDLE_SECONDS, initializer=_stand_behind, env=ONE_THREAD)
    return pool.submit(work, *arguments)


async def do(work: Callable[..., Result], *arguments: Any) -> Result:
    # Starting a helper takes long enough to be heard.
    return await asyncio.wrap_future(await asyncio.to_thread(submit, work, *arguments))


def _stand_behind() -> None:
    os.nice(15)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with, args=[os.getppid()], daemon=True).start()


def _leave_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(0)
