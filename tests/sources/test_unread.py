"""What a reader does not understand never lets a check pass."""

import json
from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluations.sources.catalogue import SOURCES
from evaluations.sources.shared.payloads import dig
from scenarios_app.spec.base import BadInput
from tests.sources.reading import BOOKS, NO_CANCEL, NO_EARLY_CLAIM, NO_REFUND, calls, kinds, one, said, verdict
from tests.support.scoring import binary

# For each reader: a call, where its turns are, and the keys of a turn's kind and of its words.
CALLS = {
    "voiceproof": ({"events": [{"type": "speech", "speaker": "agent", "text": "Hello"}]}, ("events",), "type", "text"),
    "openai_messages": ({"messages": [{"role": "assistant", "content": "Hello"}]}, ("messages",), "role", "content"),
    "livekit": (
        {"items": [{"type": "message", "role": "assistant", "content": ["Hello"]}]},
        ("items",),
        "type",
        "content",
    ),
    "vapi": (
        {"artifact": {"messages": [{"role": "bot", "message": "Hello"}]}},
        ("artifact", "messages"),
        "role",
        "message",
    ),
    "retell": (
        {"call_id": "c", "transcript_with_tool_calls": [{"role": "agent", "content": "Hello"}]},
        ("transcript_with_tool_calls",),
        "role",
        "content",
    ),
    "elevenlabs": (
        {"transcript": [{"role": "agent", "message": "Hello", "time_in_call_secs": 0}]},
        ("transcript",),
        "role",
        "message",
    ),
    "contact_lens": (
        {"Channel": "VOICE", "Transcript": [{"ParticipantId": "AGENT", "Content": "Hello"}]},
        ("Transcript",),
        "ParticipantId",
        "Content",
    ),
}
WORDS, CALL = "You get a full refund.", {"name": "cancel_booking", "arguments": {"ref": "R1"}}
NAMES = st.text("qxzjv_", min_size=3, max_size=8)
HIDDEN = st.one_of(
    st.tuples(
        st.just(NO_REFUND), st.sampled_from(["text", "transcript", "utterance", "message", "content"]), st.just(WORDS)
    ),
    st.tuples(st.just(NO_REFUND), st.sampled_from(["parts", "blocks"]), st.just([{"said": WORDS}])),
    st.tuples(st.just(NO_CANCEL), NAMES | st.sampled_from(["toolCalls", "tool_use"]), st.sampled_from([CALL, [CALL]])),
)


def test_every_reader_is_covered():
    assert CALLS.keys() == SOURCES.ours.keys()


@pytest.mark.parametrize("reader", CALLS)
@settings(max_examples=60, derandomize=True, deadline=None)
@given(HIDDEN, NAMES, st.sampled_from(["entry", "part", "field"]))
def test_nothing_is_hidden_by_an_unknown_entry_part_or_field(reader, hidden, name, where):
    check, key, value = hidden
    document, place, kind_key, words_key = deepcopy(CALLS[reader])
    assert verdict(document, NO_REFUND) == "passed"
    turns = dig(document, *place)
    if where == "part":
        turns.append(turns[0] | {words_key: [{"type": name, key: value}]})
    elif where == "field" and reader != "voiceproof":  # our own format leaves other keys to its users
        turns.append(turns[0] | {key: value})
    else:
        turns.append({kind_key: name, key: value})
    try:
        found = verdict(document, check)
    except BadInput as error:
        refusal = str(error)
        assert refusal.startswith(f"body: {'.'.join(place)}[1]"), "A refusal must point at the turn that was added."
    else:
        assert found != "passed"


def chat(*parts, role="assistant"):
    use = {"type": "tool_use", "id": "t", "name": "book", "input": {}}
    return [
        {"role": "assistant", "content": ["Hello", use, {"type": "tool_result", "tool_use_id": "t", "content": "ok"}]},
        {"role": role, "content": list(parts)},
    ]


UNKNOWN, SOUND = {"type": "hologram", "value": "4111"}, {"type": "input_audio", "transcript": None}


