import pytest

from evaluations.core.call import CallRecord
from evaluations.sources.merging import merged, same_call
from tests.sources.reading import kinds, one

HELLO = {"type": "speech", "speaker": "agent", "text": "Hello"}
BYE = {"type": "speech", "speaker": "caller", "text": "Bye"}
BOOK = {"type": "tool_call", "id": "t", "name": "book"}


def call(*events, **fields):
    return CallRecord.model_validate({"id": "call-1", "events": events} | fields)


def retell(event, **fields):
    turns = [{"role": "agent", "content": "Hello"}]
    return one({"event": event, "call": {"call_id": "r", "transcript_with_tool_calls": turns} | fields})


def test_retells_two_events_give_one_result_in_either_order():
    ended = retell("call_ended", call_cost={"combined_cost": 5}, recording_url="https://media.example/r.wav")
    analysed = retell("call_analyzed", call_cost={"combined_cost": 6}, call_analysis={"call_successful": True})
    both = merged(ended, analysed)
    assert same_call(ended, analysed)
    assert both == merged(analysed, ended) == merged(both, ended) == merged(both, analysed)
    assert (float(both.cost.total_usd), both.metadata, both.recording_url) == (
        0.06,
        {"vendor_success": True},
        ended.recording_url,
    )


def test_tools_that_only_the_shorter_copy_has_are_kept_in_place():
    short, long = call(HELLO, BOOK, source="retell"), call(HELLO, BYE, source="retell", tools_recorded=False)
    assert kinds(merged(short, long)) == kinds(merged(long, short)) == ["speech", "tool_call", "speech"]


def test_a_redacted_copy_wins_in_either_order():
    raw = call(HELLO | {"text": "I am Sam"}, BYE, source="contact_lens", duration_ms=9)
    redacted = call(HELLO | {"text": "I am [PII]"}, source="contact_lens", metadata={"redacted": True})
    assert merged(raw, redacted) == merged(redacted, raw) == redacted.model_copy(update={"duration_ms": 9})


def test_a_later_copy_of_a_file_corrects_the_earlier():
    assert merged(call(HELLO, metadata={"a": 2, "b": 1}), call(HELLO, metadata={"a": 1})).metadata == {"a": 1, "b": 1}


def test_a_state_from_before_the_last_tool_is_not_final():
    early = call(HELLO, final_state={"bookings": []})
    assert merged(early, call(HELLO, BOOK)).final_state is None
    assert merged(early, call(HELLO, BYE)).final_state == early.final_state


@pytest.mark.parametrize(
    ("stored", "new", "same"),
    [
        (call(HELLO), call(HELLO, BYE), True),
        (call(HELLO), call(BYE), False),
        (call(HELLO), call(HELLO, id="other"), False),
        (call(HELLO, source="vapi"), call(BYE, source="vapi"), True),
        (call(HELLO, source="vapi"), call(HELLO, source="retell"), False),
        (call(HELLO, id=None, source="livekit"), call(HELLO, BYE, id=None, source="livekit"), False),
        (call(HELLO, started_at="2027-01-01T10:00Z"), call(HELLO, started_at="2027-01-02T10:00Z"), False),
        (call(HELLO, final_state={"a": []}), call(HELLO, final_state={"a": [{}]}), False),
    ],
)
def test_only_a_vendors_id_is_trusted_alone(stored, new, same):
    assert same_call(stored, new) == same_call(new, stored) == same


def test_a_call_is_itself_after_being_stored():
    new = one("speaker,text\nagent,Hello\n")
    assert same_call(CallRecord.model_validate(new.document()), new)


@pytest.mark.parametrize(
    ("one_copy", "other_copy", "kept"),
    [
        ("It is 4111 1111", "It is ∗∗∗∗ 1111", "It is ∗∗∗∗ 1111"),
        ("It is double four, seven.", "It is  ∗∗, ∗.", "It is  ∗∗, ∗."),
        ("12 ∗∗ ab", "∗∗ 34 ▫▫", "∗∗ ∗∗ ▫▫"),
    ],
)
def test_what_either_copy_hides_stays_hidden(one_copy, other_copy, kept):
    def copy(text, *more):
        words = [{"text": word, "start_ms": 0} for word in text.split()]
        return call(HELLO | {"text": text, "words": words}, BOOK | {"args": {"a": [text]}}, *more, metadata={"a": text})

    for first, second in ((one_copy, other_copy), (other_copy, one_copy)):
        assert same_call(copy(first), copy(second, BYE))
        for both in (merged(copy(first), copy(second, BYE)), merged(copy(second, BYE), copy(first))):
            assert both.events[0].text == both.events[1].args["a"][0] == both.metadata["a"] == kept
            assert not any(word.text.isalnum() and word.text not in kept for word in both.events[0].words)


def test_a_mask_does_not_make_other_words_fit():
    assert not same_call(call(HELLO | {"text": "My code is ∗∗∗"}), call(HELLO | {"text": "My room is 123"}))
