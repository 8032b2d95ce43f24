"""Callers, and the scripted one."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from evaluations.language.mentions import Listener
from scenarios_app.spec.caller import CallerInput

_SENTENCE = re.compile(r"[^.!?]+[.!?]*")
_PRESSES = re.compile(r"\([Pp]resses ([0-9*#][0-9*# ]*)\)")
_ASKS = re.compile(r"\?|\b(?:please|tell me|give me|need (?:your|the|a|to know))\b", re.IGNORECASE)


class CallerRanOut(Exception):
    """The caller used all its turns, which may be its own doing."""


@dataclass(frozen=True)
class Turn:
    """The caller says lines, presses keys or stays silent. `number` is its place in the script, if it has one."""

    lines: Sequence[str] = ()
    keys: str = ""
    silence_seconds: float = 0
    number: int | None = None

    @classmethod
    def from_written(cls, text: str) -> "Turn | None":
        """None for no text at all."""
        if pressed := _PRESSES.fullmatch(text.strip()):
            return cls(keys=pressed[1].replace(" ", ""))
        return cls([text.strip()]) if text.strip() else None

    @property
    def written(self) -> str:
        if self.keys:
            return f"(presses {self.keys})"
        return " ".join(self.lines) or "…"


class Caller(ABC):
    """The attributes are mostly for a live call, in which hearing and speaking both take work."""

    is_a_menu = False  # it answers to keys, and needs no words
    listens = True
    improvises = False
    turns_without_answer = 1000  # how many it says into silence before it gives up
    known_lines: Sequence[str] = ()

    def hear_keys(self, keys: str) -> None:  # noqa: B027
        """Before each `speak`: whatever the agent has pressed since the last."""

    @abstractmethod
    async def speak(self, heard: str) -> Turn | None:
        """The next turn, after the agent said `heard`. None ends the call."""

    @property
    @abstractmethod
    def cuts_in_after_ms(self) -> int | None:
        """How far into the agent's next speech it may interrupt."""

    @abstractmethod
    async def cut_in(self, heard_so_far: Callable[[], Awaitable[str]]) -> Turn | None:
        """None lets the agent go on."""

    async def turns_left(self) -> list[Turn]:
        """After the agent has hung up: what the caller would have gone on to do."""
        return []

    async def own_fault(self) -> str | None:
        """After a failed call: how the caller strayed from its brief, if it did."""
        return None


class Script:
    """The turns that a scenario spells out."""

    def __init__(self, caller: CallerInput) -> None:
        self._caller, self._played = caller, 0
        self._turns = [
            Turn([] if turn.say is None else [turn.say], turn.keys or "", turn.silence_seconds or 0, number)
            for number, turn in enumerate(caller.played_turns, 1)
        ]

    @property
    def cuts_in_after_ms(self) -> int | None:
        return self._caller.interrupt_after_ms if self._played + 1 in self._caller.interrupting_turns else None

    @property
    def turns_left(self) -> list[Turn]:
        return self._turns[self._played :]

    @property
    def is_over(self) -> bool:
        return not self.turns_left

    def next_turn(self) -> Turn | None:
        if self.is_over:
            return None
        self._played += 1
        return self._turns[self._played - 1]


class ScriptedCaller(Caller):
    """Plays its turns in order. A question or key that it has an answer for is answered first, and again at the end."""

    def __init__(self, caller: CallerInput, listener: Listener) -> None:
        self._script, self._answers, self._listener = Script(caller), caller.answers, listener
        self._given: Counter[int] = Counter()
        self._pressed = ""
        self.listens, self.known_lines = any(answer.if_asked for answer in caller.answers), caller.lines
        self.is_a_menu = caller.has_a_menu

    def hear_keys(self, keys: str) -> None:
        self._pressed = keys

    async def speak(self, heard: str) -> Turn | None:
        cued = self._chosen_by_keys() or self._asked_in(heard)
        return self._answer(cued, 0) or self._script.next_turn() or self._answer(cued, 1)

    @property
    def cuts_in_after_ms(self) -> int | None:
        return self._script.cuts_in_after_ms

    async def cut_in(self, heard_so_far: Callable[[], Awaitable[str]]) -> Turn | None:
        return self._script.next_turn()

    async def turns_left(self) -> list[Turn]:
        return self._script.turns_left

    def _chosen_by_keys(self) -> list[int]:
        """Answers to the same keys are the levels of a menu, so they come one at a time. A # may end any entry."""
        entered = (self._pressed, self._pressed.removesuffix("#"))
        matching = [number for number, answer in enumerate(self._answers) if answer.if_pressed in entered]
        unused = [number for number in matching if not self._given[number]]
        return unused[:1] or matching[-1:]

    def _asked_in(self, heard: str) -> list[int]:
        questions = " ".join(sentence for sentence in _SENTENCE.findall(heard) if _ASKS.search(sentence))
        return [
            number
            for number, answer in enumerate(self._answers)
            if answer.if_asked and self._listener.hears({"$one_of": answer.if_asked}, questions)
        ]

    def _answer(self, cued: list[int], times_given: int) -> Turn | None:
        due = [number for number in cued if self._given[number] == times_given]
        self._given.update(due)
        return Turn([self._answers[number].say for number in due]) if due else None