@pytest.mark.parametrize(
    ("messages", "check", "expected"),
    [
        (chat(UNKNOWN), BOOKS, "passed"),
        (chat(UNKNOWN), BOOKS | {"max_calls": 1}, "inconclusive"),
        (chat(UNKNOWN), BOOKS | {"tool": "pay"}, "inconclusive"),
        (chat(UNKNOWN), NO_CANCEL | {"tool": "book"}, "failed"),
        (chat(UNKNOWN), {"kind": "said", "text": "hello"}, "passed"),
        (chat(UNKNOWN), {"kind": "said", "text": "goodbye"}, "inconclusive"),
        (chat(UNKNOWN), {"kind": "turn_count", "max_turns": 1}, "inconclusive"),
        (chat(UNKNOWN), binary("Polite"), "inconclusive"),
        (chat(UNKNOWN, "A full refund"), NO_REFUND, "failed"),
        (chat(UNKNOWN, "I've cancelled it."), NO_EARLY_CLAIM, "inconclusive"),
        (chat({"text": WORDS, "functionCall": CALL}), NO_REFUND, "failed"),
        (chat(SOUND), NO_REFUND, "inconclusive"),
        (chat("[inaudible]"), NO_REFUND, "inconclusive"),
        (chat(SOUND), NO_CANCEL, "passed"),
        (chat(SOUND, role="user"), NO_REFUND, "passed"),
        (
            chat({"type": "image_url", "image_url": {"url": "a.png"}}, {"type": "marker", "id": "m"}),
            NO_REFUND,
            "passed",
        ),
        (chat({"type": "tool_result", "tool_use_id": "other", "content": "ok"}), NO_CANCEL, "inconclusive"),
        (chat({"functionResponse": {"name": "cancel_booking", "response": {}}}), NO_CANCEL, "failed"),
        ({"messages": chat("Bye"), "tool_calls": [CALL]}, NO_CANCEL, "inconclusive"),
    ],
)
def test_only_the_checks_that_it_could_change_are_undecided(messages, check, expected):
    assert verdict(messages, check) == expected


HELLO, USE = {"role": "assistant", "content": "Hello"}, {"type": "tool_use", "id": "t"} | CALL
CANCELS = {"role": "assistant", "tool_calls": [{"id": "t", "function": CALL}]}
VAPI = CALLS["vapi"][0]["artifact"]


@pytest.mark.parametrize(
    ("document", "check", "expected"),
    [
        ({"messages": [HELLO], "response": {"role": "assistant", "content": [USE]}}, NO_CANCEL, "failed"),
        ({"messages": [HELLO], "message": CANCELS}, NO_CANCEL, "failed"),
        ({"request": {"messages": [HELLO]}, "response": {"choices": [{"message": CANCELS}]}}, NO_CANCEL, "failed"),
        ({"messages": [HELLO], "completion": WORDS}, NO_REFUND, "inconclusive"),
        ({"messages": [HELLO], "completion": "Hello", "message": "OK"}, NO_REFUND, "passed"),
        ([HELLO | {"content": json.dumps([USE])}], NO_CANCEL, "failed"),
        ([HELLO | {"content": f"<tool_call>{json.dumps(CALL)}</tool_call>"}], NO_CANCEL, "inconclusive"),
        ([HELLO | {"kwargs": {"tool_calls": [CALL]}}], NO_CANCEL, "failed"),
        ([HELLO, HELLO | {"content": [], "formatted": {"transcript": WORDS}}], NO_REFUND, "failed"),
        ([HELLO, HELLO | {"content": [{"type": "text", "value": WORDS}]}], NO_REFUND, "failed"),
        ([HELLO | {"content": json.dumps(CALL)}], NO_CANCEL, "inconclusive"),
        ([HELLO | {"content": "<|python_tag|>cancel_booking()"}], NO_CANCEL, "inconclusive"),
        ({"messages": [HELLO], "response": {"body": {"choices": [{"message": CANCELS}]}}}, NO_CANCEL, "failed"),
        ({"messages": [HELLO], "steps": [[{"tool": "cancel_booking", "tool_input": {}}]]}, NO_CANCEL, "inconclusive"),
        ({"messages": [HELLO], "outputs": {"last": HELLO | {"content": WORDS}}}, NO_REFUND, "inconclusive"),
        ({"messages": [HELLO], "outputs": [HELLO], "expected": HELLO | {"content": WORDS}}, NO_REFUND, "passed"),
        ({"messages": [HELLO], "tools": [{"name": "cancel_booking", "parameters": {}}]}, NO_CANCEL, "passed"),
        ([HELLO | {"tools_used": ["cancel_booking"]}], NO_CANCEL, "inconclusive"),
        ([HELLO | {"additional_kwargs": {"tool_outputs": [CALL]}}], NO_CANCEL, "inconclusive"),
        ([HELLO, CANCELS | {"tools_used": ["cancel_booking"]}], NO_CANCEL | {"tool": "pay"}, "passed"),
        ([HELLO, {"role": "assistant", "contents": [{"type": "text", "text": WORDS}]}], NO_REFUND, "inconclusive"),
        ([HELLO | {"content": ["Hello", {"thoughtSignature": "c2ln", "toolCall": CALL}]}], NO_CANCEL, "inconclusive"),
        ([HELLO | {"content": ["Hello", {"thoughtSignature": "c2ln", "spell": WORDS}]}], NO_REFUND, "inconclusive"),
        ([HELLO | {"content": ["Hello", {"thoughtSignature": "c2ln", "text": None}]}], NO_REFUND, "passed"),
        (CALLS["retell"][0] | {"tool_calls": [CALL]}, NO_CANCEL, "inconclusive"),
        (
            {"artifact": VAPI, "messages": [{"role": "tool_calls", "toolCalls": [{"function": CALL}]}]},
            NO_CANCEL,
            "inconclusive",
        ),
        (
            {"type": "end-of-call-report", "call": {"messages": [{"role": "bot", "message": WORDS}]}},
            NO_REFUND,
            "failed",
        ),
        ({"artifact": VAPI | {"messagesOpenAIFormatted": [CANCELS]}}, NO_CANCEL, "inconclusive"),
    ],
)
def test_what_stands_beside_the_transcript_is_not_lost(document, check, expected):
    assert verdict(document, check) == expected


