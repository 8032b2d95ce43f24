"""A payload that holds its conversation twice, where the copy that is read has less."""

import pytest

from tests.sources.reading import NO_CANCEL, NO_REFUND, one, verdict

TURNS = [("user", "A table for 25, please."), ("agent", "Sure. You get a full refund.")]


def as_text(turns):
    return "".join(f"{role.title()}: {text}\n" for role, text in turns)


def vapi_list(turns, key="message"):
    return [{"role": role.replace("agent", "assistant"), key: text} for role, text in turns]


def retell_list(turns):
    return [{"role": role, "content": text} for role, text in turns]


def vapi(turns, **artifact):
    return {"endedReason": "customer-ended-call", "artifact": {"messages": vapi_list(turns), **artifact}}


def retell(turns, **more):
    return {"call_id": "c", "transcript_with_tool_calls": retell_list(turns), **more}


PAYLOADS = {
    "Vapi's text": lambda read, other: vapi(read, transcript=as_text(other)),
    "Vapi's chat": lambda read, other: vapi(read, messagesOpenAIFormatted=vapi_list(other, "content")),
    "Vapi's second list": lambda read, other: vapi(read) | {"messages": vapi_list(other)},
    "Retell's text": lambda read, other: retell(read, transcript=as_text(other)),
    "Retell's second list": lambda read, other: retell(read, transcript_object=retell_list(other)),
}


def unread(payload):
    return [event.unread for event in one(payload).events if event.type == "error"]


@pytest.mark.parametrize("payload", PAYLOADS.values(), ids=PAYLOADS)
def test_words_that_only_another_copy_has_leave_their_checks_undecided(payload):
    for read in (
        TURNS[:1],
        [TURNS[0], ("agent", "Sure.")],
        [TURNS[0], ("agent", "Sure. We will see you at the door.")],
    ):
        assert {verdict(payload(read, TURNS), check) for check in (NO_REFUND, NO_CANCEL)} == {"inconclusive"}
    assert unread(payload(TURNS[1:], TURNS)) == ["caller"]


@pytest.mark.parametrize("payload", PAYLOADS.values(), ids=PAYLOADS)
def test_a_copy_that_is_shorter_or_only_written_differently_changes_nothing(payload):
    split = [("user", "a table for twenty-five (inaudible speech) please"), ("agent", "Sure!")]
    for other in (TURNS, TURNS[:1], [*split, ("agent", "You get a full refund")]):
        assert unread(payload(TURNS, other)) == []


def test_a_text_that_names_no_speaker_is_compared_with_all_the_words():
    whole = " ".join(text for _, text in TURNS)
    assert [unread(vapi(read, transcript=whole)) for read in (TURNS, TURNS[:1])] == [[], ["anything"]]


@pytest.mark.parametrize(("ids", "gaps"), [("a", []), ("aa", []), ("ab", ["tools"])])
def test_a_second_call_of_the_same_tool_is_missed_too(ids, gaps):
    calls = [{"id": key, "function": {"name": "book", "arguments": "{}"}} for key in ids]
    of_vapi = vapi(TURNS, messagesOpenAIFormatted=[{"role": "assistant", "tool_calls": calls}])
    of_vapi["artifact"]["messages"].append({"role": "tool_calls", "toolCalls": calls[:1]})
    of_retell = retell(TURNS, tool_calls=[{"tool_call_id": key, "name": "book"} for key in ids])
    of_retell["transcript_with_tool_calls"].append(
        {"role": "tool_call_invocation", "tool_call_id": "a", "name": "book"}
    )
    assert unread(of_vapi) == unread(of_retell) == gaps


def test_retells_text_shows_no_tools_even_beside_a_list_with_no_turns():
    assert not one(retell([("node_transition", None)], transcript=as_text(TURNS))).tools_recorded
