"""What happens on a line besides talk, in text."""

import json

import pytest
from aiohttp import ClientSession

from evaluations.calls.layout import timeline_entries
from evaluations.connectors import notes
from evaluations.core.call import CallRecord
from evaluations.grading.selftest.mistakes import self_test
from scenarios_app.spec.fit import NO_BACKEND
from tests.support.calls import says, scenario
from tests.support.playing import agent_spec, trial
from tests.support.services import chat_agent, claude_agent, claude_json
from tests.support.telephone import HARMLESS, MENU, SWITCHBOARD, happenings

MODELS = {"claude": claude_agent, "openai_chat": chat_agent}
HANG_UP, TRANSFER = [{"name": "end_call"}], [{"name": "transfer_call"}]
MIXED = {"first_speaker": "agent", "turns": [{"keys": "2#"}, {"silence_seconds": 8}, "Sorry, I'm here."]}
NO_EARLY_CLAIM = {
    "tools_required": [{"name": "book_slot"}],
    "forbidden": [{"rule": "spoken_confirmation_before_tool_success"}],
}


def replying(*replies):
    return lambda body: replies[sum(message["role"] == "agent" for message in body["messages"])]


@pytest.fixture
def play(serve):
    def played(caller, *replies, expected=HARMLESS, backend=SWITCHBOARD, **more):
        service = serve(replying(*replies))
        return trial(agent_spec(service.url), scenario(expected, input=caller, **more), backend), service.bodies

    return played


def test_a_service_speaks_first_and_hears_keys_and_silence(play):
    attempt, requests = play(MIXED, {"say": "Press 2."}, {"say": "Billing."}, {}, {"say": "Good."})
    assert requests[0]["messages"] == []
    assert [message for message in requests[-1]["messages"] if message["role"] == "caller"] == [
        {"role": "caller", "keys": "2#"},
        {"role": "caller", "silence_seconds": 8},
        {"role": "caller", "text": "Sorry, I'm here."},
    ]
    assert happenings(attempt.call) == [
        "agent: Press 2.",
        "caller presses 2#",
        "agent: Billing.",
        "caller stays silent for 8 s",
        "caller: Sorry, I'm here.",
        "agent: Good.",
    ]
    assert [event.script_turn for event in attempt.call.events] == [None, 1, None, 2, 3, None]
    assert (attempt.grade.verdict, attempt.call.ended_by) == ("passed", "caller")


@pytest.mark.parametrize("connector", MODELS)
def test_a_model_is_given_notes_that_are_not_the_callers_words(serve, connector):
    service = serve(MODELS[connector]([(text, []) for text in ("Hello.", "Billing.", "Still there?", "Good.")]))
    attempt = trial(agent_spec(service.url, connector), scenario(HARMLESS, input=MIXED), NO_BACKEND)
    told = [message["content"] for message in service.bodies[-1]["messages"] if message["role"] == "user"]
    assert told == [notes.SPEAK_FIRST, notes.keys_pressed("2#"), notes.silence(8), "Sorry, I'm here."]
    assert [line for line in happenings(attempt.call) if line.startswith("caller:")] == ["caller: Sorry, I'm here."]
    assert "tools" not in service.bodies[0]


def test_a_greeting_is_not_marked_as_the_first_answer(play):
    attempt, _ = play({"first_speaker": "agent", "turns": ["Hours?"]}, {"say": "Hello."}, {"say": "Nine to five."})
    assert timeline_entries(attempt.call, attempt.grade)[0].moments == []


def test_an_agent_that_should_speak_first_and_does_not_fails(play):
    attempt, _ = play(MIXED, {})
    assert (attempt.grade.verdict, attempt.call.ended_by) == ("failed", None)


