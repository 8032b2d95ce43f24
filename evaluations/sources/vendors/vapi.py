"""Vapi: its end-of-call report, a call from its API, and its webhook."""

import base64
import hmac
import re
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, AliasPath, ConfigDict, Field
from pydantic.alias_generators import to_camel

from evaluations.core.call import CallRecord
from evaluations.sources.formats import openai_messages
from evaluations.sources.shared.arguments import tool_arguments
from evaluations.sources.shared.beside_messages import words_in
from evaluations.sources.shared.chat_parts import call_events
from evaluations.sources.shared.labelled_text import labelled_turns
from evaluations.sources.shared.metadata import analysis, flat, named_results
from evaluations.sources.shared.other_copies import Copy, only_in, plain_copy
from evaluations.sources.shared.own_calls import mark_in
from evaluations.sources.shared.payloads import (
    Instant,
    NotACall,
    Number,
    Payload,
    Role,
    assemble,
    dig,
    holds,
    link,
    ms,
    speech,
    unknown_role,
)
from evaluations.sources.shared.results import tool_result
from evaluations.sources.shared.signatures import MISMATCH, age_refusal, as_bytes, bearer_refusal, secret_refusal
from evaluations.sources.shared.unread import unknown_entry, unknown_fields
from evaluations.sources.source import Posted, Source, Webhook
from scenarios_app.spec.base import Name, Path, Row, Spec, parse

REPORT = "end-of-call-report"
SPEAKERS = {"bot": "agent", "assistant": "agent", "user": "caller", "customer": "caller"}
DIRECTIONS = {"inboundPhoneCall": "inbound", "outboundPhoneCall": "outbound", "webCall": "web"}
CALL_KEYS = ("toolCalls", "tool_calls", "toolCallList")
ALSO_UNDER_CALL = ("startedAt", "endedAt", "endedReason")
RESULT_LAG_MS = 500  # a result has been seen logged 0.4 s after the agent spoke from it
EPOCH_MS = 10**11
DAY_SECONDS = 86_400
SIGNATURE_WINDOW = 30 * 60  # Vapi documents none
# Milliseconds, also where a tool on the way has turned them into seconds since the epoch.
Epoch = Annotated[Number, AfterValidator(lambda time: time * 1000 if 10**9 < time < EPOCH_MS else time)]
RECORDINGS = [
    ("presignedStereoUrl",),
    ("presignedMonoUrl",),
    ("recording", "stereoUrl"),
    ("stereoRecordingUrl",),
    ("recording", "mono", "combinedUrl"),
    ("recordingUrl",),
    ("recording", "url"),
]
# There are hundreds of end reasons and more with each provider, so they are told by their parts.
PLATFORM_FAILED = re.compile(
    r"error|fail|fault|shutdown|no-server|not-(found|valid|invalid|provided)|returned-(invalid|no)-|join-timed-out"
    r"|customer-(busy|did-not)|voicemail|misdialed|rejected|unallocated|carrier-released|closed-websocket"
    r"|vonage-disconnected|no-call-received|before-call-connect|call-deleted|manually-canceled"
)


class Camel(Payload):
    model_config = ConfigDict(alias_generator=to_camel)


class Word(Payload):
    text: str = Field("", validation_alias=AliasChoices("punctuated_word", "word"))
    start: Epoch | None = None
    end: Epoch | None = None


class Message(Camel):
    role: Role
    message: str = Field("", validation_alias=AliasChoices("message", "content"))
    time: Epoch | None = None
    end_time: Epoch | None = None
    seconds_from_start: Number | None = None
    words: list[Word] | None = Field(None, validation_alias=AliasPath("metadata", "wordLevelConfidence"))
    tool_calls: list[Any] = Field([], validation_alias=AliasChoices(*CALL_KEYS))
    tool_call_id: str | None = Field(None, validation_alias=AliasChoices("toolCallId", "tool_call_id"))
    name: str | None = None
    args: Any = None
    result: Any = None
    error: Any = None


class Artifact(Camel):
    messages: list[Message] = []
    chat: list[Any] = Field([], validation_alias="messagesOpenAIFormatted")
    transcript: str = ""


class Report(Camel):
    status: str = "ended"
    started_at: Instant | None = None
    ended_at: Instant | None = None
    duration_ms: Number | None = None
    duration_seconds: Number | None = None
    ended_reason: str | None = None
    cost: Number | None = None


class Settings(Spec):
    """An HMAC credential in Vapi can name its own headers."""

    signature_header: Name = Field("X-Signature", description="Only for an HMAC credential that names another.")
    timestamp_header: Name = Field("X-Timestamp", description="Only for an HMAC credential that names another.")


def recognises(document: Any) -> bool:
    if isinstance(document, list):
        return holds(dig(document, 0), "secondsFromStart")
    if isinstance(dig(document, "message", "type"), str) or dig(document, "type") == REPORT:
        return True
    if holds(dig(document, "messages", 0), "content"):
        return False
    if holds(document, "orgId") and holds(document, "assistantId", "costs", "phoneCallProvider", "startedAt"):
        return True
    return holds(document, "artifact", "endedReason") or holds(dig(document, "messages", 0), "secondsFromStart")


