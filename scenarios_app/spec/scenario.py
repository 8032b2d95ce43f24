"""The scenario file."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import Any, Self

from pydantic import Field, model_validator

from scenarios_app.spec.base import BadInput, Label, Name, Path, Problem, Row, Spec, faults, parse, suggestion
from scenarios_app.spec.caller import CallerInput
from scenarios_app.spec.expectations import Expected
from scenarios_app.spec.phrases import Phrase, Phrases
from scenarios_app.spec.tools import Trouble
from scenarios_app.spec.values import PLACEHOLDER, matcher_of, matcher_problems, with_dates

MAX_REPEATS = 100_000
VARIED_PARTS = ("description", "input", "expected", "setup")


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
    expected: Expected
    phrases: Phrases = Phrases.model_construct()
    timing_anchors: TimingAnchors = TimingAnchors.model_construct()
    run: RunDefaults = RunDefaults.model_construct()
    cost: CostDefaults = CostDefaults.model_construct()
    variations: list[dict[Name, Any]] = Field([], max_length=1000)

    @cached_property
    def expectations(self) -> Expected:
        """`expected` with its relative dates resolved."""
        return Expected.model_validate(with_dates(self.expected.document(), self.input.today))

    @cached_property
    def variants(self) -> list["Scenario"]:
        """One scenario for each row of `variations`, or this one alone."""
        document = self.model_copy(update={"variations": []}).document()
        variants = []
        for number, row in enumerate(self.variations):
            try:
                varied = {part: _filled(document[part], row, (part,)) for part in VARIED_PARTS if part in document}
                variants.append(parse(Scenario, {**document, **varied, "id": f"{self.id[:190]} #{number + 1}"}))
            except BadInput as error:
                raise faults(*(Problem(("variations", number), str(problem)) for problem in error.problems)) from None
        return variants or [self]

    @model_validator(mode="after")
    def _resolves(self) -> Self:
        if self.variations:
            _ = self.variants
        elif problems := list(self._unresolved()):
            raise faults(*problems)
        return self

    def _unresolved(self) -> Iterator[Problem]:
        for path, value in _leaves({"expected": self.expected.document(), "setup": self.setup.document()}, ()):
            if blank := PLACEHOLDER.search(str(value)):
                yield Problem(path, f"{blank[0]} has no value. Add variations with a column of that name.")
                continue
            try:
                resolved = with_dates(value, self.input.today)
                yield from matcher_problems(resolved, path)
            except (ValueError, OverflowError) as error:
                yield Problem(path, f"{error}.")


def _leaves(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict | list) and not matcher_of(value)[0]:
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(part, (*path, key))
    else:
        yield path, value


def _filled(value: Any, row: Row, path: Path) -> Any:
    """Put a variation's values into the {{blanks}}. A blank that stands alone keeps its value's type."""
    if isinstance(value, dict):
        return {key: _filled(part, row, (*path, key)) for key, part in value.items()}
    if isinstance(value, list):
        return [_filled(part, row, (*path, index)) for index, part in enumerate(value)]
    if not isinstance(value, str):
        return value
    if missing := [name for name in PLACEHOLDER.findall(value) if row.get(name) in (None, "")]:
        others = set(row) - set(missing)
        mend = "Fill it in." if missing[0] in row else suggestion(missing[0], others)
        raise BadInput([Problem(path, f"{{{{{missing[0]}}}}} has no value in this row. {mend}")])
    if path[0] in ("expected", "setup") and (whole := PLACEHOLDER.fullmatch(value)):
        return row[whole[1]]
    return PLACEHOLDER.sub(lambda blank: str(row[blank[1]]), value)
