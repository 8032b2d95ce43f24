"""Trials on an event loop in a thread of their own, so that a slow database never shows in their timings."""

import asyncio
import queue
import threading
from collections.abc import Collection, Coroutine
from contextlib import suppress
from typing import Any, Self

import uvloop

from evaluations.connectors.voice import VoiceConnector
from evaluations.core.stages import Setting
from evaluations.simulation.plan import LIVE_CALLS_A_WORKER, Attempt, Plan, Task
from evaluations.simulation.trial_runner import TrialRunner


class TrialLoop:
    """Every method is for the thread that made it."""

    def __init__(self, plan: Plan, tasks: Collection[Task] = ()) -> None:
        self.running = 0
        self._runner = TrialRunner(plan, tasks=tasks)
        self._loop = uvloop.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="trials", daemon=True)
        self._tasks: set[asyncio.Task[Attempt]] = set()
        self._finished: queue.SimpleQueue[asyncio.Task[Attempt] | None] = queue.SimpleQueue()
        if plan.waiting_grades:
            plan.waiting_grades.wake = lambda: self._finished.put(None)

    def __enter__(self) -> Self:
        self._thread.start()
        try:
            self._on_loop(self._runner.__aenter__())
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.interrupt()
        self._on_loop(self._runner.__aexit__())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def limit(self) -> int:
        """How many requests the agent's service will take at once, as far as is known."""
        limit, connector = int(self._runner.throttle.limit), self._runner.connector
        if isinstance(connector, VoiceConnector):
            return min(limit, connector.session_class.most_a_worker or LIVE_CALLS_A_WORKER)
        return limit

    def start(self, trials: list[tuple[int, Task, str, Setting | None]]) -> None:
        self.running += len(trials)
        self._loop.call_soon_threadsafe(self._start, trials)

    def collect(self, seconds: float) -> list[Attempt]:
        """All that have finished, after waiting up to `seconds` for the first, or until one needs the judge."""
        found = []
        with suppress(queue.Empty):
            found.append(self._finished.get(timeout=seconds))
            while True:
                found.append(self._finished.get_nowait())
        tasks = [task for task in found if task]
        self.running -= len(tasks)
        return [task.result() for task in tasks]

    def interrupt(self) -> None:
        self._on_loop(self._interrupt())

    def _on_loop(self, work: Coroutine[Any, Any, Any]) -> None:
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def _start(self, trials: list[tuple[int, Task, str, Setting | None]]) -> None:
        for trial in trials:
            self._tasks.add(task := self._loop.create_task(self._runner.play(*trial)))
            task.add_done_callback(self._tasks.discard)
            task.add_done_callback(self._finished.put)

    async def _interrupt(self) -> None:
        await asyncio.sleep(0)  # a task cancelled before its first step would return no attempt
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