def read(document: Any) -> CallRecord:
    at: Path = ("message",) if dig(document, "message", "type") else ()
    root = {"messages": document} if isinstance(document, list) else dig(document, *at)
    is_message = bool(at) or holds(root, "call")
    if is_message and root.get("type") != REPORT:
        raise NotACall.but(f'Vapi\'s "{root.get("type")}" message. Only "{REPORT}" holds one')
    # The call inside a report is mostly as it was before it began, so its status and its cost are never read.
    call = root.get("call") if is_message else root
    report = parse(Report, root | {key: root.get(key) or dig(call, key) for key in ALSO_UNDER_CALL}, at=at)
    if report.status != "ended":
        raise NotACall.but(f'a Vapi call that is "{report.status}". Fetch it again when it has ended')
    events, tools_recorded = _evidence(root, report, at)
    reason = report.ended_reason
    fields = {
        "source": "vapi",
        "id": dig(call, "id"),
        "started_at": report.started_at,
        "duration_ms": _duration(report),
        "end_reason": reason,
        "cost": None if report.cost is None else {"total_usd": report.cost},
        "recording_url": link(*(dig(place, *path) for place in (root.get("artifact"), root) for path in RECORDINGS)),
        "result_lag_ms": RESULT_LAG_MS,
        "tools_recorded": tools_recorded,
        "metadata": _metadata(root, call),
        **analysis(
            dig(root, "analysis", "summary") or root.get("summary"),
            dig(root, "analysis", "structuredData"),
            {"multi": dig(root, "analysis", "structuredDataMulti")},
            named_results(dig(root, "artifact", "structuredOutputs"), "result"),
        ),
    }
    failed = reason and PLATFORM_FAILED.search(reason)
    return assemble(events, fields, f'Vapi ended the call with "{reason}".' if failed else None)


def _evidence(root: Row, report: Report, at: Path) -> tuple[list[Row], bool]:
    """The fullest of the forms in which a report repeats its turns, and whether that form shows tools."""
    places = [(root.get("artifact") or {}, (*at, "artifact")), (root, at)]
    places.append((dig(root, "call", "artifact") or {}, (*at, "call", "artifact")))
    places.append(({"messages": dig(root, "call", "messages")}, (*at, "call")))
    artifacts = [(parse(Artifact, place, at=path), path) for place, path in places]
    events, tools_recorded = _first_with_turns(artifacts, [place for place, _ in places], report)
    return events + only_in(_copies([artifact for artifact, _ in artifacts]), events), tools_recorded


def _first_with_turns(artifacts: list[tuple[Artifact, Path]], raw: list[Row], report: Report) -> tuple[list[Row], bool]:
    origin = report.started_at.timestamp() * 1000 if report.started_at else None
    for (artifact, path), place in zip(artifacts, raw, strict=True):
        began = origin or min((message.time for message in artifact.messages if message.time), default=0)
        events = []
        for n, message in enumerate(artifact.messages):
            events += _events(message, place["messages"][n], began, (*path, "messages", n))
        if events:
            return events, True
    for artifact, _ in artifacts:
        if artifact.chat and (chat := openai_messages.read(artifact.chat).events):
            return [event.model_dump(exclude_unset=True) for event in chat], True
    for artifact, path in artifacts:
        if artifact.transcript:
            return labelled_turns(artifact.transcript, (*path, "transcript")), False
    return [], False


def _copies(artifacts: list[Artifact]) -> Iterator[Copy]:
    for artifact in artifacts:
        if messages := artifact.messages:
            turns = [(SPEAKERS[message.role], message.message) for message in messages if message.role in SPEAKERS]
            yield Copy(turns, _tools([message.tool_calls for message in messages]))
        if chat := [message for message in artifact.chat if isinstance(message, dict)]:
            turns = [turn for message in chat for turn in _chat_turns(message)]
            yield Copy(turns, _tools([message.get("tool_calls") for message in chat]))
    yield from map(plain_copy, {artifact.transcript for artifact in artifacts if artifact.transcript})


def _chat_turns(message: Row) -> list[tuple[str, str]]:
    if not (speaker := SPEAKERS.get(str(message.get("role")))):
        return []
    content = message.get("content")
    return [(speaker, text) for text in ([content] if isinstance(content, str) else words_in(message))]


def _tools(lists: list[Any]) -> list[tuple[Any, Any]]:
    calls = [call for listed in lists if isinstance(listed, list) for call in listed]
    return [(dig(call, "id"), dig(call, "function", "name") or dig(call, "name")) for call in calls]


