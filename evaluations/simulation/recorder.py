"""Writing down a call as it happens."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, Literal

from evaluations.audio.stored import Audio
from evaluations.core.call import CallRecord, Cause, EndedBy, KeyPress, SilentTurn, Speaker, Speech
from evaluations.core.cost import Cost, Usage, total
from scenarios_app.spec.base import Row, State

MOST_USD_A_REPLY = 1000  # beyond this, a figure is taken for a mistake and not for spend
NO_USAGE = "no usage reported"
END_REASONS = {"caller": "caller_hangup", "agent": "agent_hangup", "transfer": "transfer"}
TIMES = ("at_ms", "start_ms", "end_ms")
SAME_ENTRY_MS = 2000  # keys with no more than this between them are one number


class Recorder:
    """Its clock counts the agent's and the tools' time only, so our queues and retries never look like latency."""

    def __init__(self) -> None:
        self.events: list[dict[str, Any]] = []
        self.initial_state: State | None = None
        self.final_state: State | None = None
        self.ended_by: EndedBy | None = None
        self.agent_pressed_ms: int | None = None
        self._unheard_keys = ""
        self._cut_short_by: str | None = None
        self._platform_usd: Decimal | None = None
        self.facts: Row = {}
        self.metadata: Row = {}
        self.audio: Audio | None = None
        self.voice_seconds = Decimal(0)
        self.voice_rate: Decimal | None = None
        self.usage_gap: str | None = None
        self.timed_out = False
        self._stopped = False
        self._started_at = datetime.now(UTC)
        self._origin = time.monotonic()
        self._latest = 0
        self._usage: list[Usage] = []
        self._agent_usd: list[Decimal | None] = []
        self._caller_usd: list[Decimal | None] = []
        self.unpriced: dict[str, None] = {}

    def elapsed_ms(self) -> float:
        return (time.monotonic() - self._origin) * 1000

    def now(self) -> int:
        self._latest = self._latest if self._stopped else max(self._latest, round(self.elapsed_ms()))
        return self._latest

    def stop_clock(self) -> None:
        self.now()
        self._stopped = True

    @contextmanager
    def clock_held(self) -> Iterator[None]:
        """What is written down meanwhile takes no time."""
        self._stopped = True
        try:
            yield
        finally:
            self._stopped = False
            self.skip_waiting()

    def skip_waiting(self) -> None:
        if not self._latest:  # the call starts when its clock does, which is how an agent's trace is laid beside it
            self._started_at = datetime.now(UTC)
        self._origin = time.monotonic() - self._latest / 1000

    def speech(self, speaker: Speaker, text: str, start_ms: int | None = None, turn: int | None = None) -> None:
        now = self.now()
        known = {"start_ms": now if start_ms is None else start_ms, "end_ms": now, "script_turn": turn}
        self._add({"type": "speech", "speaker": speaker, "text": text, **known})

    def spoke(
        self,
        text: str,
        start_ms: int,
        end_ms: int,
        pauses: list[tuple[int, int]],
        turn: int | None,
        *,
        backchannel: bool,
    ) -> None:
        """The caller, aloud."""
        known: Row = {"start_ms": start_ms, "end_ms": end_ms, "script_turn": turn}
        if pauses:
            known["pauses_ms"] = pauses
        if backchannel:
            known["backchannel"] = True
        self._add({"type": "speech", "speaker": "caller", "text": text, **known})

    def caller_pressed(self, keys: str, since_ms: int, turn: int | None) -> None:
        self.event("keys", since_ms, end_ms=self.now(), speaker="caller", digits=keys, script_turn=turn)

    def caller_kept_silent(self, seconds: float, since_ms: int, turn: int | None) -> None:
        self.event("silence", since_ms, end_ms=self.now(), speaker="caller", seconds=seconds, script_turn=turn)

    def agent_pressed(self, keys: str) -> None:
        now = self.agent_pressed_ms = self.now()
        last = self.events[-1] if self._unheard_keys else {}
        self._unheard_keys += keys
        if last.get("type") == "keys" and last["speaker"] == "agent" and now - last["end_ms"] <= SAME_ENTRY_MS:
            last |= {"digits": last["digits"] + keys, "end_ms": now}
        else:
            self.event("keys", now, end_ms=now, speaker="agent", digits=keys)

    @property
    def has_new_keys(self) -> bool:
        return bool(self._unheard_keys)

    def take_new_keys(self) -> str:
        """What the agent has pressed since this was last asked."""
        keys, self._unheard_keys = self._unheard_keys, ""
        return keys

    def caller_ended(self) -> None:
        self.ended_by = self.ended_by or "caller"

    def agent_ended(self, how: Literal["hang_up", "transfer"]) -> None:
        """The first to end the call counts. An agent also drops a line that it has transferred, in either order."""
        if self.ended_by in (None, "agent"):
            self.ended_by = "transfer" if how == "transfer" else "agent"

    def replace_agent_speech(self, transcript: list[Speech]) -> None:
        others = [event for event in self.events if (event["type"], event.get("speaker")) != ("speech", "agent")]
        spoken = [speech.model_dump(exclude_unset=True) for speech in transcript]
        self.events = sorted(others + spoken, key=lambda event: event["at_ms" if "at_ms" in event else "start_ms"])

    def event(self, kind: str, at_ms: int | None = None, **fields: Any) -> None:
        self._add({"type": kind, "at_ms": self.now() if at_ms is None else at_ms, **fields})

    @contextmanager
    def before_tool_call(self, key: str) -> Iterator[None]:
        """What is written down meanwhile takes its place, and its time, just before that call."""
        count = len(self.events)
        yield
        place = next(n for n, event in enumerate(self.events) if (event["type"], event["id"]) == ("tool_call", key))
        at_ms = self.events[place]["at_ms"]
        moved = [event | {name: at_ms for name in TIMES if name in event} for event in self.events[count:]]
        self.events[place:] = moved + self.events[place:count]

    def said_since(self, count: int) -> str:
        """The agent's words after the first `count` events."""
        speech = (event for event in self.events[count:] if event["type"] == "speech")
        return "\n".join(event["text"] for event in speech if event["speaker"] == "agent")

    def _add(self, event: Row) -> None:
        """Without an id, a turn that is repeated within a millisecond would be taken for one that was logged twice."""
        self.events.append({"id": f"e{len(self.events)}", **event})

    def fault(self, cause: Cause, message: str, end_reason: str, **flags: bool) -> None:
        self.event("error", cause=cause, message=message, **flags)
        self._cut_short_by = end_reason

    def tools_unread(self, message: str) -> None:
        self.event("error", cause="evidence", message=message, unread="tools")

    def agent_spent(self, usage: Usage | None, stated_usd: Decimal | None) -> None:
        self._usage += [usage] if usage else []
        self._agent_usd.append(usd := usage.usd if usage and stated_usd is None else stated_usd)
        if usd is not None and usd > MOST_USD_A_REPLY:
            self._agent_usd[-1] = usd = None
        if usd is None:
            self.unpriced[usage.model if usage else NO_USAGE] = None

    def platform_billed(self, usd: Decimal | None) -> None:
        """The platform's figure is the agent's whole cost. With none, and no other, that is unknown."""
        self._platform_usd = usd
        if usd is not None:
            self.unpriced, self.usage_gap = {}, None
        elif not self._agent_usd and self.voice_rate is None:
            self.usage_gap = "the platform's bill"

    def note_timeout(self) -> None:
        """A request got no reply, and may have been paid for all the same."""
        self.timed_out = True

    def caller_spent(self, usage: Usage) -> None:
        self._caller_usd.append(usage.usd)

    def dialogue(self) -> list[tuple[Speaker, str]]:
        """Keys and silences are written in brackets."""
        return [(event["speaker"], _written(event)) for event in self.events if "speaker" in event]

    def call(self, key: str) -> CallRecord:
        cost = Cost(
            voice_seconds=self.voice_seconds,
            voice_rate_usd_per_min=self.voice_rate,
            backend_usd=total(self._agent_usd) if self._agent_usd else Decimal(0),
            total_usd=self._platform_usd,
            caller_usd=total(self._caller_usd),
            usage=self._usage,
            usage_gap=self.usage_gap,
            unpriced=list(self.unpriced),
        )
        facts: Row = {"id": key, "started_at": self._started_at, "duration_ms": self._latest, "played_here": True}
        if self._cut_short_by:
            facts["end_reason"] = self._cut_short_by
        elif self.ended_by:
            facts |= {"end_reason": END_REASONS[self.ended_by], "ended_by": self.ended_by}
        facts |= self.facts | ({"metadata": self.metadata} if self.metadata else {})
        call = CallRecord.model_validate({**facts, "events": self.events, "cost": cost})
        # Validation would copy every row of a large backend.
        return call.model_copy(update={"initial_state": self.initial_state, "final_state": self.final_state})


def _written(event: Row) -> str:
    if event["type"] == "speech":
        return str(event["text"])
    kind = KeyPress if event["type"] == "keys" else SilentTurn
    return f"({kind.model_validate(event).action})"
