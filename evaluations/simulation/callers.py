"""Callers, and the scripted one."""

from abc import ABC, abstractmethod

from evaluations.core.speech.mentions import Listener
from scenarios_app.spec.caller import CallerInput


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
    """Says its turns in order. A question that it has an answer for is answered first, once."""

    def __init__(self, caller: CallerInput, listener: Listener) -> None:
        self._turns, self._answers, self._listener = iter(caller.script), list(caller.answers), listener

    async def speak(self, heard: str) -> str | None:
        questions = " ".join(part.rpartition(". ")[2] for part in heard.split("?")[:-1])
        asked = [each for each in self._answers if self._listener.hears({"$one_of": each.if_asked}, questions)]
        self._answers = [each for each in self._answers if each not in asked]
        return " ".join(answer.say for answer in asked) or next(self._turns, None)
