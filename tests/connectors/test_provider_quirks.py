"""Replies that the providers' documents allow, or that their servers are known to send."""

import time
from decimal import Decimal
from email.utils import formatdate

import pytest

from evaluations.core.cost import Rates
from evaluations.net import outage
from tests.support.calls import BOOKING, CONFIRMATION, scenario
from tests.support.chat_replies import LOOK, WRITE, in_turn, streamed, whole
from tests.support.playing import agent_spec, trial
from tests.support.services import chat_agent, claude_agent, claude_message, error

SIGNED = {"extra_content": {"google": {"thought_signature": "abc"}}}


@pytest.mark.parametrize(
    ("connector", "reply"),
    [
        ("claude", claude_message([], "refusal")),
        ("claude", claude_message([{"type": "text", "text": "Let me"}], "refusal")),
        ("openai_chat", whole("content_filter", content=None)),
        ("openai_chat", whole("content_filter", content="Let me")),
    ],
)
def test_a_safety_filter_gives_no_verdict_and_no_second_try(serve, connector, reply):
    service = serve(lambda _: reply)
    attempt = trial(agent_spec(service.url, connector))
    assert (attempt.grade.verdict, attempt.setup_fault, len(service.bodies)) == ("inconclusive", None, 1)
    assert "safety filter" in attempt.call.events[-1].message


def test_a_refusal_in_the_agents_own_words_is_graded(serve):
    attempt = trial(agent_spec(serve(lambda _: whole("stop", content=None, refusal="I can't.")).url, "openai_chat"))
    assert (attempt.grade.verdict, attempt.call.events[1].text) == ("failed", "I can't.")


@pytest.mark.parametrize("ending", ["pause_turn", "schema_enforcement_failed"])
def test_claudes_unfinished_reply_is_asked_for_again_and_its_calls_are_not_run(serve, ending):
    wrong = {"type": "tool_use", "id": "a", "name": "create_reservation", "input": {**BOOKING, "party_size": 2}}
    first, sound = [claude_message([wrong], ending)], claude_agent()
    attempt = trial(agent_spec(serve(lambda body: first.pop() if first else sound(body)).url, "claude"))
    assert (attempt.grade.verdict, attempt.grade.tool_accuracy) == ("passed", 1)


def test_claude_is_not_sent_blank_text_or_a_last_thought(serve):
    words, thought = {"type": "text", "text": "Go on."}, {"type": "thinking", "thinking": "Hm.", "signature": "s"}
    service = serve(lambda _: claude_message([{"type": "text", "text": "\n\n"}, words, thought]))
    trial(agent_spec(service.url, "claude"), scenario(input={"turns": ["Hello.", "A table, please."]}))
    assert service.bodies[1]["messages"][1]["content"] == [words]


@pytest.mark.parametrize(
    ("stream", "reply"),
    [
        (False, lambda _: whole("tool_calls", content=None, tool_calls=[])),
        (False, lambda _: whole("insufficient_system_resource", content="Let me")),
        (False, lambda _: {"error": {"message": "The model crashed."}}),
        (True, lambda _: streamed(after=[{"error": {"message": "The model crashed."}}])),
    ],
)
def test_a_chat_reply_that_was_lost_on_the_way_is_neither_silence_nor_a_wrong_address(serve, stream, reply):
    attempt = trial(agent_spec(serve(reply).url, "openai_chat", stream=stream))
    assert (attempt.grade.verdict, attempt.grade.cause, attempt.setup_fault) == ("inconclusive", "infrastructure", None)


@pytest.mark.parametrize(
    "pieces",
    [
        [{"index": 0, "id": "a", "function": LOOK, **SIGNED}, {"index": 0, "id": "b", "function": WRITE}],
        [{"index": None, "id": "", "function": LOOK, **SIGNED}, {"index": None, "id": "", "function": WRITE}],
        [
            {"id": "a", "function": {**LOOK, "arguments": LOOK["arguments"][:4]}},
            {"function": {"arguments": LOOK["arguments"][4:]}},
            SIGNED,
            {"id": "b", "function": WRITE},
        ],
        [
            {"index": 0, "id": "a", "function": {**LOOK, "arguments": ""}, **SIGNED},
            {"index": 1, "id": "b", "function": WRITE},
            {"index": 0, "id": "a", "function": LOOK},
        ],
    ],
    ids=["one number", "null numbers and no ids", "no numbers", "interleaved, with the name again"],
)
def test_streamed_calls_are_told_apart_and_keep_their_signatures(serve, pieces):
    calls = streamed(*({"tool_calls": [piece]} for piece in pieces))
    service = serve(in_turn(calls, streamed({"content": CONFIRMATION})))
    assert trial(agent_spec(service.url, "openai_chat", stream=True)).grade.verdict == "passed"
    look, write = service.bodies[1]["messages"][2]["tool_calls"]
    assert (look["function"], look["extra_content"], write["function"]) == (LOOK, SIGNED["extra_content"], WRITE)


@pytest.mark.parametrize("stream", [False, True])
def test_reasoning_goes_back_and_is_never_speech(serve, stream):
    calls = [{"id": "a", "function": LOOK}, {"id": "b", "function": WRITE}]
    if stream:
        thoughts = [{"reasoning_content": part} for part in ("You're ", "all set.")]
        answer = in_turn(streamed(*thoughts, {"tool_calls": calls}), streamed({"content": CONFIRMATION}))
    else:
        first = whole("tool_calls", reasoning_content="You're all set.", tool_calls=calls)
        answer = in_turn(first, whole("stop", content=CONFIRMATION))
    service = serve(answer)
    assert trial(agent_spec(service.url, "openai_chat", stream=stream)).grade.verdict == "passed"
    assert service.bodies[1]["messages"][2]["reasoning_content"] == "You're all set."


@pytest.mark.parametrize("usage", [None, {}, {"prompt_tokens": None, "completion_tokens": None}])
def test_a_reply_without_token_counts_is_graded_and_its_cost_is_unknown(serve, usage):
    sound = chat_agent()
    grade = trial(agent_spec(serve(lambda body: {**sound(body), "usage": usage}).url, "openai_chat")).grade
    assert (grade.verdict, grade.cost_usd, grade.cost_complete) == ("passed", None, False)


def test_reasoning_that_shows_only_in_the_total_is_billed(serve):
    agent = agent_spec(serve(chat_agent(total_tokens=1500)).url, "openai_chat", model="mine")
    assert trial(agent, prices={"mine": Rates(input=0, output=100)}).grade.cost_usd == 3 * Decimal("0.05")


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (400, "You have reached your specified API usage limits."),
        (429, "enforced_spend_limit_reached"),
        (429, "project_spend_limit_exceeded"),
        (429, "organization_usage_limit_exceeded"),
        (429, "credit_balance_exhausted"),
    ],
)
def test_a_spending_limit_stops_a_run_that_was_working(serve, status, words):
    assert outage.from_status("It", status, {"error": {"code": words}}, {}, []).kind == "setup"
    assert outage.from_event("It", {"code": words}, None).kind == "setup"
    assert (
        "billing" in trial(agent_spec(serve(lambda _: error(status, words)).url, "claude"), has_worked=True).setup_fault
    )


def test_each_form_of_retry_after_is_obeyed():
    def wait(headers):
        return outage.from_status("It", 429, "", headers, []).retry_after

    assert wait({"retry-after-ms": "1500", "retry-after": "2"}) == 1.5
    assert wait({"retry-after": formatdate(time.time() + 30, usegmt=True)}) == pytest.approx(30, abs=5)
    assert (wait({"retry-after": "soon"}), wait({})) == (None, None)
