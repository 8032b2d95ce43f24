"""A backend's tools, described without code."""

import keyword
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from scenarios_app.spec.addresses import Address
from scenarios_app.spec.base import Name, Problem, Row, Spec, Text, faults
from scenarios_app.spec.comparisons import Comparison
from scenarios_app.spec.fields import TYPE_HINTS, TypedField
from scenarios_app.spec.formulas import Formula
from scenarios_app.spec.schemas import moved_to
from scenarios_app.spec.values import compiled

LONGEST_THING = 200
LONGEST_DESCRIPTION = 4000
MOST_PARAMETERS = 50
MOST_TOOLS = 128
WriteEffect = Literal["creates", "changes", "cancels", "pays", "sends"]
PLAIN_SCHEMAS: dict[str, Row] = {
    **{kind: {"type": "string"} for kind in ("text", "date", "time")},
    **{kind: {"type": kind} for kind in ("integer", "number", "boolean", "object")},
    "list": {"type": "array", "items": {}},
    "any": {},
}
# Model providers accept only these characters in the name of a tool.
ToolName = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=64, pattern=r"^[A-Za-z0-9_-]+$")
]


def _usable_pattern(pattern: str) -> str:
    compiled(pattern)
    return pattern


def _not_empty(result: Any) -> Any:
    if result in (None, "", {}):
        raise ValueError("Say what the tool answers")
    return result


def _usable_in_formulas(name: str) -> str:
    if not name.isidentifier() or keyword.iskeyword(name):
        raise ValueError("Use one word that a formula can hold, like order or new_total")
    return name


StepName = Annotated[Name, AfterValidator(_usable_in_formulas)]


class Parameter(TypedField):
    description: str = Field("", max_length=LONGEST_DESCRIPTION)
    required: bool = True
    choices: list[Any] = []

    def json_schema(self) -> dict[str, Any]:
        """As it stands among its tool's properties."""
        if self.shape is not None:
            described = {"description": self.description} if self.description else {}
            chosen = {"enum": self.choices} if self.choices else {}
            return moved_to(f"#/properties/{self.name}", self.shape) | described | chosen
        as_text = self.type in ("date", "time")
        description = f"{self.description} Give {TYPE_HINTS[self.type]}.".strip() if as_text else self.description
        return {
            **PLAIN_SCHEMAS[self.type],
            **({"description": description} if description else {}),
            **({"enum": [self.typed(choice) for choice in self.choices]} if self.choices else {}),
        }


class Source(Spec):
    """A column and what goes with it: one of the tool's arguments, a fixed value or a formula."""

    column: Name
    arg: Name | None = None
    value: Any = None
    formula: Formula | None = None

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if [self.arg, self.value, self.formula].count(None) != 2:
            raise faults(Problem(("value",), "Give either an argument, a fixed value or a formula."))
        return self


class Condition(Source):
    compare: Comparison = "is"


class Assignment(Source):
    how: Literal["set", "add", "subtract"] = "set"


class Test(Spec):
    """An argument or a formula, compared with `value`. A formula with no `value` must itself be true."""

    arg: Name | None = None
    formula: Formula | None = None
    compare: Comparison = "is"
    value: Any = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.arg is None) == (self.formula is None):
            raise faults(Problem(("arg",), "Give either an argument or a formula."))
        if self.value is None and (self.arg or self.compare != "is"):
            raise faults(Problem(("value",), "Give the value to compare it with."))
        return self


class OwnStep(Spec):
    """It runs once, or once `for_each` entry of a list, and only `when` all of those tests hold."""

    when: list[Test] = Field([], max_length=20)
    for_each: Formula | None = None


class NamedStep(OwnStep):
    """Later steps can use its outcome by its `name`. The agent is told nothing of a `quiet` one."""

    name: StepName | None = None
    quiet: bool = False


class OnTable(NamedStep):
    table: Name


class Find(OnTable):
    """With `capacity`, it answers whether there is room for one more row instead of listing them."""

    do: Literal["find"]
    where: list[Condition] = []
    capacity: int | None = Field(None, ge=1)


class OnRows(OnTable):
    """If no row matches, the tool refuses with `message`."""

    where: list[Condition] = Field(min_length=1)
    message: Text | None = None


