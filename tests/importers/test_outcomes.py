import json

import pytest

from evaluations.importers.outcomes import outcome
from tests.importers.reading import BOOKS, NO_EARLY_CLAIM, verdict


@pytest.mark.parametrize("stated", [True, None])
@pytest.mark.parametrize(
    ("tool", "result", "ok"),
    [
        ("book", {"success": False, "error": {"code": "GONE"}}, False),
        ("get_slots", '{"success": false, "error": "down"}', False),
        ("book", {"success": True, "data": {"error": "full"}}, False),
        ("book", {"statusCode": 200, "body": '{"error": "full"}'}, False),
        ("book", {"statusCode": 503}, False),
        ("book", {"content": [{"type": "text", "text": "Error: full"}]}, False),
        ("book", [{"status": "error"}], False),
        ("book", {"success": False, "message": "Full"}, False),
        ("verify_pin", {"success": False}, None),
        ("book", {"success": True, "errors": ["No email was sent"]}, None),
        ("book", {"error": None, "errors": [], "data": {"error": "none"}}, True),
        ("get_note", {"id": 1, "text": "Error: the screen is blank"}, True),
        ("book", "CANCELLED", False),
        ("book", {"value": "CANCELLED"}, False),
        ("cancel_booking", "CANCELLED", None),
        ("cancel_booking", {"status": "CANCELLED"}, True),
        ("book", "IN_PROGRESS", None),
        ("book", {"status": "running", "job": 1}, None),
        ("book", {"status": "pending"}, None),
        ("modify_order", {"id": 1, "status": "pending"}, True),
        ("get_repair", {"status": "in_progress"}, True),
    ],
)
def test_the_answer_decides_whatever_the_platform_says_of_the_request(tool, result, ok, stated):
    assert outcome(tool, result, stated) is ok


def test_a_tool_dropped_because_the_caller_spoke_is_no_error():
    assert outcome("book", "Tool execution was abandoned due to user input", stated=False) is None


def notice(role, status, **more):
    body = {"type": "async_tool", "tool_call_id": "t", "status": status} | more
    return {"role": role, "tool_call_id": "t", "content": json.dumps(body)}


CALLED = {"role": "assistant", "tool_calls": [{"id": "t", "function": {"name": "book", "arguments": "{}"}}]}
CLAIM, RUNNING = {"role": "assistant", "content": "Your table is booked."}, notice("tool", "running")
DONE = notice("developer", "finished", result='{"ref": "R1"}')
WAITING, ANSWER = ({"role": "tool", "tool_call_id": "t", "content": text} for text in ("IN_PROGRESS", "Booked"))


@pytest.mark.parametrize(
    ("later", "booked", "waited"),
    [
        ([RUNNING, CLAIM], "inconclusive", "inconclusive"),
        ([RUNNING, notice("developer", "running", result="half way"), DONE, CLAIM], "passed", "passed"),
        ([RUNNING, CLAIM, DONE], "passed", "failed"),
        ([RUNNING, notice("user", "finished", result='{"error": "full"}'), CLAIM], "failed", "failed"),
        ([WAITING, ANSWER, CLAIM], "passed", "passed"),
    ],
)
def test_a_later_message_settles_a_tool_that_was_running(later, booked, waited):
    assert (verdict([CALLED, *later], BOOKS), verdict([CALLED, *later], NO_EARLY_CLAIM)) == (booked, waited)
