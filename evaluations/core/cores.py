"""Spreading a command's work over the machine's cores."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Set
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
MOST_PROCESSES = 8  # more would only wait for the one that feeds them
REQUESTS_A_PROCESS = 250  # at once; with fewer, a process is mostly idle
HELPER_NICENESS = 5
_work: Callable[[Any], Any]  # set in the helper processes alone


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def processes_for(concurrency: int, *, asks_the_judge: bool) -> int:
    """They share `concurrency`. A process that waits for the judge half of the time leaves its core to another."""
    if asks_the_judge:
        wanted = min(concurrency // REQUESTS_A_PROCESS, 2 * usable_cores())
    else:
        wanted = min(concurrency, usable_cores())
    return max(1, min(wanted, MOST_PROCESSES))


def map_in_processes(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    processes: int,
    keys_of: Callable[[Item], Set[str]] = lambda _: frozenset(),
    before_forking: Callable[[], None] = lambda: None,
) -> Generator[Result]:
    """Like `map`, but it works ahead. Items that share a key are worked on one after the other.

    The helpers are forked, since fresh ones would take as long to start as they save. So `work` can be any function,
    but must open its own connections.
    """
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), initializer=_begin, initargs=(work,))
    waiting: deque[tuple[Future[Result], Set[str]]] = deque()
    try:
        for number, item in enumerate(items):
            keys = keys_of(item)
            while len(waiting) >= 2 * processes or any(keys & earlier for _, earlier in waiting):
                yield waiting.popleft()[0].result()
            if number == 0:
                before_forking()
            waiting.append((pool.submit(_do, item), keys))
        while waiting:
            yield waiting.popleft()[0].result()
    finally:
        pool.shutdown(cancel_futures=True)


def _begin(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    give_way_to_parent(HELPER_NICENESS)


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