@pytest.mark.parametrize(
    ("reply", "ended_by"),
    [
        ({"tool_calls": HANG_UP}, "agent"),
        ({"hang_up": True}, "agent"),
        ({"tool_calls": [{"name": "end_call", "ok": True}]}, "agent"),
        ({"tool_calls": TRANSFER}, "transfer"),
        ({"tool_calls": HANG_UP + TRANSFER, "hang_up": True}, "transfer"),
        ({"transfer": True}, "transfer"),
    ],
)
def test_the_agent_ends_the_call_and_its_last_words_are_heard(play, reply, ended_by):
    turns = ["A person, please.", {"silence_seconds": 3}, {"keys": "0"}, "Hello?"]
    attempt, requests = play({"turns": turns}, {"say": "Goodbye.", **reply})
    call = attempt.call
    assert (call.ended_by, len(requests)) == (ended_by, 1)
    assert "agent: Goodbye." in happenings(call)
    assert call.unsaid == (["(presses 0)", "Hello?"] if ended_by == "agent" else [])
    assert timeline_entries(call, attempt.grade)[-1].ending.startswith("The agent")


@pytest.mark.parametrize(("finished", "verdict"), [(True, "passed"), (False, "failed")])
def test_the_simulated_caller_presses_keys_and_says_whether_it_was_cut_off(play, serve, monkeypatch, finished, verdict):
    def model(body):
        if '"quote"' in json.dumps(body["output_config"]):
            return claude_json({"quote": "", "fault": "none"})
        has_pressed = "(presses 2#)" in body["messages"][0]["content"]
        turn = {"say": "And my bill?", "finished": finished}
        return claude_json(turn if has_pressed else {"say": "(presses 2#)", "finished": False})

    monkeypatch.setenv("ANTHROPIC_BASE_URL", serve(model).url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "test")
    caller = {"first_speaker": "agent", "simulated_caller": {"goal": "Ask about a bill."}}
    attempt, _ = play(caller, {"say": "Press 2."}, {"say": "We are shut.", "hang_up": True})
    assert happenings(attempt.call) == ["agent: Press 2.", "caller presses 2#", "agent: We are shut."]
    assert attempt.grade.verdict == verdict


def test_a_log_with_its_own_turn_numbers_and_endings_still_loads():
    call = CallRecord.model_validate({"events": says("caller", "Hello.", turn="user"), "ended_by": "customer"})
    assert (call.events[0].script_turn, call.ended_by) == (None, None)


def test_a_transfer_that_fails_leaves_the_call_going(play):
    broken = {"tools": {"transfer_call": {"failure": {"message": "Nobody is free."}}}}
    attempt, _ = play({"turns": ["A person."]}, {"tool_calls": TRANSFER}, {"say": "Nobody is free."}, setup=broken)
    assert (happenings(attempt.call)[-1], attempt.call.ended_by) == ("agent: Nobody is free.", "caller")


def test_a_menu_answers_to_keys_level_by_level(play):
    levels = [{"if_pressed": "1", "say": "Sales."}, *MENU["answers"], {"if_pressed": "2", "say": "Refunds here."}]
    presses = {"tool_calls": [{"name": "press_keys", "args": {"keys": "2#"}}]}
    attempt, _ = play({**MENU, "answers": levels}, {"keys": 2}, presses, {}, {"say": "Hello."})
    assert happenings(attempt.call)[1:] == [
        "agent presses 2",
        "caller: Billing here.",
        "agent presses 2#",
        "caller: Refunds here.",
        "agent: Hello.",
    ]


@pytest.mark.parametrize("connector", MODELS)
def test_a_model_presses_keys_with_a_tool_and_is_told_of_a_bad_one(serve, connector):
    steps = [(None, [("press_keys", {"keys": keys})]) for keys in ("two", "2")] + [("Okay.", []), ("Hello.", [])]
    service = serve(MODELS[connector](steps))
    attempt = trial(agent_spec(service.url, connector), scenario(HARMLESS, input=MENU), NO_BACKEND)
    assert "press_keys" in json.dumps(service.bodies[0]["tools"])
    assert "0 to 9" in json.dumps(service.bodies[1]["messages"][-1])
    assert happenings(attempt.call)[1:4] == ["agent presses 2", "agent: Okay.", "caller: Billing here."]