def _events(message: Message, raw: Row, origin: float, at: Path) -> list[Row]:
    start = ms(message.seconds_from_start)
    if start is None or start > DAY_SECONDS * 1000:
        start = ms((message.time - origin) / 1000) if message.time and message.time > EPOCH_MS else None
    if message.role in ("tool_call_result", "tool", "function_result"):
        key = message.tool_call_id or message.name
        result = message.error or (message.message or None if message.result is None else message.result)
        return [tool_result(key, start, result, False if message.error else None, message.name)]
    events = [event for call in message.tool_calls for event in call_events(call, start)]
    if message.role == "function_call" and message.name:
        call = {"type": "tool_call", "id": message.name, "at_ms": start, "name": message.name}
        events.append(call | tool_arguments(message.args))
    if message.role in SPEAKERS:
        events = _speech(message, start) + events
    elif message.role != "system" and not events:
        if message.message:
            raise unknown_role(message.role, at)
        return unknown_entry(raw, message.role, start)
    return events + unknown_fields(raw, ("message" if raw.get("message") else "content", *CALL_KEYS), start)


def _speech(message: Message, start: int | None) -> list[Row]:
    def offset(epoch_ms: float | None) -> int | None:
        return ms((epoch_ms - message.time + start) / 1000) if epoch_ms and message.time and start is not None else None

    def word_time(time: float | None) -> int | None:
        return offset(time) if time and time > EPOCH_MS else ms(time)

    words = [{"text": w.text, "start_ms": word_time(w.start), "end_ms": word_time(w.end)} for w in message.words or ()]
    timed = words if words and all(word["start_ms"] is not None for word in words) else None
    # "duration" is not used: it counts sound only, and can be far less than the turn.
    return speech(SPEAKERS[message.role], message.message, start, offset(message.end_time), words=timed)


def _duration(report: Report) -> int | None:
    if report.duration_ms is not None:
        return ms(report.duration_ms / 1000)
    if report.duration_seconds is None and report.started_at and report.ended_at:
        return ms((report.ended_at - report.started_at).total_seconds())
    return ms(report.duration_seconds)


def _metadata(root: Row, call: Any) -> Row:
    success = dig(root, "analysis", "successEvaluation")
    customer = root.get("customer") or dig(call, "customer")
    return flat(
        dig(root, "assistant", "metadata"),
        dig(call, "assistantOverrides", "metadata"),
        dig(call, "assistantOverrides", "variableValues"),
        dig(call, "metadata"),
        vendor_agent_id=dig(call, "assistantId") or dig(root, "assistant", "id"),
        direction=DIRECTIONS.get(str(dig(call, "type"))),
        caller_number=dig(customer, "number") or dig(customer, "sipUri"),
        caller_email=dig(customer, "email"),
        caller_external_id=dig(customer, "externalId"),
        vendor_success={"true": True, "false": False}.get(str(success).lower(), success),
        **mark_in(
            dig(call, "assistantOverrides", "variableValues"),
            dig(call, "assistant", "metadata"),
            dig(root, "assistant", "metadata"),
            dig(root, "artifact", "variableValues"),
        ),
    )


def refusal(posted: Posted) -> str | None:
    """The customer chooses the scheme, and a proxy may add an Authorization of its own, so any one proof will do."""
    signature_header = posted.settings.signature_header
    reasons = []
    if signature := posted.headers.get(signature_header.lower()):
        reasons.append(_signature_refusal(posted, signature))
    if plain := posted.headers.get("x-vapi-secret"):
        reasons.append(secret_refusal(posted, plain))
    if posted.headers.get("authorization"):
        reasons.append(bearer_refusal(posted))
    if not reasons:
        return f"The delivery has no bearer token, X-Vapi-Secret or {signature_header}. Add a credential in Vapi."
    return None if None in reasons else reasons[0]


def _signature_refusal(posted: Posted, signature: str) -> str | None:
    stamp = posted.headers.get(posted.settings.timestamp_header.lower(), "")
    if stamp and not re.fullmatch(r"[0-9]{1,16}", stamp):
        return f"The {posted.settings.timestamp_header} header is not a number."
    given = as_bytes(re.sub(r"^sha(1|256|512)=", "", signature))
    signed = stamp.encode() + b"." + posted.body if stamp else posted.body
    digests = [hmac.digest(posted.secret, signed, algorithm) for algorithm in ("sha256", "sha512", "sha1")]
    matches_hex = any(hmac.compare_digest(given.lower(), digest.hex().encode()) for digest in digests)
    matches_base64 = any(hmac.compare_digest(given, base64.b64encode(digest)) for digest in digests)
    if not (matches_hex or matches_base64):
        return MISMATCH
    if not stamp:
        return None
    # The unit is not documented, but seconds and milliseconds are too far apart to be confused.
    signed_at = int(stamp) / 1000 if len(stamp) > 11 else int(stamp)
    return age_refusal(posted, signed_at, SIGNATURE_WINDOW)


SOURCE = Source(
    label="Vapi",
    recognises=recognises,
    read=read,
    webhook=Webhook(
        refusal=refusal,
        steps="Make this the assistant's server URL, and send the secret as a bearer token or in X-Vapi-Secret. Set a "
        "backoff plan, or Vapi never retries.",
        takes_our_secret=True,
        settings=Settings,
    ),
)
