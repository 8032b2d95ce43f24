"""A call's events as graders need them: tool calls joined to their results, and moments that can be ordered."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from evaluations.core.call import Call, Fault, Speaker, Speech, ToolCall, ToolResult


class Moment(NamedTuple):
    """When something happened: the event's place in the call, and the range of times that it may have had."""

    event: int
    earliest: int | None
    latest: int | None

    def before(self, other: "Moment") -> bool | None:
        """None when the evidence cannot order the two."""
        if self.earliest is None or self.latest is None or other.earliest is None or other.latest is None:
            return self.event < other.event
        if self.latest < other.earliest or (self.latest == other.earliest and self.event < other.event):
            return True
        return False if other.latest <= self.earliest else None


@dataclass(slots=True, eq=False)
class ToolUse:
    call: ToolCall
    started: Moment
    result: ToolResult | None = None
    returned: Moment | None = None

    @property
    def name(self) -> str:
        return self.call.name

    @property
    def ok(self) -> bool | None:
        """None when no outcome was logged."""
        return self.result.ok if self.result else None

    @property
    def has_arguments(self) -> bool:
        """Whether they were logged, even if as none or as garble."""
        return "args" in self.call.model_fields_set or self.call.unreadable_args is not None

    @property
    def success(self) -> Moment | None:
        return self.returned if self.ok else None

    @property
    def events(self) -> list[int]:
        return [moment.event for moment in (self.started, self.returned) if moment]


def _doubt_outcomes(together: list[ToolUse]) -> None:
    """With no ids, nothing says which of the tools that ran at once is the one that failed."""
    if len({use.name for use in together}) > 1 and len({use.ok for use in together}) > 1:
        for use in together:
            use.result = use.result and use.result.model_copy(update={"ok": None})


class Timeline:
    def __init__(self, call: Call) -> None:
        self.call = call

    def moment(self, index: int) -> Moment:
        event = self.call.events[index]
        if event.at_ms is None:
            return Moment(index, None, None)
        # A worker that had fallen behind took the agent's audio late.
        lag = (
            self.call.result_lag_ms if type(event) is ToolResult else self.call.worker_lag_ms * (type(event) is Speech)
        )
        return Moment(index, event.at_ms - lag, event.at_ms + self.call.clock_step_ms)

    @cached_property
    def speech(self) -> list[tuple[int, Speech]]:
        return [(i, e) for i, e in enumerate(self.call.events) if type(e) is Speech and e.text.strip()]

    def spoke(self, speaker: Speaker) -> bool:
        return any(segment.speaker == speaker for _, segment in self.speech)

    @cached_property
    def tools(self) -> list[ToolUse]:
        """A result belongs to the latest call with its id that has none yet."""
        uses, overlapping = [], list[list[ToolUse]]()
        waiting: dict[str | None, list[ToolUse]] = {}
        for index, event in enumerate(self.call.events):
            if type(event) is ToolCall:
                uses.append(ToolUse(event, self.moment(index)))
                waiting.setdefault(event.id, []).append(uses[-1])
            elif type(event) is ToolResult and (calls := waiting.get(event.id)):
                use = calls.pop()
                use.result, use.returned = event, self.moment(index)
                if event.id is None:
                    if not overlapping or use.started.event > overlapping[-1][-1].started.event:
                        overlapping.append([])
                    overlapping[-1].append(use)
        for together in overlapping:
            _doubt_outcomes(together)
        return uses

    def uses_of(self, name: str) -> list[ToolUse]:
        return self._by_name.get(name, [])

    @cached_property
    def _by_name(self) -> dict[str, list[ToolUse]]:
        found: dict[str, list[ToolUse]] = {}
        for use in self.tools:
            found.setdefault(use.name, []).append(use)
        return found

    @cached_property
    def faults(self) -> list[tuple[int, Fault]]:
        return [(index, event) for index, event in enumerate(self.call.events) if type(event) is Fault]

    @cached_property
    def cut(self) -> Fault | None:
        """What ended the call through no fault of the agent. A call with nothing in it counts as cut."""
        if outside := [fault for _, fault in self.faults if fault.cause != "assistant"]:
            return outside[0]
        if not (self.speech or self.tools or self.faults):
            return Fault(type="error", cause="evidence", message="The call holds no speech and no tool calls.")
        return None
