"""Grades that hang on what a sentence means, and settling them with the judge's readings."""

from collections.abc import Callable, Collection, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple, Protocol

from evaluations.core.call import CallRecord
from evaluations.core.cost import total
from evaluations.core.results import Grade
from evaluations.language.claims.statements import Meaning

Meanings = Mapping[str, Meaning]


class Doubted(NamedTuple):
    """A grade, and the sentences whose meaning would decide one of its checks."""

    grade: Grade
    unsure: list[str]


class Doubt(NamedTuple):
    """The sentences of one call that are put to the judge in one request."""

    call: CallRecord
    sentences: list[str]


class Readings(Protocol):
    def recall(self, sentences: Collection[str]) -> Meanings:
        """Those of them that the judge has read."""

    def ask(self, doubts: Sequence[Doubt]) -> Sequence[Decimal | None]:
        """Keeps the answers for `recall`, and returns the cost of as many of the first doubts as were sent."""


class OpenGrade:
    """A call that is graded at once, and again whenever the meaning of one of its unsure sentences is learnt."""

    def __init__(self, call: CallRecord, grader: Callable[[Meanings], Doubted]) -> None:
        self.call, self._grader = call, grader
        self.usd: Decimal | None = None
        self._meanings: dict[str, Meaning] = {}
        self._grade, self.unsure = grader(self._meanings)

    @property
    def grade(self) -> Grade:
        if self.usd is None:
            return self._grade
        return self._grade.model_copy(update={"judge_usd": total([self._grade.judge_usd, self.usd])})

    def learn(self, known: Meanings) -> bool:
        """False if none of it is news."""
        new = {sentence: known[sentence] for sentence in self.unsure if sentence in known}
        if new:
            self._meanings |= new
            self._grade, unsure = self._grader(self._meanings)
            self.unsure = [sentence for sentence in unsure if sentence not in self._meanings]
        return bool(new)


def settled(grades: Sequence[OpenGrade], readings: Readings) -> list[Grade]:
    """A call makes one request at most, and a sentence that several calls share goes with the first of them."""
    _recall(grades, readings)
    asked: set[str] = set()
    doubts: dict[OpenGrade, Doubt] = {}
    for each in grades:
        if sentences := [sentence for sentence in dict.fromkeys(each.unsure) if sentence not in asked]:
            doubts[each] = Doubt(each.call, sentences)
            asked.update(sentences)
    if doubts and (costs := readings.ask(list(doubts.values()))):
        for each, usd in zip(doubts, costs, strict=False):
            each.usd = usd
        _recall(grades, readings)
    return [each.grade for each in grades]


def _recall(grades: Sequence[OpenGrade], readings: Readings) -> None:
    """One answer can bring another sentence into doubt."""
    while grades := [each for each in grades if each.unsure]:
        known = readings.recall({sentence for each in grades for sentence in each.unsure})
        grades = [each for each in grades if each.learn(known)]
