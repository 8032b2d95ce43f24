import pytest

from tests.sources.reading import BOOKS, NO_EARLY_CLAIM, causes, kinds, one, said, verdict

T0 = 1_800_000_000
ASKED = {
    "id": "1",
    "type": "message",
    "role": "user",
    "content": ["Book it"],
    "created_at": T0 + 3,
    "metrics": {"started_speaking_at": T0 + 1, "stopped_speaking_at": T0 + 2},
}
CALLED = {"id": "2", "type": "function_call", "call_id": "t", "name": "book", "arguments": "{}", "created_at": T0 + 4}
RETURNED = {
    "id": "3",
    "type": "function_call_output",
    "call_id": "t",
    "output": "{'ref': 'R1'}",
    "is_error": False,
    "created_at": T0 + 5,
}
ANSWERED = {"id": "4", "type": "message", "role": "assistant", "content": ["Booked."], "created_at": T0 + 6}
ITEMS = [ASKED, CALLED, RETURNED, ANSWERED]
EVENTS = [
    {"type": "agent_state_changed", "created_at": T0},
    {"type": "conversation_item_added", "item": ASKED},
    {"type": "function_tools_executed", "function_calls": [CALLED], "function_call_outputs": [RETURNED, None]},
    {"type": "conversation_item_added", "item": ANSWERED},
]


@pytest.mark.parametrize("history", [ITEMS, [ANSWERED], []])
def test_items_count_once_whether_the_history_or_the_events_have_them(history):
    call = one({"job_id": "j", "events": EVENTS, "chat_history": {"items": history}})
    assert (call.source, call.id, kinds(call)) == ("livekit", "j", ["speech", "tool_call", "tool_result", "speech"])
    assert said(call) == [("caller", "Book it", 1000, 2000), ("agent", "Booked.", None, None)]
    assert (call.events[2].at_ms, call.events[2].result) == (5000, {"ref": "R1"})


def test_the_node_sdks_spelling_is_read():
    items = [
        {"type": "function_call", "callId": "t", "name": "book", "args": '{"size": 2}', "createdAt": T0 * 1000},
        {
            "type": "function_call_output",
            "callId": "t",
            "output": "full",
            "isError": True,
            "createdAt": T0 * 1000 + 250,
        },
    ]
    called, returned = one({"items": items}).events
    assert (called.args, returned.id, returned.ok, returned.at_ms) == ({"size": 2}, "t", False, 250)


@pytest.mark.parametrize(("reason", "cut"), [("error", True), ("participant_disconnected", False)])
def test_a_session_closed_by_an_error_has_a_fault(reason, cut):
    call = one({"events": [*EVENTS, {"type": "close", "reason": reason}]})
    assert (call.end_reason, causes(call)) == (reason, ["infrastructure"] * cut)


def follow_up(suffix, output):
    key = {"call_id": f"t{suffix}", "created_at": None}
    return [CALLED | key | {"id": f"call{suffix}"}, RETURNED | key | {"id": f"output{suffix}", "output": output}]


BEGUN = [ASKED, CALLED, RETURNED | {"output": "Asking the kitchen"}]
REPORTED = {"type": "tool_execution_updated", "update": {"type": "tool_call_updated", "call_id": "t"}}


@pytest.mark.parametrize(
    ("later", "events", "booked", "waited"),
    [
        ([*follow_up("_update_1", "Nearly there"), *follow_up("_final", "R1"), ANSWERED], [], "passed", "passed"),
        ([ANSWERED, *follow_up("_final", "R1")], [], "passed", "failed"),
        ([*follow_up("_final", "{'error': 'Full'}"), ANSWERED], [], "failed", "failed"),
        ([ANSWERED], [REPORTED], "inconclusive", "inconclusive"),
    ],
)
def test_a_tool_that_reports_its_progress_is_one_call_with_its_final_outcome(later, events, booked, waited):
    report = {"chat_history": {"items": [*BEGUN, *later]}, "events": events}
    assert kinds(one(report)).count("tool_call") == 1
    assert (verdict(report, BOOKS), verdict(report, NO_EARLY_CLAIM)) == (booked, waited)


@pytest.mark.parametrize(("place", "faults"), [(4, ["infrastructure"]), (3, [])])
def test_a_models_failure_is_an_outage_unless_the_agent_spoke_again(place, faults):
    error = {"type": "error", "error": {"type": "llm_error", "recoverable": False}}
    assert causes(one({"events": [*EVENTS[:place], error, *EVENTS[place:]]})) == faults
