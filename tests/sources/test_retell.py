import pytest

from evaluations.sources.shared.payloads import NotACall
from scenarios_app.spec.base import BadInput
from tests.sources.reading import BOOKS, causes, kinds, one, said, verdict

SPEECH = [
    {
        "role": "user",
        "content": "Cancel it.",
        "words": [{"word": "Cancel ", "start": 1.25, "end": 1.5}, {"word": "it.", "start": 1.5, "end": 2}],
    },
    {"role": "agent", "content": "Done.", "words": [{"word": "Done.", "start": 4, "end": 4.5}]},
]
TOOLS = [
    {"role": "tool_call_invocation", "tool_call_id": "t", "name": "cancel", "arguments": "{}"},
    {"role": "tool_call_result", "tool_call_id": "t", "content": "no", "successful": False},
]


def body(**changes):
    return {
        "call_id": "r1",
        "call_status": "ended",
        "start_timestamp": 1_800_000_000_000,
        "end_timestamp": 1_800_000_005_000,
        "direction": "outbound",
        "to_number": "+15550100",
        "access_token": "hidden",
        "call_cost": {"combined_cost": 7.5},
        "transcript_object": SPEECH,
        "transcript_with_tool_calls": [SPEECH[0], {"role": "dtmf", "digit": "1"}, *TOOLS, SPEECH[1]],
    } | changes


@pytest.mark.parametrize("payload", [body(), {"event": "call_ended", "call": body()}])
def test_a_call_is_read_with_untimed_tools_in_their_place(payload):
    call = one(payload)
    assert (call.source, call.id, call.duration_ms, float(call.cost.total_usd)) == ("retell", "r1", 5000, 0.075)
    assert (kinds(call), call.events[1].digits) == (["speech", "keys", "tool_call", "tool_result", "speech"], "1")
    assert said(call) == [("caller", "Cancel it.", 1250, 2000), ("agent", "Done.", 4000, 4500)]
    assert (call.events[3].ok, call.started_at.year) == (False, 2027)
    assert call.metadata == {"direction": "outbound", "caller_number": "+15550100"}


def test_the_plain_transcript_cannot_show_tools():
    assert not one(body(transcript_with_tool_calls=None)).tools_recorded


def test_tools_run_after_the_conversation_are_kept():
    call = one(body(transcript_with_tool_calls=SPEECH, post_session_transcript_with_tool_calls=TOOLS))
    assert kinds(call) == ["speech", "speech", "tool_call", "tool_result"]


def test_a_call_that_never_connected_holds_only_a_fault():
    call = one({"call_id": "r", "call_status": "not_connected", "disconnection_reason": "dial_busy"})
    assert (kinds(call), causes(call)) == (["error"], ["infrastructure"])


@pytest.mark.parametrize(
    "payload",
    [{"event": "call_started", "call": body()}, {"name": "f", "args": {}, "call": body()}, body(call_status="ongoing")],
)
def test_other_messages_are_not_calls(payload):
    with pytest.raises(NotACall):
        one(payload)


ENDED = {"call_id": "c", "call_status": "ended"}


def test_an_agent_that_stores_no_personal_data_has_scrubbed_fields():
    tools = [
        {
            "role": "tool_call_invocation",
            "tool_call_id": "t",
            "name": "book",
            "arguments": '{"name": "[person name 1]"}',
        },
        {"role": "tool_call_result", "tool_call_id": "t", "content": "ok", "successful": True},
    ]
    payload = ENDED | {
        "scrubbed_transcript_with_tool_calls": [{"role": "user", "content": "Book it"}],
        "scrubbed_post_session_transcript_with_tool_calls": tools,
        "scrubbed_recording_url": "https://media.example/s.wav",
    }
    assert (verdict(payload, BOOKS), one(payload).recording_url) == ("passed", "https://media.example/s.wav")
    assert verdict(payload, BOOKS | {"args": {"name": "Rivera"}}) == "inconclusive"


def test_a_list_of_calls_is_refused_because_it_has_no_transcripts():
    with pytest.raises(BadInput, match="list of calls leaves them out"):
        one({"items": [ENDED], "has_more": False})


def test_noise_does_not_hide_a_wait():
    turns = [("user", "A table", 1, 4), ("user", "(inaudible speech)", 8, 8), ("agent", "When?", 8.6, 9)]
    entries = [
        {"role": role, "content": text, "words": [{"word": text, "start": start, "end": end}]}
        for role, text, start, end in turns
    ]
    assert verdict(ENDED | {"transcript_object": entries}, {"kind": "response_latency", "max_ms": 2000}) == "failed"
