"""What a scenario knows of checks.

The checks themselves read calls, so they live in a package above this one, which names itself with `use_library`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Protocol, cast

from pydantic import Field, GetCoreSchemaHandler, GetJsonSchemaHandler, SerializationInfo, ValidationInfo
from pydantic_core import CoreSchema, core_schema

from scenarios_app.spec.base import BadInput, Label, Spec, faults, is_stored

if TYPE_CHECKING:
    from scenarios_app.spec.expectations import Demands, Expectations

# Set by the scorecard that uses a metric, and not in the library.
SCORECARD_FIELDS = ("weight", "must_pass")
# The headings of a scenario's read-back.
MUST, NEVER, AFTERWARDS = "The agent must", "The agent must never", "Afterwards"


class Metric(Spec):
    """A check, or a rubric for the judge. Only a check in a scenario may go without a name."""

    label: ClassVar[str]

    name: Label = ""
    kind: str
    description: str = Field("", max_length=2000, description="Optional. For people; the judge does not read it.")
    weight: float = Field(1, gt=0, le=1000)
    must_pass: bool = False


class CheckSpec(Metric):
    heading: ClassVar[str | None] = MUST
    fits_a_turn: ClassVar[bool] = True  # false for one that only a whole call can meet

    def read_back(self) -> str:
        """A sentence that follows `heading`, like "Answer within 2 s." Several go one to a line."""
        raise NotImplementedError

    def demands(self) -> "Demands | None":
        """The calls, words and rows that it asks for or forbids.

        The self-test plans its ideal agent from these, and other checks learn from them what the task is.
        """
        return None


class Library(Protocol):
    def check_classes(self) -> Mapping[str, type[CheckSpec]]: ...

    def read_metric(self, document: Any, *, in_scenario: bool, stored: bool) -> Metric: ...

    def metric_schema(self, *, in_scenario: bool) -> dict[str, Any]: ...

    def spell_out(self, expected: "Expectations") -> list[CheckSpec]: ...


_library_module = ""


def use_library(module: str) -> None:
    """The module is imported when it is first needed, so that it slows no command that reads no check."""
    global _library_module
    _library_module = module


def library() -> Library:
    if not _library_module:
        raise RuntimeError("No library of checks is in use. Import voiceproof before reading a scenario's checks.")
    return cast(Library, import_module(_library_module))


@dataclass(frozen=True)
class _OfItsKind:
    """Makes pydantic read, write and describe a metric as the class that its `kind` names."""

    in_scenario: bool

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        writer = core_schema.plain_serializer_function_ser_schema(_write, info_arg=True)
        return core_schema.with_info_plain_validator_function(self._read, serialization=writer)

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return library().metric_schema(in_scenario=self.in_scenario)

    def _read(self, value: Any, info: ValidationInfo) -> Metric:
        if isinstance(value, CheckSpec if self.in_scenario else Metric):
            return value
        try:
            return library().read_metric(value, in_scenario=self.in_scenario, stored=is_stored(info))
        except BadInput as error:
            raise faults(*error.problems) from None


def _write(metric: Metric, info: SerializationInfo) -> dict[str, Any]:
    written = metric.model_dump(mode=info.mode, exclude_defaults=info.exclude_defaults, exclude_none=info.exclude_none)
    return written | {"kind": metric.kind}  # even where a class gives it a default


AnyCheck = Annotated[CheckSpec, _OfItsKind(in_scenario=True)]
AnyMetric = Annotated[Metric, _OfItsKind(in_scenario=False)]
