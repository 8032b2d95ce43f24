"""The caller's side of a scenario. Only the grader may read what a turn expects."""

import re
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, model_validator

from scenarios_app.spec.base import Label, Problem, Spec, Text, TextOrSpec, faults
from scenarios_app.spec.criteria import Criterion, WrittenCriterion
from scenarios_app.spec.metrics import AnyCheck, CheckSpec
from scenarios_app.spec.values import PLACEHOLDER

LONGEST_SILENCE_SECONDS = 120


def _plain_key(value: Any) -> Any:
    return value.strip().lower().replace("-", "_").replace(" ", "_") if isinstance(value, str) else value


def _as_keys(value: Any) -> Any:
    """YAML and spreadsheets hold 2 as a number."""
    return str(value) if type(value) is int else value


def _on_a_keypad(keys: str) -> str:
    keys = re.sub(r"\s", "", keys)
    if not re.fullmatch(r"[0-9*#A-D]*", PLACEHOLDER.sub("", keys)):
        raise ValueError("Use only the keys of a telephone: 0 to 9, * and #")
    return keys


def _check_or_criterion(entry: Any) -> str:
    is_a_check = isinstance(entry, CheckSpec) or (isinstance(entry, dict) and "kind" in entry)
    return "a check" if is_a_check else "a criterion"


Keys = Annotated[Label, BeforeValidator(_as_keys), AfterValidator(_on_a_keypad)]
TurnExpectation = Annotated[
    Annotated[AnyCheck, Tag("a check")] | Annotated[WrittenCriterion, Tag("a criterion")],
    Discriminator(_check_or_criterion),
]
DisfluencyName = Literal["filler", "pause", "hesitation", "false_start", "self_correction"]
Disfluency = Annotated[DisfluencyName, BeforeValidator(_plain_key)]


class CallerTurn(TextOrSpec):
    """The caller speaks, presses keys or stays silent. `expect` is about the agent's answer to this turn alone."""

    text_field = "say"

    say: Text | None = None
    keys: Keys | None = None
    silence_seconds: float | None = Field(None, gt=0, le=LONGEST_SILENCE_SECONDS)
    expect: list[TurnExpectation] = Field([], max_length=50)

    @property
    def checks(self) -> list[CheckSpec]:
        return [entry for entry in self.expect if isinstance(entry, CheckSpec)]

    @property
    def criteria(self) -> list[Criterion]:
        return [entry for entry in self.expect if isinstance(entry, Criterion)]

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        given = [name for name in ("say", "keys", "silence_seconds") if getattr(self, name) is not None]
        if not given:
            raise faults(Problem(("say",), "Give the caller words to say, keys to press or a time to stay silent."))
        if len(given) > 1:
            raise faults(Problem((given[1],), f"This turn also has {given[0]}. Make a turn of each."))
        return self

    @model_validator(mode="after")
    def _checks_fit_a_turn(self) -> Self:
        for index, entry in enumerate(self.expect):
            if isinstance(entry, CheckSpec) and not entry.fits_a_turn:
                message = f"“{entry.label}” is about the whole call, so it cannot be a check of one turn."
                raise faults(Problem(("expect", index, "kind"), message))
        return self


WrittenTurn = Annotated[CallerTurn, BeforeValidator(CallerTurn.from_text, json_schema_input_type=Text | CallerTurn)]


class Answer(Spec):
    """What a scripted caller says when the agent asks about one of these things, or presses these keys."""

    if_asked: list[Label] = []
    if_pressed: Keys | None = None
    say: Text

    @model_validator(mode="after")
    def _has_a_cue(self) -> Self:
        if not (self.if_asked or self.if_pressed):
            raise faults(Problem(("if_asked",), "Add at least one."))
        return self


class SimulatedCaller(Spec):
    """`persona` is the name of one in the library, or else describes the caller in the author's own words."""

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
    first_speaker: Literal["caller", "agent"] = "caller"
    turns: list[WrittenTurn] = Field([], max_length=100)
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
    def script(self) -> list[CallerTurn]:
        """The turns that are written down."""
        return self.turns or ([CallerTurn(say=self.reference_transcript)] if self.reference_transcript else [])

    @property
    def takes(self) -> list[Take]:
        return [*([Take(audio=self.audio)] if self.audio else []), *self.recordings]

    @property
    def played_turns(self) -> list[CallerTurn]:
        """A scenario that has only audio has one turn, whose words are not known."""
        return [CallerTurn.model_construct(say="")] if self.takes and not self.script else self.script

    @property
    def spoken_turns(self) -> list[str]:
        """The words of the turns that have any."""
        return [turn.say for turn in self.played_turns if turn.say is not None]

    @property
    def has_a_menu(self) -> bool:
        return any(answer.if_pressed for answer in self.answers)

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
            if max(turns, default=0) > len(self.played_turns):
                raise faults(Problem((name,), f"The caller has no turn {max(turns)}."))
        for take in self.takes:
            if self.played_turns[take.turn - 1].say is None:
                raise faults(Problem(("recordings",), f"Turn {take.turn} has no words, so it cannot be recorded."))
        try:
            _ = self.today
        except (TypeError, ValueError):
            raise faults(Problem(("context", "today"), "Write the date like 2026-10-13.")) from None
        return self
