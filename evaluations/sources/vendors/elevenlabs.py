"""ElevenLabs: its post-call events, a conversation from its API, and its webhook."""

import hmac
import re
from typing import Any

from pydantic import AliasPath, Field

from evaluations.core.call import CallRecord
from evaluations.sources.shared.arguments import decoded, tool_arguments
from evaluations.sources.shared.metadata import analysis, flat, named_results
from evaluations.sources.shared.outcomes import outcome
from evaluations.sources.shared.own_calls import mark_in
from evaluations.sources.shared.payloads import (
    Instant,
    NotACall,
    Number,
    OnlyAudio,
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
from evaluations.sources.shared.signatures import MISMATCH, age_refusal, as_bytes
from evaluations.sources.shared.unread import gap, unknown_entry, unknown_fields
from evaluations.sources.source import Posted, Source, Webhook
from scenarios_app.spec.base import BadInput, Path, Row, parse

TRANSCRIPTION, NEVER_CONNECTED = "post_call_transcription", "call_initiation_failure"
CALL_EVENTS = (TRANSCRIPTION, "post_call_unredacted_transcription", NEVER_CONNECTED)
AUDIO_EVENTS = ("post_call_audio", "post_call_unredacted_audio")
STEPS_WITHOUT_TOOLS = ("edge", "max_iterations_exceeded")
SPEAKERS = {"agent": "agent", "user": "caller"}
CLOCK_STEP_MS = 1000
SIGNATURE_WINDOW = 60 * 60  # its retries go on for longer than the 30 minutes that its SDK allows
# The reason is free text. 1006 and 1011 are the WebSocket codes for a lost connection and a server's fault.
_PLATFORM_FAILED = re.compile(r"error|fail|quota|unexpected|voicemail|\b10(06|11)\b", re.IGNORECASE)


class Request(Payload):
    request_id: str | None = None
    tool_name: str
    params_as_json: Any = None


class Result(Payload):
    request_id: str | None = None
    tool_name: str | None = None
    type: str | None = None
    result_value: Any = None
    result: Any = None
    is_error: bool | None = None
    raw_error_message: str | None = None
    is_blocked: bool = False
    tool_has_been_called: bool | None = None

    @property
    def is_lite(self) -> bool:
        """A lite payload leaves out whatever is false."""
        return self.is_error is None

    @property
    def was_run(self) -> bool:
        return not self.is_lite if self.tool_has_been_called is None else self.tool_has_been_called


class Step(Payload):
    """One step of a workflow, which can run tools of its own."""

    type: str = ""
    requests: list[Request] = []
    results: list[Result] = []


class Voice(Payload):
    text: str = ""


class Turn(Payload):
    role: Role
    message: str = ""  # what was spoken: "original_message" runs on past an interruption
    voices: list[Voice] = Field([], validation_alias=AliasPath("multivoice_message", "parts"))
    ignored_as_backchannel: bool = False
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


def read(document: Any) -> CallRecord:
    at: Path = ("data",) if holds(document, "data") else ()
    kind = document.get("type") if at else TRANSCRIPTION
    if kind in AUDIO_EVENTS:
        return _audio(kind, document["data"])
    if str(kind).endswith("_otel"):
        raise BadInput("This transcript is an OpenTelemetry trace. Set the webhook's transcript format to JSON.")
    if kind not in CALL_EVENTS:
        raise NotACall.but(_other_event(kind))
    root = {"transcript": document} if isinstance(document, list) else dig(document, *at)
    conversation = parse(Conversation, root, at=at)
    if not at and conversation.status not in ("done", "failed"):
        raise NotACall.but(f'an ElevenLabs conversation that is "{conversation.status}". Fetch it again when done')
    if not at and "transcript" not in root:
        raise NotACall.but("the summary of an ElevenLabs conversation. Fetch it by its id to get the transcript")
    facts = conversation.metadata
    reason = facts.termination_reason or conversation.failure_reason
    turns = conversation.transcript
    listed = {call.request_id for turn in turns for call in turn.tool_calls if call.request_id}
    events = [
        event
        for n, turn in enumerate(turns)
        for event in _events(turn, root["transcript"][n], listed, (*at, "transcript", n))
    ]
    fields = {
        "source": "elevenlabs",
        "id": conversation.conversation_id,
        "started_at": facts.start_time_unix_secs,
        "duration_ms": ms(facts.call_duration_secs),
        "end_reason": reason,
        "cost": None if facts.cost_fiat is None else {"total_usd": facts.cost_fiat},
        "clock_step_ms": CLOCK_STEP_MS,
        # Within one entry, nothing says whether the words or the result came first.
        "in_order": not any(turn.message and turn.tool_results for turn in turns),
        "recording_url": link(root.get("audio_url")),
        "tools_recorded": bool(conversation.transcript),
        "metadata": _metadata(root),
        **analysis(
            dig(root, "analysis", "transcript_summary"),
            {"title": dig(root, "analysis", "call_summary_title")},
            named_results(dig(root, "analysis", "data_collection_results"), "value"),
            {"criteria": named_results(dig(root, "analysis", "evaluation_criteria_results"), "result")},
        ),
    }
    failed = kind == NEVER_CONNECTED or conversation.status == "failed" or facts.error
    why = dig(facts.error, "reason") or reason or "failed"
    failure = f'ElevenLabs ended the call with "{why}".' if failed or _PLATFORM_FAILED.search(reason or "") else None
    return assemble(events, fields, failure)


def _other_event(kind: Any) -> str:
    return f'ElevenLabs\' "{kind}" event. The transcript comes in "{TRANSCRIPTION}"'


def _audio(kind: str, data: Any) -> CallRecord:
    """The recording comes apart from the transcript, as a link or in base64, and is merged with it by the call's id."""
    sound, url, whose = dig(data, "full_audio"), link(dig(data, "audio_url")), dig(data, "conversation_id")
    if not isinstance(whose, str):
        raise NotACall.but(_other_event(kind))
    fields = {"source": "elevenlabs", "id": whose, "tools_recorded": False}
    if sound and isinstance(sound, str):
        audio = OnlyAudio.but(_other_event(kind))
        audio.call, audio.encoded = assemble([], fields), sound
        raise audio
    if not url:
        raise NotACall.but(_other_event(kind))
    return assemble([], fields | {"recording_url": url})


def _events(turn: Turn, entry: Row, listed: set[str], at: Path) -> list[Row]:
    start = ms(turn.time_in_call_secs)
    text = turn.message or " ".join(voice.text for voice in turn.voices)
    if turn.role in SPEAKERS:
        marks = {"backchannel": True} if turn.ignored_as_backchannel else {}
        events = speech(SPEAKERS[turn.role], text, start, None, **marks)
    elif text:
        raise unknown_role(turn.role, at)
    else:
        events = [] if turn.tool_calls or turn.tool_results else unknown_entry(entry, turn.role, start)
    events += _tools(turn.tool_calls, turn.tool_results, start, listed, (*at, "tool_results"))
    return events + unknown_fields(entry, ("message", "tool_calls"), start)


def _tools(requests: list[Request], results: list[Result], at_ms: int | None, listed: set[str], at: Path) -> list[Row]:
    """`listed` are the ids of the calls that have entries of their own, which a workflow's steps may repeat."""
    events = [
        {"type": "tool_call", "id": call.request_id, "at_ms": at_ms, "name": call.tool_name}
        | tool_arguments(call.params_as_json)
        for call in requests
    ]
    for n, result in enumerate(results):
        value = result.result if result.result_value is None else result.result_value
        # A lite payload has the steps only as text.
        steps = dig(result.result, "steps") or (result.type == "workflow" and dig(decoded(value), "steps"))
        if steps and isinstance(steps, list) and result.type in ("workflow", None):
            for number, step in enumerate(steps):
                events += _step(step, at_ms, listed, (*at, n, "result", "steps", number))
            value = None
        elif result.type == "workflow" and result.is_lite and not isinstance(decoded(value), dict):
            events.append(gap("tools", "A workflow ran here, and the lite payload leaves out its steps.", at_ms))
        events.append(_result(result, value, at_ms))
    return events


def _step(entry: Any, at_ms: int | None, listed: set[str], at: Path) -> list[Row]:
    step = parse(Step, entry, at=at)
    if not (step.requests or step.results or step.type in ("nested_tools", *STEPS_WITHOUT_TOOLS)):
        return unknown_entry(entry, step.type, at_ms)
    requests = [request for request in step.requests if request.request_id not in listed]
    return _tools(requests, step.results, at_ms, listed, (*at, "results"))


def _result(result: Result, value: Any, at_ms: int | None) -> Row:
    stated = not (result.is_error or result.is_blocked or result.raw_error_message)
    value = result.raw_error_message if value is None else value
    event = tool_result(result.request_id, at_ms, value, stated, result.tool_name)
    if not result.was_run and outcome(result.tool_name or "", value, stated):
        event["ok"] = None
    return event


def _metadata(root: Row) -> Row:
    given = dig(root, "conversation_initiation_client_data", "dynamic_variables")
    variables = given if isinstance(given, dict) else {}
    direction = dig(root, "metadata", "phone_call", "direction")
    far_end = variables.get("system__called_number" if direction == "outbound" else "system__caller_id")
    return flat(
        {name: value for name, value in variables.items() if not name.startswith("system__")},
        vendor_agent_id=root.get("agent_id"),
        vendor_agent_version=root.get("version_id"),
        user_id=root.get("user_id") or dig(root, "conversation_initiation_client_data", "user_id"),
        direction=direction,
        caller_number=dig(root, "metadata", "phone_call", "external_number") or far_end,
        vendor_success={"success": True, "failure": False}.get(str(dig(root, "analysis", "call_successful"))),
        **mark_in(variables),
    )


def refusal(posted: Posted) -> str | None:
    parts = [part.strip().partition("=") for part in posted.headers.get("elevenlabs-signature", "").split(",")]
    stamp = next((value for key, _, value in parts if key == "t"), "")
    given = [as_bytes(value) for key, _, value in parts if key == "v0"]
    if not given or not re.fullmatch(r"[0-9]{1,16}", stamp):
        return "The ElevenLabs-Signature header is missing, or is not like t=<time>,v0=<signature>."
    expected = hmac.digest(posted.secret, stamp.encode() + b"." + posted.body, "sha256").hex().encode()
    if not any(hmac.compare_digest(expected, signature) for signature in given):
        return MISMATCH
    return age_refusal(posted, int(stamp), SIGNATURE_WINDOW)


SOURCE = Source(
    label="ElevenLabs",
    recognises=recognises,
    read=read,
    webhook=Webhook(
        refusal=refusal,
        steps="Add this as a post-call webhook, and paste here the secret that ElevenLabs then shows. Turn the "
        "webhook's retries on, or a call that ends while this server is away is never sent again.",
    ),
    audio_messages=AUDIO_EVENTS,
)
