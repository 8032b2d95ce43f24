import pytest

from evaluations.importers.base import NotACall
from tests.importers.reading import causes, one, said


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
