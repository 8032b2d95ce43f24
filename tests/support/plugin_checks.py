"""Checks from another package: one that breaks where it is told to, and one with a setting of each kind."""

from enum import StrEnum
from typing import Any, Literal

from pydantic import Field

from voiceproof.plugins import Check, Mistake, Spec, choice_labels


class Brittle(Check):
    """It passes any call."""

    label = "Brittle"
    breaks_in: str = ""

    def _reach(self, method):
        if method == self.breaks_in:
            raise RuntimeError(f"no {method}")

    def read_back(self):
        self._reach("read_back")
        return "Be there."

    def demands(self):
        self._reach("demands")

    def ideal(self, moves):
        self._reach("ideal")
        return moves

    def mistakes(self, ideal):
        self._reach("mistakes")
        if self.breaks_in == "a_move":
            yield Mistake("nothing happens", None)

    def evaluate(self, evidence):
        return self.finding(evidence).passed("It was there.")


class Tone(StrEnum):
    WARM = "warm"
    VERY_DRY = "very_dry"


class Window(Spec):
    opens_at: int = 9


class EveryKind(Spec):
    tone_of_voice: Tone = Tone.WARM
    level: Literal[1, 2] | None = Field(None, json_schema_extra=choice_labels(unset="Any"))
    codes: dict[str, str] = {}
    window: Window | None = None
    shifts: list[Window] = []
    anything: dict[str, Any] = {}


class Elaborate(Brittle, EveryKind):
    label = "Elaborate"
