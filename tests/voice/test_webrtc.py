"""What is particular to WebRTC and to Pipecat's RTVI. All the calls are played at once, in real time."""

import asyncio

import pytest

from scenarios_app.spec.fit import NO_BACKEND
from tests.support.calls import scenario
from tests.support.live_calls import Case, play_all, rehearse
from tests.support.telephone import HARMLESS, happenings

NAMED = "Thank you, Mr Kowalczyk."
LOOKS_UP = {"tools_required": [{"name": "look_up", "args": {"name": "Ana"}}]}
TOLD = {"function_name": "look_up", "arguments": {"name": "Ana"}}


def answers(first=None):
    async def behave(call):
        await call.turns.get()
        if first:
            await first(call)
        await call.say(NAMED)
        await call.played()
        await asyncio.sleep(0.3)
        await call.socket.close()

    return behave


def runs_its_own_tool(told, result=None):
    async def run(call):
        await call.event("llm-function-call-in-progress", tool_call_id="1", **told)
        await call.event("llm-function-call-stopped", tool_call_id="1", cancelled=False, result=result)

    return answers(run)


async def loses_a_stretch(call):
    call.far_end.lose(25)


async def loses_a_packet(call):
    call.far_end.lose(1)


async def reports_an_error(call):
    await call.fail("The voice timed out.", fatal=False)


async def sends_messages_of_its_own(call):
    for message in ("hello", {"type": "score"}, {"label": "rtvi-ai", "type": "metrics", "data": {}}):
        await call.send(message)


async def refuses_keys(call):
    await call.cues.get()
    await call.send({"label": "rtvi-ai", "type": "error-response", "id": call.received[-1]["id"], "data": {}})


async def is_quiet_without_sending(call):
    call.far_end.sends_silence = False


async def vanishes_after_speaking(call):
    await call.turns.get()
    await call.say(NAMED)
    await call.played()
    await asyncio.sleep(0.3)
    call.drop()


def case(behaviour, expected=HARMLESS, turn="Hello there.", **agent):
    spec = scenario(expected, input={"turns": [turn], "context": {"shop": "Bistro"}})
    return Case("webrtc", behaviour, spec, agent=agent, backend=NO_BACKEND)


@pytest.fixture(scope="module")
def calls():
    rehearse(NAMED)
    return play_all(
        {
            "plain": case(answers(sends_messages_of_its_own), request_data={"flow": {"id": 7}, "context": "mine"}),
            "full": case(runs_its_own_tool(TOLD, {"found": True}), LOOKS_UP),
            "wrong": case(runs_its_own_tool(TOLD | {"arguments": {"name": "Bo"}}, {"found": True}), LOOKS_UP),
            "no_result": case(runs_its_own_tool(TOLD), LOOKS_UP),
            "name_only": case(runs_its_own_tool({"function_name": "look_up"}), LOOKS_UP),
            "nameless": case(runs_its_own_tool({}), LOOKS_UP),
            "untold": case(answers(), LOOKS_UP),
            "lost_stretch": case(answers(loses_a_stretch)),
            "lost_packet": case(answers(loses_a_packet)),
            "error": case(reports_an_error, timeout_seconds=2),
            "old": case(refuses_keys, turn={"keys": "2"}, timeout_seconds=2),
            "quiet": case(is_quiet_without_sending, timeout_seconds=4),
            "unrouted": case(answers(), request_data={"routes": False}),
            "allowed": case(answers(), request_data={"routes": False}, allow_production_tools=True),
            "vanishes": case(vanishes_after_speaking, {"ended_by": "agent"}),
        }
    )


def verdicts(calls, *names):
    return [calls[name].attempt.grade.verdict for name in names]


def test_the_bot_is_given_its_own_data_and_the_trials_and_is_pinged(calls):
    far_end = calls["plain"].far_end
    ours = {"context", "conversation_id", "tools_url", "voiceproof_routed", "voiceproof_signature"}
    assert set(far_end.parameters) == {"flow", *ours}
    assert (far_end.parameters["flow"], far_end.parameters["context"]["shop"]) == ({"id": 7}, "Bistro")
    assert far_end.pings


def test_a_bot_that_does_not_route_its_tools_hears_nothing_unless_an_admin_allows_it(calls):
    assert "Add route_tools" in calls["unrouted"].attempt.setup_fault
    assert (calls["unrouted"].far_end.received, calls["unrouted"].said("caller")) == ([], [])
    assert verdicts(calls, "unrouted", "allowed") == ["inconclusive", "passed"]


def test_the_bots_transcript_spells_what_was_heard_and_its_closing_is_a_hang_up(calls):
    call = calls["plain"].attempt.call
    assert (happenings(call)[1], call.ended_by) == (f"agent: {NAMED}", "agent")


def test_a_bots_own_tool_is_graded_only_as_far_as_the_bot_tells_of_it(calls):
    assert verdicts(calls, "full", "wrong") == ["passed", "failed"]
    assert verdicts(calls, "no_result", "name_only", "nameless", "untold") == ["inconclusive"] * 4


def test_lost_audio_that_could_hold_words_gives_no_verdict(calls):
    assert verdicts(calls, "lost_stretch", "lost_packet") == ["inconclusive", "passed"]
    assert "network lost" in calls["lost_stretch"].reasons


@pytest.mark.parametrize(
    ("name", "cause"), [("error", "voice timed out"), ("old", "refused the caller's keys"), ("vanishes", "dropped")]
)
def test_what_was_left_undone_after_trouble_is_not_held_against_the_bot(calls, name, cause):
    assert verdicts(calls, name) == ["inconclusive"]
    assert cause in calls[name].reasons


def test_a_bot_that_sends_no_audio_but_is_there_is_a_silent_agent(calls):
    assert verdicts(calls, "quiet") == ["failed"]
