import pytest

from evaluations.sources.shared.payloads import NotACall
from scenarios_app.spec.base import BadInput
from tests.sources.reading import one, said


def analysis(first="AGENT"):
    return {
        "JobStatus": "COMPLETED",
        "CustomerMetadata": {"ContactId": "c1"},
        "Participants": [
            {"ParticipantId": "p1", "ParticipantRole": first},
            {"ParticipantId": "p2", "ParticipantRole": "CUSTOMER"},
        ],
        "ConversationCharacteristics": {"TotalConversationDurationMillis": 4000},
        "Transcript": [
            {"ParticipantId": "p1", "Content": "Hello", "BeginOffsetMillis": 0, "EndOffsetMillis": 900},
            {"ParticipantId": "p2", "Content": "Hi", "BeginOffsetMillis": 800, "EndOffsetMillis": 1200},
        ],
    }


@pytest.mark.parametrize("role", ["AGENT", "SYSTEM"])
def test_opaque_ids_are_resolved_through_the_participants(role):
    call = one(analysis(role))
    assert (call.source, call.id, call.duration_ms, call.tools_recorded) == ("contact_lens", "c1", 4000, False)
    assert said(call) == [("agent", "Hello", 0, 900), ("caller", "Hi", 800, 1200)]


def test_a_participant_with_no_role_is_refused():
    with pytest.raises(BadInput, match=r"Transcript\[0\]"):
        one(analysis() | {"Participants": []})


def test_real_time_segments_are_not_a_call():
    with pytest.raises(NotACall, match="in progress"):
        one({"ContactId": "c1", "Segments": []})
