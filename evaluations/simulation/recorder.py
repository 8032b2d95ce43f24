"""Writing down a call as it happens."""

import time
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from evaluations.audio.stored import Audio
from evaluations.core.call import CallRecord, Cause, EndedBy, Speaker, Speech
from evaluations.core.cost import Cost, Usage, total
from scenarios_app.spec.base import Row, State

MOST_USD_A_REPLY = 1000  # beyond this, a figure is taken for a mistake and not for spend
NO_USAGE = "no usage reported"
ENDED_BY: dict[str, EndedBy] = {"caller_hangup": "caller", "agent_hangup": "agent", "transfer": "transfer"}


class Recorder:
    """Its clock counts the agent's and the tools' time only, so our queues and retries never look like latency."""

    def __init__(self) -> None:
        self.events: list[dict[str, Any]] = []
        self.initial_state: State | None = None
        self.final_state: State | None = None
        self.end_reason = "caller_hangup"
        self.facts: Row = {}
        self.metadata: Row = {}
        self.audio: Audio | None = None
        self.voice_seconds = Decimal(0)
        self.voice_rate: Decimal | None = None
        self.usage_gap: str | None = None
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

    def skip_waiting(self) -> None:
        self._origin = time.monotonic() - self._latest / 1000

    def speech(self, speaker: Speaker, text: str, start_ms: int | None = None) -> None:
        now = self.now()
        start = now if start_ms is None else start_ms
        self.events.append({"type": "speech", "speaker": speaker, "text": text, "start_ms": start, "end_ms": now})

    def spoke(self, text: str, start_ms: int, end_ms: int, *, backchannel: bool) -> None:
        """The caller, aloud."""
        known = {"start_ms": start_ms, "end_ms": end_ms, **({"backchannel": True} if backchannel else {})}
        self.events.append({"type": "speech", "speaker": "caller", "text": text, **known})

    def replace_agent_speech(self, transcript: list[Speech]) -> None:
        others = [event for event in self.events if event.get("speaker") != "agent"]
        spoken = [speech.model_dump(exclude_unset=True) for speech in transcript]
        self.events = sorted(others + spoken, key=lambda event: event["start_ms" if "speaker" in event else "at_ms"])

    def event(self, kind: str, **fields: Any) -> None:
        self.events.append({"type": kind, "at_ms": self.now(), **fields})

    def fault(self, cause: Cause, message: str, end_reason: str, **flags: bool) -> None:
        self.event("error", cause=cause, message=message, **flags)
        self.end_reason = end_reason

    def agent_spent(self, usage: Usage | None, stated_usd: Decimal | None) -> None:
        self._usage += [usage] if usage else []
        self._agent_usd.append(usd := usage.usd if usage and stated_usd is None else stated_usd)
        if usd is not None and usd > MOST_USD_A_REPLY:
            self._agent_usd[-1] = usd = None
        if usd is None:
            self.unpriced[usage.model if usage else NO_USAGE] = None

    def caller_spent(self, usage: Usage) -> None:
        self._caller_usd.append(usage.usd)

    def dialogue(self) -> list[tuple[Speaker, str]]:
        return [(event["speaker"], event["text"]) for event in self.events if event["type"] == "speech"]

    def call(self, key: str) -> CallRecord:
        cost = Cost(
            voice_seconds=self.voice_seconds,
            voice_rate_usd_per_min=self.voice_rate,
            backend_usd=total(self._agent_usd) if self._agent_usd else Decimal(0),
            caller_usd=total(self._caller_usd),
            usage=self._usage,
            usage_gap=self.usage_gap,
            unpriced=list(self.unpriced),
        )
        facts = {"id": key, "started_at": self._started_at, "duration_ms": self._latest, "end_reason": self.end_reason}
        facts["ended_by"] = ENDED_BY.get(self.end_reason)
        facts |= self.facts | ({"metadata": self.metadata} if self.metadata else {})
        call = CallRecord.model_validate({**facts, "events": self.events, "cost": cost})
        # Validation would copy every row of a large backend.
        return call.model_copy(update={"initial_state": self.initial_state, "final_state": self.final_state})
