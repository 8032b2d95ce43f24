"""Retell: its call_ended and call_analyzed events, a call from its API, and its webhook."""

import hmac
import re
from collections.abc import Iterator
from typing import Any

from evaluations.core.call import CallRecord
from evaluations.core.masking.folding import HIDDEN_LETTER
from evaluations.sources.shared.arguments import tool_arguments
from evaluations.sources.shared.labelled_text import labelled_turns
from evaluations.sources.shared.metadata import analysis, flat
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
    left_out,
    link,
    ms,
    speech,
    unknown_role,
)
from evaluations.sources.shared.results import tool_result
from evaluations.sources.shared.signatures import age_refusal
from evaluations.sources.shared.unread import unknown_entry, unknown_fields
from evaluations.sources.source import Posted, Source, Webhook
from scenarios_app.spec.base import BadInput, Path, Problem, Row, parse

FINAL_EVENTS = ("call_ended", "call_analyzed")
SIGNATURE_WINDOW = 5 * 60
FAILED_STATUSES = ("error", "not_connected")
SPEAKERS = {"agent": "agent", "user": "caller"}
INVOCATION = "tool_call_invocation"
NOT_THE_PARTIES = ("transfer_target", "sms", "injected")
OWN_KEYS = ("transcript_object", "transcript_with_tool_calls", "call_status", "disconnection_reason", "start_timestamp")
RECORDINGS = (
    "recording_multi_channel_url",
    "recording_url",
    "scrubbed_recording_multi_channel_url",
    "scrubbed_recording_url",
)
PLATFORM_FAILED = (
    "error_",
    "dial_",
    "telephony_provider_",
    "sip_routing_error",
    "concurrency_limit_reached",
    "no_concurrency_fallback",
    "no_valid_payment",
    "credit_exhausted",
    "manual_stopped",
    "call_take_over",
    "budget_reached",
    "invalid_destination",
    "marked_as_spam",
    "network_blocked",
    "user_declined",
    "registered_call_timeout",
    "voicemail_reached",
    "machine_detected",
    "ivr_reached",
)
_SCRUBBED = re.compile(r"\[[a-z][a-z_ ]{1,40} \d{1,3}\]")  # like "[person name 1]"


class Word(Payload):
    word: str = ""
    start: Number | None = None
    end: Number | None = None


class Entry(Payload):
    role: Role
    content: Any = None
    words: list[Word] = []
    time_sec: Number | None = None
    tool_call_id: str | None = None
    name: str | None = None
    arguments: Any = None
    successful: bool | None = None
    digit: str | int = ""


class RetellCall(Payload):
    call_id: str | None = None
    call_status: str | None = None
    start_timestamp: Instant | None = None
    end_timestamp: Instant | None = None
    duration_ms: Number | None = None
    disconnection_reason: str | None = None
    transcript: str = ""
    tool_calls: list[Any] = []
    transcript_object: list[Entry] = []
    transcript_with_tool_calls: list[Entry] = []
    scrubbed_transcript_with_tool_calls: list[Entry] = []
    pre_session_transcript_with_tool_calls: list[Entry] = []
    post_session_transcript_with_tool_calls: list[Entry] = []
    scrubbed_pre_session_transcript_with_tool_calls: list[Entry] = []
    scrubbed_post_session_transcript_with_tool_calls: list[Entry] = []

    def form(self, name: str) -> str:
        """The field with this transcript. An agent that stores no personal data has only the scrubbed one."""
        return name if getattr(self, name) else f"scrubbed_{name}"


class Charge(Payload):
    combined_cost: Number | None = None


def recognises(document: Any) -> bool:
    if isinstance(document, list):
        return holds(dig(document, 0), "role") and holds(dig(document, 0), "words")
    if isinstance(dig(document, "event"), str) and holds(document, "call", "chat", "call_inbound", "chat_inbound"):
        return True
    if holds(dig(document, "call"), "call_id"):
        return True
    return holds(document, "call_id") and holds(document, *OWN_KEYS) and not holds(document, "messages")


