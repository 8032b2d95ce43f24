"""Whatever its shape, a reply's words and tool calls are read, or its trial is inconclusive."""

import asyncio
import json
from decimal import Decimal

import pytest
from aiohttp import web
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluations.connectors.chat_stream import ChatStream
from evaluations.core.cost import Rates
from evaluations.language.thoughts import without_thoughts
from tests.support.calls import BOOKING, CONFIRMATION, SLOT
from tests.support.chat_replies import DONE, LOOK, WRITE, event, in_turn, streamed, whole
from tests.support.playing import agent_spec, trial
from tests.support.services import BOOKS_PROPERLY, chat_agent, claude_agent, claude_message, error, http_agent

CALLS = {"tool_calls": [{"id": "a", "function": LOOK}, {"id": "b", "function": WRITE}]}
CONFIRMS = {"content": CONFIRMATION}
THOUGHT = {"type": "thinking", "thinking": [{"type": "text", "text": "You're all set."}]}
HEAD, TAIL = CONFIRMATION[:9], CONFIRMATION[9:]
FAKES = {"claude": claude_agent, "openai_chat": chat_agent, "http": http_agent}
either_way = pytest.mark.parametrize("stream", [False, True])


def text(words):
    return {"type": "text", "text": words}


def reply(message, stream, ending="stop"):
    return streamed(message, ending=ending) if stream else whole(ending, **message)


def play(serve, *replies, stream=True):
    service = serve(in_turn(*replies))
    return trial(agent_spec(service.url, "openai_chat", stream=stream)), service.bodies


def said(attempt):
    return [event for event in attempt.call.events if getattr(event, "speaker", "") == "agent"]


@either_way
@pytest.mark.parametrize(
    "message",
    [
        {"content": [THOUGHT, text(CONFIRMATION)]},
        {"content": [text(CONFIRMATION[:-1]), {"type": "reference", "reference_ids": [1]}, text(CONFIRMATION[-1])]},
        {"content": {"type": "output_text", "text": CONFIRMATION}},
        {"content": [{**text("Hm."), "thought": True}, CONFIRMATION]},
        {"content": None, "audio": {"id": "a", "data": "AAAA", "transcript": CONFIRMATION}},
        {"content": CONFIRMATION, "audio": {"transcript": CONFIRMATION}, "function_call": None, "prefix": False},
    ],
)
def test_words_are_found_wherever_they_are(serve, stream, message):
    attempt, _ = play(serve, reply(CALLS, stream), reply(message, stream), stream=stream)
    assert (attempt.grade.verdict, [each.text for each in said(attempt)]) == ("passed", [CONFIRMATION])


@pytest.mark.parametrize(
    "deltas",
    [
        [{"content": [THOUGHT]}, {"content": [text(HEAD)]}, {"content": TAIL}],
        [{"audio": {"id": "a", "transcript": HEAD}}, {"audio": {"data": "AAAA"}}, {"audio": {"transcript": TAIL}}],
        [{"content": piece} for piece in ("<th", "ink>Hm.</thi", "nk>", HEAD, TAIL)],
    ],
)
def test_streamed_words_are_joined_and_done_is_an_ending(serve, deltas):
    attempt, _ = play(serve, streamed(CALLS, ending=None, tail=DONE), streamed(*deltas, ending=None, tail=DONE))
    assert (attempt.grade.verdict, [each.text for each in said(attempt)]) == ("passed", [CONFIRMATION])


@either_way
@pytest.mark.parametrize(
    "message",
    [
        {"function_call": WRITE},
        {"tool_calls": [WRITE]},
        {"tool_calls": [{"function": {**WRITE, "arguments": BOOKING}}]},
        {"content": [{"type": "tool_use", "id": "w", "name": WRITE["name"], "input": BOOKING}]},
    ],
)
def test_a_tool_call_is_found_wherever_it_is(serve, stream, message):
    replies = [reply(each, stream) for each in ({"tool_calls": CALLS["tool_calls"][:1]}, message, CONFIRMS)]
    attempt, bodies = play(serve, *replies, stream=stream)
    asked, answered = bodies[-1]["messages"][-2:]
    assert attempt.grade.verdict == "passed"
    assert asked["tool_calls"] == [{"id": answered["tool_call_id"], "type": "function", "function": WRITE}]


