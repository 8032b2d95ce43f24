"""ElevenLabs' post-call webhooks, or a conversation from its API."""

import re
from typing import Any

from pydantic import Field

from evaluations.core.call import Call
from evaluations.importers.arguments import tool_arguments
from evaluations.importers.base import (
    Instant,
    NotACall,
    Number,
    OnlyAudio,
    Payload,
    Role,
    assemble,
    dig,
    holds,
    ms,
    speech,
    unknown_role,
)
from evaluations.importers.metadata import flat
from evaluations.importers.results import tool_result
from scenarios_app.spec.base import Path, Row, parse

TRANSCRIPTION, NEVER_CONNECTED = "post_call_transcription", "call_initiation_failure"
SPEAKERS = {"agent": "agent", "user": "caller"}
CLOCK_STEP_MS = 1000
# The reason is free text. 1006 and 1011 are the WebSocket codes for a lost connection and a server's fault.
_PLATFORM_FAILED = re.compile(r"error|fail|quota|unexpected|voicemail|\b10(06|11)\b", re.IGNORECASE)


class Request(Payload):
    request_id: str | None = None
    tool_name: str
    params_as_json: Any = None


class Result(Payload):
    request_id: str | None = None
    result_value: Any = None
    result: Any = None
    is_error: bool | None = None
    is_blocked: bool = False
    tool_has_been_called: bool = True


class Turn(Payload):
    role: Role
    message: str = ""  # what was spoken: "original_message" runs on past an interruption
    time_in_call_secs: Number | None = None
    tool_calls: list[Request] = []
    tool_results: list[Result] = []


class Facts(Payload):
    start_time_unix_secs: Instant | None = None
    call_duration_secs: Number | None = None
    cost_fiat: Number | None = None  # "cost" is in credits
    termination_reason: str | None = None
    error: Any = None


class Conversation(Payload):
    conversation_id: str | None = None
    status: str = "done"
    failure_reason: str | None = None
    transcript: list[Turn] = []
    metadata: Facts = Field(default_factory=Facts)


def recognises(document: Any) -> bool:
    if isinstance(document, list):
        return holds(dig(document, 0), "time_in_call_secs")
    if holds(document, "type") and holds(document, "data"):
        return holds(document, "event_timestamp") or holds(document["data"], "conversation_id")
    first = dig(document, "transcript", 0)
    if holds(document, "conversation_id") and holds(document, "agent_id") and not holds(document, "messages"):
        return not document.get("transcript") or holds(first, "time_in_call_secs", "message")
    return holds(first, "time_in_call_secs")


def read(document: Any) -> Call:
    at: Path = ("data",) if holds(document, "data") else ()
    kind = document.get("type") if at else TRANSCRIPTION
    sound, whose = dig(document, "data", "full_audio"), dig(document, "data", "conversation_id")
    if kind == "post_call_audio" and isinstance(sound, str) and isinstance(whose, str):
        audio = OnlyAudio.but(f'ElevenLabs\' "{kind}" event. The transcript comes in "{TRANSCRIPTION}"')
        audio.call, audio.encoded = assemble([], {"source": "elevenlabs", "id": whose, "tools_recorded": False}), sound
        raise audio
    if kind not in (TRANSCRIPTION, NEVER_CONNECTED):
        raise NotACall.but(f'ElevenLabs\' "{kind}" event. The transcript comes in "{TRANSCRIPTION}"')
    root = {"transcript": document} if isinstance(document, list) else dig(document, *at)
    conversation = parse(Conversation, root, at=at)
    if not at and conversation.status not in ("done", "failed"):
        raise NotACall.but(f'an ElevenLabs conversation that is "{conversation.status}". Fetch it again when done')
    if not at and "transcript" not in root:
        raise NotACall.but("the summary of an ElevenLabs conversation. Fetch it by its id to get the transcript")
    facts = conversation.metadata
    reason = facts.termination_reason or conversation.failure_reason
    turns = enumerate(conversation.transcript)
    events = [event for n, turn in turns for event in _events(turn, (*at, "transcript", n))]
    fields = {
        "source": "elevenlabs",
        "id": conversation.conversation_id,
        "started_at": facts.start_time_unix_secs,
        "duration_ms": ms(facts.call_duration_secs),
        "end_reason": reason,
        "cost": None if facts.cost_fiat is None else {"total_usd": facts.cost_fiat},
        "clock_step_ms": CLOCK_STEP_MS,
        "tools_recorded": bool(conversation.transcript),
        "metadata": _metadata(root),
    }
    failed = kind == NEVER_CONNECTED or conversation.status == "failed" or facts.error
    why = dig(facts.error, "reason") or reason or "failed"
    failure = f'ElevenLabs ended the call with "{why}".' if failed or _PLATFORM_FAILED.search(reason or "") else None
    return assemble(events, fields, failure)


def _events(turn: Turn, at: Path) -> list[Row]:
    start = ms(turn.time_in_call_secs)
    if turn.message and turn.role not in SPEAKERS:
        raise unknown_role(turn.role, at)
    events = speech(SPEAKERS[turn.role], turn.message, start) if turn.message else []
    for call in turn.tool_calls:
        event = {"type": "tool_call", "id": call.request_id, "at_ms": start, "name": call.tool_name}
        events.append(event | tool_arguments(call.params_as_json))
    return events + [_result(result, start) for result in turn.tool_results]


def _result(result: Result, at_ms: int | None) -> Row:
    stated = False if result.is_error or result.is_blocked else None if result.is_error is None else True
    value = result.result if result.result_value is None else result.result_value
    event = tool_result(result.request_id, at_ms, value, stated)
    return event | {"ok": None} if event["ok"] and not result.tool_has_been_called else event


def _metadata(root: Row) -> Row:
    given = dig(root, "conversation_initiation_client_data", "dynamic_variables")
    variables = given if isinstance(given, dict) else {}
    return flat(
        {name: value for name, value in variables.items() if not name.startswith("system__")},
        vendor_agent_id=root.get("agent_id"),
        vendor_agent_version=root.get("version_id"),
        user_id=root.get("user_id"),
        direction=dig(root, "metadata", "phone_call", "direction"),
        caller_number=dig(root, "metadata", "phone_call", "external_number"),
        vendor_success={"success": True, "failure": False}.get(str(dig(root, "analysis", "call_successful"))),
    )