class Get(OnRows):
    do: Literal["get"]
    name: StepName


class Insert(OnTable):
    do: Literal["insert"]
    values: list[Source] = Field(min_length=1)


class Update(OnRows):
    do: Literal["update"]
    values: list[Assignment] = Field(min_length=1)


class Delete(OnRows):
    do: Literal["delete"]


class Compute(NamedStep):
    do: Literal["compute"]
    name: StepName
    formula: Formula


class Validate(OwnStep):
    do: Literal["validate"]
    arg: Name
    pattern: Annotated[Text, AfterValidator(_usable_pattern)]


class Reply(OwnStep):
    """One that has a `when` is the tool's last step, if it runs."""

    do: Literal["reply"]
    result: Annotated[Any, AfterValidator(_not_empty)]


class Refuse(OwnStep):
    do: Literal["refuse"]
    message: Text


class Forward(Spec):
    """`effect` and `thing` say what your system does with the call, and to what, such as "cancels" and "ride"."""

    do: Literal["forward"]
    url: Address
    writes: bool = True
    effect: WriteEffect | None = None
    thing: str = Field("", max_length=LONGEST_THING)

    @model_validator(mode="after")
    def _effect_is_a_write(self) -> Self:
        if self.effect and not self.writes:
            raise faults(Problem(("effect",), f"A tool that {self.effect} something writes. Say so, or remove this."))
        return self


class ToolPurpose(Spec):
    """What a tool that runs elsewhere does, and to which thing."""

    effect: Literal["reads", WriteEffect]
    thing: str = Field("", max_length=LONGEST_THING)


Step = Annotated[
    Find | Get | Insert | Update | Delete | Compute | Validate | Reply | Refuse | Forward, Field(discriminator="do")
]


class AfterTool(Spec):
    """With `same`, the earlier call must have had the same value for that argument."""

    only_if: Literal["after_tool"]
    tool: Name
    same: Name | None = None
    message: Text


class RowGuard(Spec):
    """`row_exists` needs at least `count` matching rows; `no_row` needs fewer than `count`."""

    only_if: Literal["row_exists", "no_row"]
    table: Name
    where: list[Condition] = []
    count: int = Field(1, ge=1)
    message: Text


class ArgumentGuard(Spec):
    only_if: Literal["argument"]
    arg: Name
    compare: Comparison = "is"
    value: Any
    message: Text


Guard = Annotated[AfterTool | RowGuard | ArgumentGuard, Field(discriminator="only_if")]


class Failure(Spec):
    """Every call fails, unless this is narrowed to the first few or to a share of them."""

    message: Text = "The service is unavailable."
    first_calls: int | None = Field(None, ge=1)
    percent: int = Field(100, ge=1, le=100)


class Trouble(Spec):
    delay_ms: int | None = Field(None, ge=0, le=60_000)
    failure: Failure | None = None


class Tool(Trouble):
    """With `ends_call`, the call is over once the tool has succeeded.

    `effect` says which kind of write it stands for, where its steps do not show that, as a fixed reply does not.
    One that is "unknown" is graded as a production call's tool is, by its name.
    """

    name: ToolName
    description: str = Field("", max_length=LONGEST_DESCRIPTION)
    parameters: list[Parameter] = Field([], max_length=MOST_PARAMETERS)
    guards: list[Guard] = Field([], max_length=20)
    steps: list[Step] = Field(min_length=1, max_length=20)
    ends_call: Literal["hang_up", "transfer"] | None = None
    effect: Literal[WriteEffect, "unknown"] | None = None

    @property
    def forward(self) -> Forward | None:
        return next((step for step in self.steps if isinstance(step, Forward)), None)

    @property
    def writes(self) -> bool:
        if forward := self.forward:
            return forward.writes
        changes_rows = any(isinstance(step, Insert | Update | Delete) for step in self.steps)
        return changes_rows or self.effect not in (None, "unknown")

    def json_schema(self) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": {parameter.name: parameter.json_schema() for parameter in self.parameters},
            "required": [parameter.name for parameter in self.parameters if parameter.required],
        }
