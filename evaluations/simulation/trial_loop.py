"""Trials on an event loop in a thread of their own, so that a slow database never shows in their timings."""

import asyncio
import queue
import threading
from collections import deque
from collections.abc import Collection, Coroutine
from contextlib import suppress
from typing import Any, Self, TypeVar

import uvloop

from evaluations.connectors.voice import VoiceConnector
from evaluations.core.stages import Setting
from evaluations.simulation.plan import LIVE_CALLS_A_WORKER, Attempt, Plan, Task
from evaluations.simulation.trial_runner import TrialRunner

Result = TypeVar("Result")
TrialToPlay = tuple[int, Task, str, Setting | None]


class TrialLoop:
    """Every method is for the thread that made it. `held` counts the trials that were given and not yet collected."""

    def __init__(self, plan: Plan, tasks: Collection[Task] = ()) -> None:
        self.held = 0
        self._at_once = 0
        self._spare: deque[TrialToPlay] = deque()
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

    @property
    def spares(self) -> int:
        return len(self._spare)

    def start(self, trials: list[TrialToPlay], at_once: int) -> None:
        """Trials beyond `at_once` are spares. Each takes the place of one that ends."""
        self.held += len(trials)
        self._on_loop(self._add(trials, at_once))

    def collect(self, seconds: float) -> list[Attempt]:
        """All that have finished, after waiting up to `seconds` for the first, or until one needs the judge."""
        found = []
        with suppress(queue.Empty):
            found.append(self._finished.get(timeout=seconds))
            while True:
                found.append(self._finished.get_nowait())
        tasks = [task for task in found if task]
        self.held -= len(tasks)
        return [task.result() for task in tasks]

    def take_back_spares(self) -> list[int]:
        """The ids of the trials that have not begun, and now will not."""
        ids = self._on_loop(self._drop_spares())
        self.held -= len(ids)
        return ids

    def interrupt(self) -> None:
        self._on_loop(self._interrupt())

    def _on_loop(self, work: Coroutine[Any, Any, Result]) -> Result:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _add(self, trials: list[TrialToPlay], at_once: int) -> None:
        self._spare += trials
        self._at_once = at_once
        self._fill()

    def _fill(self) -> None:
        while self._spare and len(self._tasks) < self._at_once:
            self._tasks.add(task := self._loop.create_task(self._runner.play(*self._spare.popleft())))
            task.add_done_callback(self._end)

    def _end(self, task: asyncio.Task[Attempt]) -> None:
        self._tasks.discard(task)
        self._finished.put(task)
        if task.cancelled() or task.exception() or task.result().may_stop_the_run:
            self._at_once -= 1
        self._fill()

    async def _drop_spares(self) -> list[int]:
        ids = [trial_id for trial_id, *_ in self._spare]
        self._spare.clear()
        return ids

    async def _interrupt(self) -> None:
        self._at_once = 0
        await asyncio.sleep(0)  # a task cancelled before its first step would return no attempt
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
