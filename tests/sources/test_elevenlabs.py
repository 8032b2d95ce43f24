import json

import pytest

from evaluations.sources.merging import merged
from evaluations.sources.shared.payloads import NotACall
from scenarios_app.spec.base import BadInput
from tests.sources.reading import BOOKS, NO_EARLY_CLAIM, causes, one, said, verdict


def conversation(step=2, **changes):
    transcript = [
        {"role": "user", "message": "Book it", "tool_calls": None},
        {
            "role": "agent",
            "message": None,
            "tool_calls": [{"request_id": "t", "tool_name": "book", "params_as_json": '{"size": 2}'}],
        },
        {
            "role": "agent",
            "message": None,
            "tool_results": [{"request_id": "t", "result_value": "ok", "is_error": False}],
        },
        {"role": "agent", "message": "It is", "original_message": "It is booked."},
    ]
    return {
        "conversation_id": "e1",
        "agent_id": "a",
        "status": "done",
        "transcript": [turn | {"time_in_call_secs": n * step} for n, turn in enumerate(transcript)],
        "metadata": {
            "start_time_unix_secs": 1_800_000_000,
            "call_duration_secs": 9,
            "cost": 300,
            "termination_reason": "",
        },
        "conversation_initiation_client_data": {
            "dynamic_variables": {"plan": "gold", "secret__crm": "x", "system__time": "now"}
        },
    } | changes


@pytest.mark.parametrize("payload", [conversation(), {"type": "post_call_transcription", "data": conversation()}])
def test_a_conversation_is_read_as_it_was_spoken(payload):
    call = one(payload)
    assert (call.source, call.id, call.duration_ms, call.clock_step_ms) == ("elevenlabs", "e1", 9000, 1000)
    assert said(call) == [("caller", "Book it", 0, None), ("agent", "It is", 6000, None)]
    assert (call.events[2].ok, call.end_reason, call.metadata) == (True, None, {"plan": "gold", "vendor_agent_id": "a"})


def test_credits_are_not_dollars():
    assert one(conversation()).cost is None
    assert float(one(conversation(metadata={"cost": 300, "cost_fiat": 0.04})).cost.total_usd) == 0.04


def test_times_that_are_all_zero_are_dropped():
    assert [event.at_ms for event in one(conversation(step=0)["transcript"]).events] == [None] * 4


@pytest.mark.parametrize(
    "payload",
    [
        conversation(status="failed"),
        conversation(metadata={"error": {"code": 1011}}),
        {
            "type": "call_initiation_failure",
            "data": {"conversation_id": "e", "failure_reason": "busy", "metadata": {"type": "sip"}},
        },
    ],
)
def test_a_failure_is_the_platforms(payload):
    assert causes(one(payload)) == ["infrastructure"]


@pytest.mark.parametrize(
    "payload",
    [
        {"type": "post_call_audio", "data": {"conversation_id": "e"}},
        conversation(status="in-progress"),
        {"conversation_id": "e", "agent_id": "a"},
    ],
)
def test_other_messages_are_not_calls(payload):
    with pytest.raises(NotACall):
        one(payload)


REQUEST = {"request_id": "t", "tool_name": "book", "params_as_json": "{}"}
LITE_RESULT = {"request_id": "t", "tool_name": "book", "result_value": "ok", "tool_has_been_called": True}
CALLS, RETURNS = {"tool_calls": [REQUEST]}, {"tool_results": [LITE_RESULT | {"is_error": False}]}
CLAIMS = {"message": "Your table is booked."}


def in_one_second(*turns):
    return conversation(transcript=[{"role": "agent", "time_in_call_secs": 4} | turn for turn in turns])


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ((CALLS, RETURNS, CLAIMS), "passed"),
        ((CALLS, CLAIMS, RETURNS), "failed"),
        ((CALLS | RETURNS | CLAIMS,), "inconclusive"),
        ((CALLS, {"tool_results": [LITE_RESULT]}, CLAIMS), "passed"),
        ((CALLS, {"tool_results": [{"request_id": "t", "result_value": "Skipped."}]}, CLAIMS), "inconclusive"),
    ],
)
def test_a_claim_needs_a_tool_that_ran_and_is_listed_before_it(turns, expected):
    assert verdict(in_one_second(*turns), NO_EARLY_CLAIM) == expected


def workflow(*steps, lite=False):
    result = {"request_id": "w", "tool_name": "next_node", "type": "workflow", "tool_has_been_called": True}
    full = {"result_value": "", "is_error": False, "result": {"steps": steps}}
    return result | ({"result_value": json.dumps({"steps": steps})} if lite else full)


STEP = {"type": "nested_tools", "requests": [REQUEST], "results": [LITE_RESULT]}


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (workflow({"type": "edge", "edge_id": "e"}, STEP), "passed"),
        (workflow(STEP, lite=True), "passed"),
        (workflow({"type": "nested_tools", "results": [workflow(STEP) | {"request_id": "w2"}]}), "passed"),
        (workflow({"type": "edge"}), "failed"),
        (workflow({"type": "subagent", "did": "book"}), "inconclusive"),
        (workflow(lite=True) | {"result_value": ""}, "inconclusive"),
    ],
)
def test_tools_inside_a_workflow_are_read(result, expected):
    assert verdict(in_one_second({"tool_results": [result]}), BOOKS) == expected


def test_a_workflows_tool_that_has_its_own_entry_counts_once():
    payload = in_one_second(CALLS, RETURNS, {"tool_results": [workflow(STEP)]})
    assert verdict(payload, BOOKS | {"max_calls": 1}) == "passed"


def test_several_voices_are_one_turn():
    turn = {"multivoice_message": {"parts": [{"text": "Hello"}, {"text": "there"}]}}
    assert said(one(in_one_second(turn))) == [("agent", "Hello there", 4000, None)]


def test_an_unredacted_transcript_is_a_call_and_a_trace_says_what_to_change():
    assert one({"type": "post_call_unredacted_transcription", "data": conversation()}) == one(conversation())
    with pytest.raises(BadInput, match="format to JSON"):
        one({"type": "post_call_transcription_otel", "data": {"conversation_id": "e1"}})


def test_a_link_to_the_audio_joins_its_call_in_either_order():
    url = "https://media.example/e1.mp3"
    audio, call = (
        one({"type": "post_call_audio", "data": {"conversation_id": "e1", "audio_url": url}}),
        one(conversation()),
    )
    for joined in (merged(audio, call), merged(call, audio)):
        assert (joined.recording_url, joined.events, joined.tools_recorded) == (url, call.events, True)
        assert joined.in_order
