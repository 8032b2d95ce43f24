"""Callers, and the scripted one."""

import re
from abc import ABC, abstractmethod
from collections import Counter

from evaluations.core.speech.mentions import Listener
from scenarios_app.spec.caller import CallerInput

_SENTENCE = re.compile(r"[^.!?]+[.!?]*")
_ASKS = re.compile(r"\?|\b(?:please|tell me|give me|need (?:your|the|a|to know))\b", re.IGNORECASE)


class CallerRanOut(Exception):
    """The caller used all its turns, which may be its own doing."""


class Caller(ABC):
    @abstractmethod
    async def speak(self, heard: str) -> str | None:
        """The next turn, after the agent said `heard`. None ends the call."""

    async def own_fault(self) -> str | None:
        """After a failed call: how the caller strayed from its brief, if it did."""
        return None


class ScriptedCaller(Caller):
    """Says its turns in order. A question that it has an answer for is answered first, and once more at the end."""

    def __init__(self, caller: CallerInput, listener: Listener) -> None:
        self._turns, self._answers, self._listener = iter(caller.script), caller.answers, listener
        self._given: Counter[int] = Counter()

    async def speak(self, heard: str) -> str | None:
        questions = " ".join(sentence for sentence in _SENTENCE.findall(heard) if _ASKS.search(sentence))
        asked = [
            n for n, each in enumerate(self._answers) if self._listener.hears({"$one_of": each.if_asked}, questions)
        ]
        return self._answer(asked, 0) or next(self._turns, None) or self._answer(asked, 1) or None

    def _answer(self, asked: list[int], times_given: int) -> str:
        due = [number for number in asked if self._given[number] == times_given]
        self._given.update(due)
        return " ".join(self._answers[number].say for number in due)
