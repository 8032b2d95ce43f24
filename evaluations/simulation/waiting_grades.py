"""Trials that wait for the judge, which only the thread that has the database can ask."""

import asyncio
import queue
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, Protocol, TypeVar

from evaluations.core.call import CallRecord
from evaluations.core.results import Grade
from evaluations.grading.doubts import OpenGrade, Readings, settled
from evaluations.grading.scorecard import Scorecard
from evaluations.grading.scoring import Judgement

Asked = TypeVar("Asked")
Answer = TypeVar("Answer")
Case = tuple[CallRecord, Scorecard]


class CaseJudge(Protocol):
    def judge_each(self, cases: Sequence[Case]) -> list[Judgement]: ...


class _Requests(Generic[Asked, Answer]):
    """Made on an event loop, and answered together in another thread."""

    def __init__(self) -> None:
        self.waiting: queue.SimpleQueue[tuple[Asked, Future[Answer]]] = queue.SimpleQueue()

    def add(self, asked: Asked) -> asyncio.Future[Answer]:
        future: Future[Answer] = Future()
        self.waiting.put((asked, future))
        return asyncio.wrap_future(future)

    def answer(self, answers_to: Callable[[list[Asked]], Sequence[Answer]]) -> None:
        """Trials that were stopped while they waited are left out."""
        taken = [self.waiting.get() for _ in range(self.waiting.qsize())]
        live = [(asked, future) for asked, future in taken if future.set_running_or_notify_cancel()]
        if live:
            for (_, future), answer in zip(live, answers_to([asked for asked, _ in live]), strict=True):
                future.set_result(answer)


class WaitingGrades:
    """`wake` is called when a trial begins to wait."""

    def __init__(self) -> None:
        self.wake: Callable[[], None] = lambda: None
        self._cases = _Requests[Case, Judgement]()
        self._grades = _Requests[OpenGrade, Grade]()

    @property
    def is_empty(self) -> bool:
        return self._cases.waiting.empty() and self._grades.waiting.empty()

    async def judgement_of(self, call: CallRecord, card: Scorecard) -> Judgement:
        judgement = self._cases.add((call, card))
        self.wake()
        return await judgement

    async def wait_for(self, grade: OpenGrade) -> Grade:
        with_readings = self._grades.add(grade)
        self.wake()
        return await with_readings

    def settle(self, judge: CaseJudge, readings: Readings) -> None:
        self._cases.answer(judge.judge_each)
        self._grades.answer(lambda grades: settled(grades, readings))
