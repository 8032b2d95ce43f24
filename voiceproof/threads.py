"""Trials and the judge run event loops, and the caller's thread may have one running already."""

import threading
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import takewhile
from typing import TypeVar

Result = TypeVar("Result")


def in_a_thread(work: Callable[[threading.Event], Result]) -> Result:
    """`work` is given an event that is set when the caller is interrupted, as by Ctrl+C."""
    interrupted = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(work, interrupted).result()
        finally:
            interrupted.set()


def until_interrupted(results: Generator[Result], interrupted: threading.Event) -> list[Result]:
    with closing(results):
        return list(takewhile(lambda _: not interrupted.is_set(), results))