def read(document: Any) -> CallRecord:
    if isinstance(document, list):  # either transcript may have been copied out, and only one of them shows tools
        with_tools = any(holds(entry, "tool_call_id") for entry in document)
        document = {"transcript_with_tool_calls" if with_tools else "transcript_object": document}
    at: Path = ("call",) if "call" in document else ()
    root = dig(document, *at)
    _require_finished(document, root)
    call = parse(RetellCall, root, at=at)
    cents = parse(Charge, root.get("call_cost") or {}, at=(*at, "call_cost")).combined_cost
    reason = call.disconnection_reason
    failed = call.call_status in FAILED_STATUSES or (reason or "").startswith(PLATFORM_FAILED)
    if not (failed or document.get("event")):
        _require_transcript(root)
    form = call.form("transcript_with_tool_calls")
    form = form if getattr(call, form) else "transcript_object"
    listed = _events(call, root, form, at)
    events = listed or labelled_turns(call.transcript, (*at, "transcript"))
    tools_recorded = form != "transcript_object" and bool(listed or not events)
    # Tools that ran before or after the conversation are not on its clock.
    before, after = (
        [event | {"at_ms": None} for event in _events(call, root, call.form(name), at)]
        for name in ("pre_session_transcript_with_tool_calls", "post_session_transcript_with_tool_calls")
    )
    events = [*before, *events, *after]
    events += only_in(_copies(call, form, tools_recorded), events)
    findings = root.get("call_analysis")
    fields = {
        "source": "retell",
        "id": call.call_id,
        "started_at": call.start_timestamp,
        "duration_ms": _duration(call),
        "end_reason": reason,
        "cost": None if cents is None else {"total_usd": round(cents / 100, 12)},
        "recording_url": link(*map(root.get, RECORDINGS)),
        "tools_recorded": tools_recorded,
        "metadata": _metadata(root, getattr(call, form)),
        **analysis(dig(findings, "call_summary"), dig(findings, "custom_analysis_data")),
    }
    failure = f'Retell ended the call with "{reason or call.call_status}".' if failed else None
    return assemble(events, fields, failure)


def _require_finished(document: Row, root: Any) -> None:
    event, status = document.get("event"), dig(root, "call_status")
    if event in FINAL_EVENTS:
        return
    if event:
        raise NotACall.but(f'Retell\'s "{event}" event. Only "call_ended" and "call_analyzed" hold one')
    if root is not document and (holds(document, "args", "name") or not status):
        raise NotACall.but("a request that Retell makes during one, such as for a custom function")
    if status not in (None, "ended", *FAILED_STATUSES):
        raise NotACall.but(f'a Retell call that is "{status}". Fetch it again when it has ended')


def _require_transcript(root: Row) -> None:
    if any("transcript" in key and value is not None for key, value in root.items()):
        return
    if root.get("data_storage_setting") == "basic_attributes_only":
        raise BadInput("Retell kept no transcript of this call, as its agent stores only basic attributes.")
    raise BadInput("This has no transcript: Retell's list of calls leaves them out. Fetch each call by its id.")


def _copies(call: RetellCall, form: str, with_tools: bool) -> Iterator[Copy]:
    """Those besides the `form` that was read."""
    if call.transcript:
        yield plain_copy(call.transcript)
    if form != "transcript_object":
        yield Copy([(SPEAKERS[entry.role], _text(entry)) for entry in call.transcript_object if entry.role in SPEAKERS])
    if with_tools:
        yield Copy(tools=[(dig(tool, "tool_call_id"), dig(tool, "name")) for tool in call.tool_calls])
        invocations = [entry for entry in call.scrubbed_transcript_with_tool_calls if entry.role == INVOCATION]
        yield Copy(tools=[(entry.tool_call_id, entry.name) for entry in invocations])


def _text(entry: Entry) -> str:
    return " ".join(word.word.strip() for word in entry.words) if entry.content is None else str(entry.content)


