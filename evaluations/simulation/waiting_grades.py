"""Trials' grades that wait for the judge's readings, which only the thread that has the database can fetch."""

import asyncio
import queue
from concurrent.futures import Future

from evaluations.core.results import Grade
from evaluations.grading.doubts import OpenGrade, Readings, settled


class WaitingGrades:
    def __init__(self) -> None:
        self._queue: queue.SimpleQueue[tuple[OpenGrade, Future[Grade]]] = queue.SimpleQueue()

    @property
    def is_empty(self) -> bool:
        return self._queue.empty()

    async def wait_for(self, grade: OpenGrade) -> Grade:
        future: Future[Grade] = Future()
        self._queue.put((grade, future))
        return await asyncio.wrap_future(future)

    def settle(self, readings: Readings) -> None:
        """Trials that were stopped while they waited are left out."""
        taken = [self._queue.get() for _ in range(self._queue.qsize())]
        waiting = {grade: future for grade, future in taken if future.set_running_or_notify_cancel()}
        for future, grade in zip(waiting.values(), settled(list(waiting), readings), strict=True):
            future.set_result(grade)
