"""The call: the one kind of evidence that every grader reads."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BeforeValidator, Field, field_validator

from evaluations.core.cost import Cost
from scenarios_app.spec.base import Record, Row, State

Speaker = Literal["caller", "agent"]
Cause = Literal["assistant", "infrastructure", "evidence", "grader"]
MAX_EVENTS = 50_000
Millis = Annotated[int, BeforeValidator(lambda ms: round(ms) if type(ms) is float else ms), Field(ge=0, le=10**14)]


class Word(Record):
    text: str
    start_ms: Millis
    end_ms: Millis | None = None


class Speech(Record):
    type: Literal["speech"]
    speaker: Speaker
    text: str
    start_ms: Millis | None = None
    end_ms: Millis | None = None
    words: list[Word] | None = None
    id: str | None = None

    @property
    def at_ms(self) -> int | None:
        return self.start_ms


class ToolCall(Record):
    type: Literal["tool_call"]
    name: str
    id: str | None = None
    at_ms: Millis | None = None
    args: Row = Field({}, validation_alias=AliasChoices("args", "arguments"))
    unreadable_args: str | None = None
    writes: bool | None = None


class ToolResult(Record):
    type: Literal["tool_result"]
    id: str | None = None
    at_ms: Millis | None = None
    ok: bool | None = None
    result: Any = None


class Fault(Record):
    """The call was cut short.

    `unfinished` adds that the conversation had more to come. `misled` says that the test itself told the agent
    something wrong, so that nothing the agent did can be held against it.
    """

    type: Literal["error"]
    cause: Cause
    message: str = ""
    at_ms: Millis | None = None
    unfinished: bool = False
    misled: bool = False


Event = Annotated[Speech | ToolCall | ToolResult | Fault, Field(discriminator="type")]


class Call(Record):
    """What a source cannot tell is stated too, so that a check is left undecided instead of guessing.

    `clock_step_ms` is how far its times are rounded down, `result_lag_ms` how late it may log a tool's result, and
    `tools_recorded` is false for a source that never shows tool calls.
    """

    id: str | None = Field(None, max_length=200)
    started_at: datetime | None = None
    duration_ms: Millis | None = None
    end_reason: str | None = None
    events: list[Event] = Field(max_length=MAX_EVENTS)
    initial_state: State | None = None
    final_state: State | None = None
    cost: Cost | None = None
    metadata: Row = {}
    source: str | None = Field(None, max_length=40)
    recording_url: str | None = None
    clock_step_ms: Millis = 0
    result_lag_ms: Millis = 0
    tools_recorded: bool = True

    @field_validator("events")
    @classmethod
    def _in_order_and_once(cls, events: list[Event]) -> list[Event]:
        """Times decide the order. An event without one stays behind its predecessor in the list."""
        if all(event.at_ms is None for event in events):
            return _without_echoes(events)
        keyed: dict[Any, tuple[int, Event]] = {}
        latest = 0
        for index, event in enumerate(events):
            latest = latest if event.at_ms is None else event.at_ms
            keyed.setdefault(index if event.at_ms is None else _identity(event), (latest, event))
        return [event for _, event in sorted(keyed.values(), key=lambda pair: pair[0])]

    def document(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)


def _identity(event: Event) -> tuple[Any, ...]:
    if isinstance(event, Speech):
        return (event.id, event.speaker, event.start_ms, event.end_ms, event.text)
    return (event.model_dump_json(),)


def _without_echoes(events: list[Event]) -> list[Event]:
    """With no clock, a repeat is only told from a second attempt by its id standing twice in a row."""
    previous = [None, *events]
    return [e for e, before in zip(events, previous, strict=False) if not (getattr(e, "id", None) and e == before)]