def _events(call: RetellCall, root: Row, form: str, at: Path) -> list[Row]:
    events = []
    failed = [dig(tool, "tool_call_id") for tool in call.tool_calls if dig(tool, "success") is False]
    for n, entry in enumerate(getattr(call, form)):
        if entry.successful is None and entry.tool_call_id in failed:
            entry = entry.model_copy(update={"successful": False})
        if form.startswith("scrubbed_") and isinstance(entry.arguments, str):
            # As a mask, it leaves a check of that argument undecided. As text, it would be a wrong value.
            entry = entry.model_copy(update={"arguments": _SCRUBBED.sub(HIDDEN_LETTER * 4, entry.arguments)})
        events += _entry(entry, root[form][n], (*at, form, n))
        events += unknown_fields(root[form][n], ("content",), ms(entry.time_sec))
    return events


def _entry(entry: Entry, raw: Row, at: Path) -> list[Row]:
    if entry.role in SPEAKERS and isinstance(entry.content, dict | list):
        raise BadInput([Problem((*at, "content"), "This must be text.")])
    if entry.role in SPEAKERS:
        words = [{"text": w.word.strip(), "start_ms": ms(w.start), "end_ms": ms(w.end)} for w in entry.words]
        start, end = (ms(entry.words[0].start), ms(entry.words[-1].end)) if words else (None, None)
        timed = words if words and all(word.start is not None for word in entry.words) else None
        return speech(SPEAKERS[entry.role], _text(entry), start, end, words=timed)
    if entry.role == INVOCATION:
        if not entry.name:
            raise BadInput([Problem((*at, "name"), "This is required.")])
        event = {"type": "tool_call", "id": entry.tool_call_id, "at_ms": ms(entry.time_sec), "name": entry.name}
        return [event | tool_arguments(entry.arguments)]
    if entry.role == "tool_call_result":
        return [tool_result(entry.tool_call_id, ms(entry.time_sec), entry.content, entry.successful, entry.name)]
    if entry.role == "dtmf":
        return [{"type": "keys", "speaker": "caller", "digits": str(entry.digit), "at_ms": ms(entry.time_sec)}]
    if entry.role in (*NOT_THE_PARTIES, "node_transition"):
        return []
    if entry.content:
        raise unknown_role(entry.role, at)
    return unknown_entry(raw, entry.role, ms(entry.time_sec))


def _duration(call: RetellCall) -> int | None:
    if call.duration_ms is not None:
        return ms(call.duration_ms / 1000)
    start, end = call.start_timestamp, call.end_timestamp
    return ms((end - start).total_seconds()) if start and end else None


def _metadata(root: Row, entries: list[Entry]) -> Row:
    direction = root.get("direction") or ("web" if root.get("call_type") == "web_call" else None)
    return flat(
        root.get("metadata"),
        root.get("retell_llm_dynamic_variables"),
        vendor_agent_id=root.get("agent_id"),
        vendor_agent_version=root.get("agent_version"),
        direction=direction,
        caller_number=root.get("to_number" if direction == "outbound" else "from_number"),
        vendor_success=dig(root, "call_analysis", "call_successful"),
        sentiment=dig(root, "call_analysis", "user_sentiment"),
        voicemail=dig(root, "call_analysis", "in_voicemail"),
        left_out=left_out(entry.role for entry in entries if entry.role in NOT_THE_PARTIES),
        **mark_in(root.get("retell_llm_dynamic_variables"), root.get("metadata")),
    )


def refusal(posted: Posted) -> str | None:
    parts = re.fullmatch(r"v=([1-9][0-9]{0,15}),d=([0-9a-f]{64})", posted.headers.get("x-retell-signature", ""))
    if not parts:
        return "The X-Retell-Signature header is missing, or is not like v=<time>,d=<signature>."
    stamp, given = parts.groups()
    expected = hmac.digest(posted.secret, posted.body + stamp.encode(), "sha256").hex()
    if not hmac.compare_digest(expected, given):
        return "The signature does not match. The secret must be the Retell API key that is marked for webhooks."
    return age_refusal(posted, int(stamp) / 1000, SIGNATURE_WINDOW)


SOURCE = Source(
    label="Retell",
    recognises=recognises,
    read=read,
    webhook=Webhook(
        refusal=refusal, steps="Make this the agent's webhook URL. Retell signs with your API key, so paste that here."
    ),
)
