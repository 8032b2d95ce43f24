"""A backend's tools, described without code."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from scenarios_app.spec.addresses import Address
from scenarios_app.spec.base import Name, Problem, Row, Spec, Text, faults
from scenarios_app.spec.fields import TYPE_HINTS, TypedField
from scenarios_app.spec.schemas import moved_to
from scenarios_app.spec.values import compiled

LONGEST_THING = 200
WriteEffect = Literal["creates", "changes", "cancels", "pays", "sends"]
Comparison = Literal["is", "is_not", "at_least", "at_most"]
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


class Parameter(TypedField):
    description: str = Field("", max_length=2000)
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
    """A column and what goes with it: one of the tool's arguments, or a fixed value."""

    column: Name
    arg: Name | None = None
    value: Any = None

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if (self.arg is None) == (self.value is None):
            raise faults(Problem(("value",), "Give either an argument or a fixed value."))
        return self


class Condition(Source):
    compare: Comparison = "is"


class Assignment(Source):
    how: Literal["set", "add", "subtract"] = "set"


class Find(Spec):
    """With `capacity`, it answers whether there is room for one more row instead of listing them."""

    do: Literal["find"]
    table: Name
    where: list[Condition] = []
    capacity: int | None = Field(None, ge=1)


class Insert(Spec):
    do: Literal["insert"]
    table: Name
    values: list[Source] = Field(min_length=1)


class Update(Spec):
    do: Literal["update"]
    table: Name
    where: list[Condition] = Field(min_length=1)
    values: list[Assignment] = Field(min_length=1)


class Delete(Spec):
    do: Literal["delete"]
    table: Name
    where: list[Condition] = Field(min_length=1)


class Validate(Spec):
    do: Literal["validate"]
    arg: Name
    pattern: Annotated[Text, AfterValidator(_usable_pattern)]


class Reply(Spec):
    do: Literal["reply"]
    result: Annotated[Any, AfterValidator(_not_empty)]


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


Step = Annotated[Find | Insert | Update | Delete | Validate | Reply | Forward, Field(discriminator="do")]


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
    """With `ends_call`, the call is over once the tool has succeeded."""

    name: ToolName
    description: str = Field("", max_length=4000)
    parameters: list[Parameter] = Field([], max_length=50)
    guards: list[Guard] = Field([], max_length=20)
    steps: list[Step] = Field(min_length=1, max_length=20)
    ends_call: Literal["hang_up", "transfer"] | None = None

    @property
    def forward(self) -> Forward | None:
        return next((step for step in self.steps if isinstance(step, Forward)), None)

    @property
    def writes(self) -> bool:
        if forward := self.forward:
            return forward.writes
        return any(isinstance(step, Insert | Update | Delete) for step in self.steps)

    def json_schema(self) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": {parameter.name: parameter.json_schema() for parameter in self.parameters},
            "required": [parameter.name for parameter in self.parameters if parameter.required],
        }
