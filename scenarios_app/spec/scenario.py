"""The scenario file."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import Any, Self

from pydantic import Field, ValidationInfo, model_validator

from scenarios_app.spec.base import BadInput, Label, Name, Problem, Row, Spec, faults, is_stored, parse
from scenarios_app.spec.blanks import VARIED_PARTS, Filler, blamed_on_row, leaves, unfilled
from scenarios_app.spec.caller import CallerInput, CallerTurn
from scenarios_app.spec.criteria import PlacedCriterion
from scenarios_app.spec.expectations import NOTHING_TO_CHECK, Demands, Expectations, Expected
from scenarios_app.spec.fields import FieldType
from scenarios_app.spec.metrics import CheckSpec
from scenarios_app.spec.phrases import Phrase, Phrases
from scenarios_app.spec.tools import Trouble
from scenarios_app.spec.values import PLACEHOLDER, matcher_problems, with_dates

MAX_REPEATS = 100_000
MAX_VARIATIONS = 1000


class TimingAnchors(Spec):
    """The four anchors are notes for readers; only `useful_phrases` changes what is measured."""

    t0: str | None = None
    first_sound: str | None = None
    first_useful_answer: str | None = None
    task_complete: str | None = None
    useful_phrases: list[Phrase] = []


class RunDefaults(Spec):
    repeats: int = Field(10, ge=1, le=MAX_REPEATS)
    record: list[str] = []


class CostDefaults(Spec):
    """Parts of a call's cost, for calls that do not state them."""

    voice_seconds: Decimal | None = Field(None, ge=0, le=10**7)
    voice_rate_usd_per_min: Decimal | None = Field(None, ge=0, le=10**3)
    backend_usd: Decimal | None = Field(None, ge=0, le=10**6)
    tool_usd: Decimal | None = Field(None, ge=0, le=10**6)
    transport_usd: Decimal | None = Field(None, ge=0, le=10**6)


class Setup(Spec):
    """How this scenario's backend differs: other starting rows, and tools that are slow or fail."""

    rows: dict[str, list[Row]] = {}
    tools: dict[str, Trouble] = {}


class Scenario(Spec):
    id: Label
    description: str = Field("", max_length=2000)
    backend: Name | None = None
    tags: list[Label] = Field([], max_length=50)
    language: Name = "en"
    input: CallerInput
    setup: Setup = Setup.model_construct()
    expected: Expected = Expected.model_construct()
    phrases: Phrases = Phrases.model_construct()
    timing_anchors: TimingAnchors = TimingAnchors.model_construct()
    run: RunDefaults = RunDefaults.model_construct()
    cost: CostDefaults = CostDefaults.model_construct()
    variations: list[dict[Name, Any]] = Field([], max_length=MAX_VARIATIONS)
    blank_types: dict[Name, FieldType] = Field({}, max_length=200)

    @cached_property
    def expectations(self) -> Expected:
        """`expected` with its relative dates resolved."""
        return parse(Expected, with_dates(self.expected.document(), self.input.today), stored=True)

    @cached_property
    def turn_checks(self) -> dict[int, list[CheckSpec]]:
        """By the number of the turn whose answer they are about, with their relative dates resolved."""
        return {
            number: parse(CallerTurn, with_dates(turn.document(), self.input.today), stored=True).checks
            for number, turn in enumerate(self.input.turns, 1)
            if turn.checks
        }

    @cached_property
    def demands(self) -> Demands:
        """Those of `expected`, and the calls that turns require. What a turn forbids may be right in another."""
        calls = [call for number in self.turn_checks for call in self.demands_of_turn(number).tools_required]
        whole_call = self.expectations.all_demands
        return whole_call.including(Demands.model_construct(tools_required=calls)) if calls else whole_call

    def demands_of_turn(self, number: int) -> Demands:
        return Expectations.model_construct(checks=self.turn_checks.get(number, [])).all_demands

    @cached_property
    def all_criteria(self) -> list[PlacedCriterion]:
        placed = [PlacedCriterion(criterion) for criterion in self.expected.criteria]
        for number, turn in enumerate(self.input.turns, 1):
            placed += [PlacedCriterion(criterion, turn=number) for criterion in turn.criteria]
        for number, alternative in enumerate(self.expected.any_of, 1):
            placed += [PlacedCriterion(criterion, alternative=number) for criterion in alternative.criteria]
        return placed

    @cached_property
    def variants(self) -> list["Scenario"]:
        """One scenario for each row of `variations`, or this one alone."""
        return self._varied(stored=True)

    def _varied(self, *, stored: bool) -> list["Scenario"]:
        document = self.model_copy(update={"variations": [], "blank_types": {}}).document()
        filler = Filler(self.variations, self.blank_types)
        variants = []
        for number in range(len(self.variations)):
            try:
                varied = {key: filler.filled(document[key], number, (key,)) for key in VARIED_PARTS if key in document}
            except BadInput as error:
                raise faults(*error.problems) from None
            try:
                variants.append(
                    parse(Scenario, {**document, **varied, "id": f"{self.id[:190]} #{number + 1}"}, stored=stored)
                )
            except BadInput as error:
                raise faults(*(blamed_on_row(problem, document, number) for problem in error.problems)) from None
        return variants or [self]

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        turns = self.input.turns
        in_a_turn = any(turn.checks or any(each.mandatory for each in turn.criteria) for turn in turns)
        if not (self.expected.can_fail or self.expected.any_of or in_a_turn):
            raise faults(Problem(("expected",), NOTHING_TO_CHECK))
        return self

    @model_validator(mode="after")
    def _resolves(self, info: ValidationInfo) -> Self:
        if not self.variations:
            if problems := list(self._unresolved()):
                raise faults(*problems)
        elif "variants" not in self.__dict__:  # it is there if this was read before
            self.__dict__["variants"] = self._varied(stored=is_stored(info))
        return self

    def _unresolved(self) -> Iterator[Problem]:
        turns = {index: turn.document()["expect"] for index, turn in enumerate(self.input.turns) if turn.expect}
        parts = {
            "input": {"turns": {index: {"expect": expect} for index, expect in turns.items()}},
            "expected": self.expected.document(),
            "setup": self.setup.document(),
        }
        for path, value in leaves(parts, ()):
            if PLACEHOLDER.search(str(value)):
                yield from unfilled(value, path)
                continue
            try:
                resolved = with_dates(value, self.input.today)
                yield from matcher_problems(resolved, path)
            except (ValueError, OverflowError) as error:
                yield Problem(path, f"{error}.")
