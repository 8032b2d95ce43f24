"""Reading a vendor's payload, and making a call of it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from evaluations.core.call import CallRecord, Fault
from evaluations.sources.shared.results import settled
from evaluations.sources.shared.unread import gap
from scenarios_app.spec.base import BadInput, Path, Problem, Record, Row, parse


def _in_utc(time: datetime) -> datetime:
    if not 1 < time.year < 9999:
        raise ValueError("This must be the time of a call.")
    return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)


Number = Annotated[float, Field(ge=-(10**14), le=10**14)]
Role = Annotated[str, BeforeValidator(lambda role: role.strip().lower() if isinstance(role, str) else role)]
Instant = Annotated[datetime, AfterValidator(_in_utc)]
TIMES = ("start_ms", "end_ms", "at_ms")
# What transcribers write where they heard no words: "...", "(inaudible speech)", "[BLANK_AUDIO]".
_UNCLEAR = "inaudible|unintelligible|indiscernible|indistinct|unclear|crosstalk|unk"
_NO_WORDS = (
    "silence|silent|pause|noises?|static|music|beep|blank|empty|(?:phone )?ringing|typing|breath(?:es|ing)?|sighs?"
    "|cough(?:s|ing)?|laugh(?:s|ing|ter)?|clears throat|no[ _](?:speech|response|audio|input)"
    "|(?:user|caller) (?:is )?silent|chatter|voices|sounds?|(?:dog )?barking|wind(?: blowing)?|traffic"
)
_NOTE = rf"(?:background[ _])?(?:{_UNCLEAR}|{_NO_WORDS})(?:[ _](?:speech|audio|detected|playing))?(?: [\d:]+)?"
_IN_BRACKETS = rf"[(\[<*] ?{_NOTE} ?[)\]>*]"
_PLACEHOLDER = re.compile(rf"(?:[\s\u200b.。…–—♪-]|{_IN_BRACKETS})*+", re.IGNORECASE)


class NotACall(BadInput):
    """A vendor's message that is in order, but is not a finished call. A webhook acknowledges it and stores nothing."""

    @classmethod
    def but(cls, what: str) -> Self:
        return cls(f"This is not a finished call, but {what[:200]}.")


class OnlyAudio(NotACall):
    """A vendor's message with a call's recording, in base64. `call` says whose it is, and has no events."""

    call: CallRecord
    encoded: str


class Payload(Record):
    """Vendors write a missing value as null or as "" as often as they leave it out."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if value not in (None, "")} if type(data) is dict else data


def dig(document: Any, *path: str | int) -> Any:
    """What stands at `path`, or None where the document has another shape."""
    for part in path:
        if isinstance(document, dict):
            document = document.get(part)
        elif isinstance(document, list) and isinstance(part, int) and part < len(document):
            document = document[part]
        else:
            return None
    return document


def holds(document: Any, *keys: str) -> bool:
    return isinstance(document, dict) and not document.keys().isdisjoint(keys)


def ms(seconds: float | None) -> int | None:
    return None if seconds is None else max(0, round(seconds * 1000))


def link(*candidates: Any) -> str | None:
    return next((url for url in candidates if str(url).startswith(("https://", "http://", "s3://"))), None)


def speech(speaker: str, text: str, start: int | None = None, end: int | None = None, **more: Any) -> list[Row]:
    """One event, or none for a turn that is empty or a placeholder."""
    if _PLACEHOLDER.fullmatch(text):
        # On the caller's line this is mostly noise. An agent makes none, so it did say something.
        is_lost = speaker == "agent" and re.search(_UNCLEAR, text, re.IGNORECASE)
        return [gap("agent", "What the agent said here could not be made out.", start)] if is_lost else []
    end = end if start is not None and end is not None and end >= start else None
    return [{"type": "speech", "speaker": speaker, "text": text.strip(), "start_ms": start, "end_ms": end, **more}]


def without_notes(text: str) -> str:
    return re.sub(_IN_BRACKETS, " ", text, flags=re.IGNORECASE)


def unknown_role(role: str, at: Path) -> BadInput:
    """Leaving such a turn out could hide what the agent said."""
    message = f'The role "{role[:60]}" is not known, so the speaker is not. Correct it, or remove the entry.'
    return BadInput([Problem(at, message)])


def left_out(kinds: Iterable[str]) -> str | None:
    """For metadata: the entries that neither the agent nor the caller spoke, like "2 dtmf, 1 sms"."""
    return ", ".join(f"{count} {kind}" for kind, count in Counter(kinds).items()) or None


def assemble(events: list[Row], fields: Mapping[str, Any], failure: str | None = None) -> CallRecord:
    """`failure` is how the platform cut the call short, if it did."""
    events = settled(events)
    if not any(event.get(key) for event in events for key in TIMES):  # a clock that stays at zero never ran
        events = [{key: value for key, value in event.items() if key not in (*TIMES, "words")} for event in events]
    called: dict[Any, int] = {}
    for event in events:
        if event["type"] == "tool_call":
            called[event["id"]] = event.get("at_ms") or 0
        elif event["type"] == "tool_result" and event.get("at_ms") is not None:
            # Sorted ahead of its call by a stray clock, a result would belong to nothing.
            event["at_ms"] = max(event["at_ms"], called.get(event["id"], 0))
    call = parse(CallRecord, {**fields, "events": events})
    if not failure:
        return call
    fault = Fault(type="error", cause="infrastructure", message=failure[:500])
    return call.model_copy(update={"events": [*call.events, fault]})
