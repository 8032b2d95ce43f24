"""Calls that end early, or with no word from one side."""

import json

import pytest

import voiceproof
from tests.support.services import claude_json
from tests.support.telephone import HARMLESS, SWITCHBOARD

HOURS = "What are your hours?"
ANSWER = {"say": "Nine to five."}
WORDLESS = [{"hang_up": True}, {"tool_calls": [{"name": "end_call"}]}]


def verdict(caller, *replies, expected=HARMLESS, **more):
    def agent(request):
        return replies[sum(message["role"] == "agent" for message in request["messages"])]

    spec = {"id": "Hours", "backend": "switchboard", "input": caller, "expected": expected, **more}
    return voiceproof.run(spec, agent, backend=SWITCHBOARD.document(), repeats=1).calls[0].verdict


@pytest.mark.parametrize(
    ("left", "language", "right"),
    [
        (["Perfect.", "Thanks anyway."], "en", "passed"),
        (["Yes."], "en", "failed"),
        (["Please cancel my table. Bye."], "en", "failed"),
        (["Alles klar, danke."], "de", "passed"),
        (["Спасибо, до свидания."], "ru", "inconclusive"),
        (["А в воскресенье?"], "ru", "failed"),
    ],
)
def test_hanging_up_is_judged_by_what_the_caller_had_left(left, language, right):
    asked, answer = ("Когда вы работаете?", "С девяти до пяти.") if language == "ru" else (HOURS, "Nine to five.")
    assert verdict({"turns": [asked, *left]}, {"say": answer, "hang_up": True}, language=language) == right


@pytest.mark.parametrize("hang_up", WORDLESS)
def test_hanging_up_is_no_answer(hang_up):
    assert verdict({"turns": ["I need your hours."]}, hang_up) == "failed"
    assert verdict({"turns": [HOURS], "first_speaker": "agent"}, hang_up) == "failed"
    assert verdict({"turns": [HOURS, "And on Sunday?"]}, ANSWER, hang_up) == "failed"
    assert verdict({"turns": [HOURS, "Bye."]}, ANSWER, hang_up) == "passed"


def test_a_scenario_can_ask_for_the_tool_that_hangs_up():
    required = {"tools_required": [{"name": "end_call"}]}
    assert verdict({"turns": ["Leave a message."]}, WORDLESS[1], expected=required) == "passed"


def test_a_result_with_no_outcome_is_not_held_against_the_agent():
    booked = {"say": "Booked.", "tool_calls": [{"name": "take_note", "result": {"id": 7}}]}
    assert verdict({"turns": [HOURS]}, booked, ANSWER) == "inconclusive"


@pytest.fixture
def caller_saying(serve, monkeypatch):
    def caller(*lines):
        def model(body):
            transcript = json.loads(body["messages"][0]["content"])["transcript"]
            spoken = sum(turn["speaker"] == "caller" for turn in transcript)
            return claude_json({"say": lines[spoken], "finished": False})

        monkeypatch.setenv("ANTHROPIC_BASE_URL", serve(model).url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "test")
        return {"simulated_caller": {"goal": "Reach a person."}}

    return caller


def test_an_agent_that_transfers_without_a_word_has_said_nothing_forbidden(caller_saying):
    assert verdict(caller_saying("A person, please."), {"transfer": True}) == "passed"


def test_a_simulated_caller_that_says_nothing_has_not_tested_the_agent(caller_saying):
    assert verdict(caller_saying(HOURS, ""), {"say": "On which day?"}) == "inconclusive"