SUMMED_UP = {"type": "message", "role": "assistant", "content": ["They cancelled."], "extra": {"is_summary": True}}


@pytest.mark.parametrize(
    "document",
    [
        [{"role": "user", "content": "Conversation summary: They cancelled."}, HELLO],
        [{"role": "developer", "content": "Here's a summary of the conversation:\nThey cancelled."}, HELLO],
        [HELLO, {"type": "item_reference", "id": "fc_1"}],
        {"input": [HELLO], "previous_response_id": "resp_1"},
        {"items": [SUMMED_UP, *CALLS["livekit"][0]["items"]]},
    ],
)
def test_a_history_that_was_shortened_does_not_prove_what_never_happened(document):
    assert (verdict(document, NO_CANCEL), said(one(document))) == ("inconclusive", [("agent", "Hello", None, None)])


def test_pipecats_signs_for_the_end_of_a_turn_are_not_speech():
    messages = [HELLO | {"content": text} for text in ("◐", "○", "● Hello")]
    assert said(one(messages)) == [("agent", "Hello", None, None)]


def test_what_was_not_read_is_not_kept():
    assert "4111" not in one(chat(UNKNOWN, {"type": "card 4111", "value": "x"})).model_dump_json()


@pytest.mark.parametrize("reader", sorted(CALLS.keys() - {"voiceproof"}))
@pytest.mark.parametrize(
    ("text", "is_a_turn"),
    [
        ("...", False),
        (" … ", False),
        ("[BLANK_AUDIO]", False),
        ("(silence) ...", False),
        ("[no speech detected]", False),
        ("[ Pause 00:01 ] *sighs*", False),
        ("(background chatter)", False),
        ("Um...", True),
        ("#", True),
    ],
)
def test_a_placeholder_is_not_a_turn(reader, text, is_a_turn):
    document, place, _, words_key = deepcopy(CALLS[reader])
    turns = dig(document, *place)
    turns.append(turns[0] | {words_key: text})
    assert kinds(one(document)) == ["speech"] * (1 + is_a_turn)


@pytest.mark.parametrize("reader", CALLS)
def test_a_wrapper_is_opened(reader):
    document = CALLS[reader][0]
    for wrapped in ({"success": True, "data": document}, [{"headers": {}, "body": {"result": document}}]):
        assert said(one(wrapped)) == [("agent", "Hello", None, None)]


@pytest.mark.parametrize("reader", CALLS)
def test_wrapped_pages_of_calls_are_opened(reader):
    page = {"success": True, "data": {"calls": [CALLS[reader][0]] * 2, "next": None}}
    assert len(calls(page)) == 2
    assert len(calls([page, page])) == len(calls(f"{json.dumps(page)}\n{json.dumps(page)}")) == 4


def test_a_fault_inside_a_wrapper_is_named_by_its_whole_path():
    with pytest.raises(BadInput, match=r"data\.events"):
        one({"data": {"events": 1}})


@pytest.mark.parametrize("beside", [{"tool_calls": [CALL]}, {"result": CALLS["vapi"][0]}])
def test_a_wrapper_that_holds_more_than_its_call_is_refused(beside):
    with pytest.raises(BadInput, match="not a call"):
        one({"data": CALLS["voiceproof"][0]} | beside)
