"""Spreading work that needs only the processor over the machine's cores."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
MOST_PROCESSES = 4  # more would only wait for the one that feeds them
_work: Callable[[Any], Any]  # set in the helper processes alone


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_on_all_cores(work: Callable[[Item], Result], items: Iterable[Item], ahead: int) -> Generator[Result]:
    """Like `map`, but up to `ahead` items are worked on before they are asked for.

    The helpers are forked, since fresh ones would take as long to start as they save. So `work` can be any function,
    but must not use the database or anything else that it would share with this process.
    """
    processes = min(usable_cores(), MOST_PROCESSES)
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), initializer=_begin, initargs=(work,))
    waiting: deque[Future[Result]] = deque()
    try:
        for item in items:
            waiting.append(pool.submit(_do, item))
            if len(waiting) > ahead:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _begin(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    give_way_to_parent(niceness=5)


def _do(item: Any) -> Any:
    return _work(item)


def give_way_to_parent(niceness: int) -> None:
    """For a helper process. Ctrl-C is the parent's to handle, and a parent that is killed cannot stop its helpers."""
    os.nice(niceness)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with, args=[os.getppid()], daemon=True).start()


def _leave_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(0)