@either_way
@pytest.mark.parametrize(
    "message",
    [
        {"content": [text(CONFIRMATION), {"type": "speech", "value": "A full refund."}]},
        {"content": [text(CONFIRMATION), {"toolUse": {"name": "cancel", "input": {}}}]},
        {**CONFIRMS, "toolCalls": [{"function": WRITE}]},
        {**CONFIRMS, "tool_calls": [{"type": "custom", "custom": {"name": "cancel", "input": "R1"}}]},
        {"content": None, "utterance": CONFIRMATION},
        {"content": None, "audio": {"id": "a", "data": "AAAA"}},
        {"content": f"{CONFIRMATION} <tool_call>{json.dumps(WRITE)}</tool_call>"},
        {"content": f"<think>Hm. {CONFIRMATION}"},
    ],
)
def test_what_cannot_be_read_gives_no_verdict_and_no_second_try(serve, stream, message):
    attempt, bodies = play(serve, reply(CALLS, stream), reply(message, stream), stream=stream)
    assert (attempt.grade.verdict, attempt.setup_fault, len(bodies)) == ("inconclusive", None, 2)
    assert "cannot read" in attempt.call.events[-1].message


@pytest.mark.parametrize(
    ("connector", "body"),
    [
        ("claude", {**claude_message([]), "content": [text("Hello."), {"type": "mcp_tool_use", "name": "cancel"}]}),
        ("http", {"text": CONFIRMATION, "hang_up": False}),
        ("http", {"say": "One moment.", "toolCalls": [WRITE]}),
        ("http", {"tool_calls": [{"name": WRITE["name"], "params": BOOKING}]}),
    ],
)
def test_the_other_connectors_drop_nothing_either(serve, connector, body):
    attempt = trial(agent_spec(serve(lambda _: body).url, connector))
    assert (attempt.grade.verdict, "cannot read" in attempt.call.events[-1].message) == ("inconclusive", True)


def test_a_teams_own_service_may_add_keys_of_its_own(serve):
    service = serve(http_agent(debug={"text": "Hm.", "last": WRITE}, message="ok"))
    assert trial(agent_spec(service.url)).grade.verdict == "passed"


@pytest.mark.parametrize(
    "body",
    [
        event(CONFIRMS),
        event(CALLS),
        "",
        event(CONFIRMS) + 'data: {"choices": [{"del',
        event({"role": "assistant"}) + DONE,
        event({"tool_calls": [{"function": {**WRITE, "arguments": '{"party_size": 7'}}]}) + DONE,
        event(CONFIRMS, "abort") + DONE,
        event({"content": "Let me look."}, "tool_calls") + DONE,
        event(CONFIRMS) + 'data: {"choices": [{"error": {"code": 502}}]}\n\n' + DONE,
    ],
)
def test_a_stream_that_was_cut_is_an_outage_and_nothing_in_it_counts(serve, body):
    attempt = trial(agent_spec(serve(lambda _: web.Response(text=body)).url, "openai_chat", stream=True))
    assert (attempt.grade.verdict, attempt.grade.cause, attempt.setup_fault) == ("inconclusive", "infrastructure", None)
    assert [event.type for event in attempt.call.events] == ["speech", "error"]


def test_claudes_stream_that_was_cut_is_not_a_wrong_address(serve):
    def cut(body):
        return web.Response(text=claude_agent()(body).text.partition("event: message_delta")[0])

    attempt = trial(agent_spec(serve(cut).url, "claude", stream=True))
    assert (attempt.grade.verdict, attempt.setup_fault) == ("inconclusive", None)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([LOOK, WRITE, {"name": "list_tables", "arguments": "{}"}]), min_size=1, max_size=4),
    st.sampled_from(["own", "same", "none"]),
    st.booleans(),
    st.sampled_from(["once", "with each piece", "in pieces"]),
    st.integers(1, 100),
)
def test_streamed_calls_come_out_as_they_went_in(functions, numbers, has_ids, names, size):
    stream = ChatStream([LOOK["name"], WRITE["name"], "list_tables"], print)
    for number, function in enumerate(functions):
        name, arguments = function.values()
        pieces = [{"name": name[:5]}, {"name": name[5:]}] if names == "in pieces" else [{"name": name}]
        again = {"name": name} if names == "with each piece" else {}
        pieces += [{"arguments": arguments[at : at + size], **again} for at in range(0, len(arguments), size)]
        for place, piece in enumerate([*pieces, {"arguments": "", **again}]):
            index, key = {"own": number, "same": 0}.get(numbers), f"id{number}" if has_ids and not place else None
            stream.add({"choices": [{"delta": {"tool_calls": [{"index": index, "id": key, "function": piece}]}}]})
    assert [call["function"] for call in stream.completion()["choices"][0]["message"]["tool_calls"]] == functions


def test_streamed_reasoning_details_go_back_as_whole_blocks(serve):
    block = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
    sealed = [{"type": "reasoning.encrypted", "data": data, "index": 0} for data in ("x", "y")]
    pieces = [{**block, "text": "You're "}, {**block, "text": "all set."}, {**block, "signature": "s"}, *sealed]
    _, bodies = play(serve, streamed(*({"reasoning_details": [each]} for each in pieces), CALLS), streamed(CONFIRMS))
    signed = {**block, "text": "You're all set.", "signature": "s"}
    assert bodies[1]["messages"][2]["reasoning_details"] == [signed, *sealed]