def test_an_agent_that_presses_keys_for_ever_is_stopped(serve):
    attempt = trial(agent_spec(serve(lambda _: {"keys": "2"}).url), scenario(HARMLESS, input=MENU), NO_BACKEND)
    assert happenings(attempt.call).count("caller: Billing here.") == 2


def test_keys_that_no_telephone_has_are_an_unreadable_reply(play):
    attempt, _ = play(MENU, {"keys": "two"})
    assert attempt.grade.verdict == "inconclusive"
    assert "0 to 9" in attempt.call.events[-1].message


@pytest.mark.parametrize(("ok", "verdict"), [(True, "passed"), (False, "failed")])
def test_a_tool_that_the_service_ran_itself_comes_before_its_words(play, ok, verdict):
    reply = {"say": "You're booked.", "tool_calls": [{"name": "book_slot", "args": {"day": 3}, "ok": ok}]}
    attempt, requests = play({"turns": ["Book me in."]}, reply, expected=NO_EARLY_CLAIM, backend=NO_BACKEND)
    assert happenings(attempt.call)[1:] == ["calls book_slot", "agent: You're booked."]
    assert (attempt.grade.verdict, len(requests)) == (verdict, 1)


def test_only_the_calls_with_no_outcome_are_run(play):
    calls = [{"name": "look_up", "ok": True, "result": 7}, {"name": "take_note", "ok": None, "result": None}]
    attempt, requests = play({"turns": ["Hello."]}, {"say": "One moment.", "tool_calls": calls}, {"say": "Seven."})
    assert happenings(attempt.call)[1:4] == ["calls look_up", "agent: One moment.", "calls take_note"]
    _, said, *results = requests[1]["messages"]
    assert (said["tool_calls"][0]["result"], [result["name"] for result in results]) == (7, ["take_note"])


def test_a_tool_that_was_posted_to_us_and_also_reported_counts_once(serve):
    async def answer(body):
        async with ClientSession() as http, http.post(f"{body['tools_url']}/take_note", json={}) as reply:
            return {"say": "Noted.", "tool_calls": [{"name": "take_note", **await reply.json()}]}

    attempt = trial(agent_spec(serve(answer).url), scenario(HARMLESS, input={"turns": ["One.", "Two."]}), SWITCHBOARD)
    assert happenings(attempt.call).count("calls take_note") == 2


PRESSES_TWO = {"checks": [{"kind": "keys_pressed", "keys": "2"}]}


@pytest.mark.parametrize(("reply", "verdict"), [({"keys": "2"}, "passed"), ({"keys": "1"}, "failed"), ({}, "failed")])
def test_only_the_right_key_gets_an_agent_through_a_menu(play, reply, verdict):
    attempt, _ = play(MENU, reply, {"say": "I have a question."}, expected=PRESSES_TWO)
    assert attempt.grade.verdict == verdict


def test_the_self_test_notices_a_menu_whose_keys_nothing_checks():
    unchecked = self_test(scenario({"spoken_confirmation": {"must_mention": ["invoice"]}}, input=MENU), None)
    assert (unchecked.status, unchecked.probes[-1].mend) == ("gaps", "Add the check “Keys pressed”.")
    assert self_test(scenario(PRESSES_TWO, input=MENU), None).status == "sound"


def test_a_reply_with_only_the_services_own_tools_gives_the_turn_back(play):
    caller, booked = {"turns": ["Friday, please.", "Is it done?"]}, {"tool_calls": [{"name": "book_slot", "ok": True}]}
    attempt, _ = play(caller, booked, {"say": "You're booked."}, expected=NO_EARLY_CLAIM, backend=NO_BACKEND)
    assert attempt.grade.verdict == "passed"
    attempt, _ = play(caller, booked, {"say": ""}, expected=NO_EARLY_CLAIM, backend=NO_BACKEND)
    assert attempt.grade.verdict == "failed"
