import pytest

from evaluations.sources.shared.payloads import NotACall
from scenarios_app.spec.base import BadInput
from tests.sources.reading import causes, one, said

T0 = 1_800_000_000_000
MESSAGES = [
    {"role": "system", "message": "Take bookings.", "time": T0, "secondsFromStart": 0},
    {
        "role": "user",
        "message": "Two, please",
        "time": T0 + 1000,
        "endTime": T0 + 2500,
        "secondsFromStart": 1,
        "duration": 300,
        "metadata": {
            "wordLevelConfidence": [
                {"word": "two", "start": T0 + 1000, "end": T0 + 1200.5},
                {"word": "please", "start": 2, "end": 2.5},
            ]
        },
    },
    {
        "role": "tool_calls",
        "message": "",
        "secondsFromStart": 3,
        "toolCalls": [{"id": "t", "function": {"name": "book", "arguments": '{"size": 2}'}}],
    },
    {"role": "tool_call_result", "secondsFromStart": 3.5, "toolCallId": "t", "result": '{"ref": "R1"}'},
    {"role": "bot", "message": "Booked.", "time": T0 + 4000, "endTime": T0 + 5000, "secondsFromStart": 4},
]


def report(**changes):
    call = {
        "id": "v1",
        "cost": 0,
        "status": "queued",
        "type": "inboundPhoneCall",
        "metadata": {"shop": "Leeds", "apiKey": "x", "deep": {}},
    }
    message = {
        "type": "end-of-call-report",
        "call": call,
        "cost": 0.25,
        "endedReason": "customer-ended-call",
        "startedAt": "2027-01-15T08:00:00Z",
        "endedAt": "2027-01-15T08:00:06.5Z",
        "analysis": {"successEvaluation": "false"},
        "artifact": {"messages": MESSAGES, "recordingUrl": "https://media.example/a.wav"},
    }
    return {"message": message | changes}


def test_a_report_is_read_from_its_own_fields_and_not_from_the_stale_call():
    call = one(report())
    assert (call.source, call.id, call.duration_ms, float(call.cost.total_usd)) == ("vapi", "v1", 6500, 0.25)
    assert said(call) == [("caller", "Two, please", 1000, 2500), ("agent", "Booked.", 4000, 5000)]
    assert [(word.start_ms, word.end_ms) for word in call.events[0].words] == [(1000, 1200), (2000, 2500)]
    assert (call.events[1].args, call.events[2].ok, call.events[2].result) == ({"size": 2}, True, {"ref": "R1"})
    assert call.metadata == {"shop": "Leeds", "direction": "inbound", "vendor_success": False}
    assert (call.result_lag_ms, call.tools_recorded, call.recording_url) == (500, True, "https://media.example/a.wav")


@pytest.mark.parametrize(
    "bare", [{"id": "v1", "orgId": "o", "status": "ended", "messages": MESSAGES}, MESSAGES, report()["message"]]
)
def test_bare_shapes_give_the_same_events(bare):
    assert one(bare).events == one(report()).events


def test_a_transcript_in_one_string_cannot_show_tools():
    call = one(report(artifact={"transcript": "AI: Hello.\nNote: we close at ten.\nUser: Bye"}))
    assert said(call) == [("agent", "Hello.\nNote: we close at ten.", None, None), ("caller", "Bye", None, None)]
    assert not call.tools_recorded


@pytest.mark.parametrize(
    ("fields", "ok"),
    [
        ({"result": "Done"}, True),
        ({"error": "timeout"}, False),
        ({"result": '{"error": "full"}'}, False),
        ({"result": "No result returned."}, None),
        ({"result": {"success": False}}, False),
        ({}, None),
    ],
)
def test_only_an_answer_is_a_success(fields, ok):
    messages = [MESSAGES[2], {"role": "tool_call_result", "toolCallId": "t", "secondsFromStart": 2.9} | fields]
    assert one(report(artifact={"messages": messages})).events[1].ok is ok


@pytest.mark.parametrize(
    ("reason", "cut"),
    [
        ("pipeline-error-openai-llm-failed", True),
        ("customer-did-not-answer", True),
        ("worker-shutdown", True),
        ("silence-timed-out", False),
        ("exceeded-max-duration", False),
        ("assistant-forwarded-call", False),
    ],
)
def test_a_platform_failure_ends_the_call_with_a_fault(reason, cut):
    assert causes(one(report(endedReason=reason))) == ["infrastructure"] * cut


@pytest.mark.parametrize(
    "payload", [report(type="status-update"), {"id": "v", "orgId": "o", "assistantId": "a", "status": "in-progress"}]
)
def test_a_call_under_way_is_not_a_call(payload):
    with pytest.raises(NotACall, match=r"status-update|in-progress"):
        one(payload)


def test_words_of_an_unknown_role_are_not_dropped():
    with pytest.raises(BadInput, match=r"body: message.artifact.messages\[0\]: The role \"robot\""):
        one(report(artifact={"messages": [{"role": "robot", "message": "Hi"}]}))


def test_times_that_stand_only_under_the_call_are_read():
    times = {"startedAt": "2026-10-13T18:00:00Z", "endedAt": "2026-10-13T18:01:00Z"}
    call = one({"message": {"type": "end-of-call-report", "call": {"id": "v", "status": "queued", "cost": 0} | times}})
    assert (call.started_at.isoformat(), call.duration_ms, call.cost) == ("2026-10-13T18:00:00+00:00", 60_000, None)