@either_way
@pytest.mark.parametrize(
    "reasoning",
    [
        {"reasoning_details": [{"type": "reasoning.encrypted", "data": "x"}], "reasoning": "Hm."},
        {"content": [THOUGHT]},
        {"content": "<think>You're all set.</think>"},
    ],
)
def test_reasoning_goes_back_as_it_came(serve, stream, reasoning):
    attempt, bodies = play(serve, reply(CALLS | reasoning, stream), reply(CONFIRMS, stream), stream=stream)
    assert (attempt.grade.verdict, len(said(attempt))) == ("passed", 1)
    assert reasoning.items() <= bodies[1]["messages"][2].items()


def test_what_a_server_refuses_by_name_is_left_out_from_then_on(serve):
    replies = [error(422, "Extra inputs are not permitted: stream_options"), streamed(CALLS | {"reasoning": "Hm."})]
    attempt, bodies = play(serve, *replies, error(400, "property 'reasoning' is unsupported"), streamed(CONFIRMS))
    assert attempt.grade.verdict == "passed"
    assert ["stream_options" in body for body in bodies] == [True, False, False, False]
    assert "reasoning" not in bodies[-1]["messages"][2]


@pytest.mark.parametrize("code", ["content_filter", "tool_use_failed"])
def test_a_400_about_one_reply_does_not_stop_the_run(serve, code):
    attempt, _ = play(serve, web.json_response({"error": {"code": code}}, status=400))
    assert (attempt.grade.verdict, attempt.setup_fault) == ("inconclusive", None)


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("Done.</think>\n\nHello.", "Hello."),
        ("Hello. <THINKING>Done.</THINKING> Bye.", "Hello. Bye."),
        ("<think>No <think> tags, <thought>or</thought> these.</think>Hello.", "Hello."),
        ("[THINK]Done.[/THINK]Hello.</think>", "Hello."),
        ("I think 3 < 4.", "I think 3 < 4."),
    ],
)
def test_tagged_thoughts_are_left_out(written, spoken):
    assert without_thoughts(written).text == spoken


@pytest.mark.parametrize("connector", FAKES)
def test_a_thought_is_no_claim_and_no_confirmation_with_any_connector(serve, connector):
    look, (_, write), confirm = BOOKS_PROPERLY
    thinks = f"<think>{CONFIRMATION}</think>"
    early, only = (serve(FAKES[connector]([look, (thinks, write), last])) for last in (confirm, (thinks, [])))
    assert [trial(agent_spec(each.url, connector)).grade.verdict for each in (early, only)] == ["passed", "failed"]


def test_timing_counts_from_the_first_word_after_a_thought(serve):
    async def answer(_, request):
        await (response := web.StreamResponse()).prepare(request)
        await response.write(event({"content": "Hm."}).encode())
        await asyncio.sleep(0.1)
        await response.write(event({"content": "</think>Hello."}, "stop").encode())
        return response

    assert said(trial(agent_spec(serve(answer).url, "openai_chat", stream=True)))[0].start_ms >= 90


@pytest.mark.parametrize("connector", ["openai_chat", "http"])
@pytest.mark.parametrize(
    "cached",
    [
        {"prompt_cache_hit_tokens": 600, "prompt_cache_miss_tokens": 400},
        {"prompt_cache_hit_tokens": 600, "prompt_tokens_details": {"cached_tokens": 600}},
        {"cache_read_input_tokens": 600, "prompt_tokens_details": {"cached_tokens": 0}},
        {"cached_tokens": 600, "prompt_tokens_details": None},
    ],
)
def test_cached_tokens_are_billed_once_under_any_name(serve, connector, cached):
    usage, sound = {"model": "mine", "prompt_tokens": 1000, "completion_tokens": 100, **cached}, FAKES[connector]()
    agent = agent_spec(serve(lambda body: {**sound(body), "usage": usage}).url, connector, model="mine")
    prices = {"mine": Rates(input=10, output=100, cache_read=1)}
    assert trial(agent, prices=prices).grade.cost_usd == 3 * Decimal("0.0146")


@pytest.mark.parametrize("connector", ["openai_chat", "claude"])
def test_a_self_hosted_agent_has_no_listed_price(serve, connector):
    grade = trial(agent_spec(serve(FAKES[connector]()).url, connector, model="deepseek-chat")).grade
    assert (grade.verdict, grade.cost_usd, grade.cost_complete) == ("passed", None, False)


def test_a_reply_that_was_asked_for_again_is_paid_for(serve):
    look = {"type": "tool_use", "id": "a", "name": LOOK["name"], "input": SLOT}
    first, sound = [claude_message([look], "schema_enforcement_failed")], claude_agent()
    agent = agent_spec(serve(lambda body: first.pop() if first else sound(body)).url, "claude", model="mine")
    assert trial(agent, prices={"mine": Rates(input=1000, output=0)}).grade.cost_usd == 4
