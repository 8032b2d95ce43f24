"""Callers, and the scripted one."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence

from evaluations.language.mentions import Listener
from scenarios_app.spec.caller import CallerInput

_SENTENCE = re.compile(r"[^.!?]+[.!?]*")
_ASKS = re.compile(r"\?|\b(?:please|tell me|give me|need (?:your|the|a|to know))\b", re.IGNORECASE)


class CallerRanOut(Exception):
    """The caller used all its turns, which may be its own doing."""


class Caller(ABC):
    """The attributes are for a live call, in which hearing and speaking both take work."""

    listens = True
    improvises = False
    turns_without_answer = 1000  # how many it says into silence before it gives up
    known_lines: Sequence[str] = ()

    @abstractmethod
    async def speak(self, heard: str) -> list[str]:
        """The lines of the next turn, after the agent said `heard`. None at all ends the call."""

    @property
    @abstractmethod
    def cuts_in_after_ms(self) -> int | None:
        """How far into the agent's next speech it may interrupt."""

    @abstractmethod
    async def cut_in(self, heard_so_far: Callable[[], Awaitable[str]]) -> list[str]:
        """No lines lets the agent go on."""

    async def own_fault(self) -> str | None:
        """After a failed call: how the caller strayed from its brief, if it did."""
        return None


class Script:
    """The turns that a scenario spells out."""

    def __init__(self, caller: CallerInput) -> None:
        self._caller, self._said = caller, 0

    @property
    def cuts_in_after_ms(self) -> int | None:
        return self._caller.interrupt_after_ms if self._said + 1 in self._caller.interrupting_turns else None

    @property
    def is_over(self) -> bool:
        return self._said >= len(self._caller.spoken_turns)

    def next_turn(self) -> list[str]:
        self._said += 1
        return self._caller.spoken_turns[self._said - 1 : self._said]


class ScriptedCaller(Caller):
    """Says its turns in order. A question that it has an answer for is answered first, and once more at the end."""

    def __init__(self, caller: CallerInput, listener: Listener) -> None:
        self._script, self._answers, self._listener = Script(caller), caller.answers, listener
        self._given: Counter[int] = Counter()
        self.listens, self.known_lines = bool(caller.answers), caller.lines

    async def speak(self, heard: str) -> list[str]:
        questions = " ".join(sentence for sentence in _SENTENCE.findall(heard) if _ASKS.search(sentence))
        asked = [
            n for n, each in enumerate(self._answers) if self._listener.hears({"$one_of": each.if_asked}, questions)
        ]
        return self._answer(asked, 0) or self._script.next_turn() or self._answer(asked, 1)

    @property
    def cuts_in_after_ms(self) -> int | None:
        return self._script.cuts_in_after_ms

    async def cut_in(self, heard_so_far: Callable[[], Awaitable[str]]) -> list[str]:
        return self._script.next_turn()

    def _answer(self, asked: list[int], times_given: int) -> list[str]:
        due = [number for number in asked if self._given[number] == times_given]
        self._given.update(due)
        return [self._answers[number].say for number in due]
