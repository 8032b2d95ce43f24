"""The caller's side of a scenario: all that may be known outside the grader."""

from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from scenarios_app.spec.base import Label, Problem, Spec, Text, faults


def _plain_key(value: Any) -> Any:
    return value.strip().lower().replace("-", "_").replace(" ", "_") if isinstance(value, str) else value


DisfluencyName = Literal["filler", "pause", "hesitation", "false_start", "self_correction"]
Disfluency = Annotated[DisfluencyName, BeforeValidator(_plain_key)]


class Answer(Spec):
    """What a scripted caller says when the agent asks about one of these things."""

    if_asked: list[Label] = Field(min_length=1)
    say: Text


class SimulatedCaller(Spec):
    goal: Text
    persona: str = Field("", max_length=20_000)
    facts: list[Text] = []
    max_turns: int = Field(12, ge=1, le=100)


class Take(Spec):
    """A recording of a person saying one of the turns. `audio` is a path from the scenario's file."""

    audio: str
    turn: int = Field(1, ge=1, le=100)
    speaker: str = Field("", max_length=100)


class CallerInput(Spec):
    reference_transcript: Text | None = None
    turns: list[Text] = Field([], max_length=100)
    answers: list[Answer] = Field([], max_length=100)
    simulated_caller: SimulatedCaller | None = None
    audio: str | None = None
    audio_source: str | None = None
    recordings: list[Take] = Field([], max_length=100)
    interrupting_turns: list[Annotated[int, Field(ge=1, le=100)]] = Field([], max_length=100)
    interrupt_after_ms: int = Field(600, ge=0, le=60_000)
    disfluency: list[Disfluency] = []
    context: dict[str, Any] = {}

    @property
    def script(self) -> list[str]:
        return self.turns or ([self.reference_transcript] if self.reference_transcript else [])

    @property
    def takes(self) -> list[Take]:
        return [*([Take(audio=self.audio)] if self.audio else []), *self.recordings]

    @property
    def spoken_turns(self) -> list[str]:
        """A scenario that has only audio has one turn, whose words are not known."""
        return [""] if self.takes and not self.script else self.script

    @property
    def lines(self) -> list[str]:
        """All that the caller is known to say."""
        return list(dict.fromkeys([*self.spoken_turns, *(answer.say for answer in self.answers)]))

    @property
    def today(self) -> date | None:
        return date.fromisoformat(self.context["today"]) if "today" in self.context else None

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if not (self.script or self.simulated_caller or self.takes):
            raise faults(Problem(("turns",), "Give the caller something to say."))
        numbers = {"interrupting_turns": self.interrupting_turns, "recordings": [take.turn for take in self.recordings]}
        for name, turns in numbers.items():
            if max(turns, default=0) > len(self.spoken_turns):
                raise faults(Problem((name,), f"The caller has no turn {max(turns)}."))
        try:
            _ = self.today
        except (TypeError, ValueError):
            raise faults(Problem(("context", "today"), "Write the date like 2026-10-13.")) from None
        return self
