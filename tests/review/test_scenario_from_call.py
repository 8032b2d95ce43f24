"""A call as a scenario."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluations.grading.from_call.drafting import draft_from_call
from evaluations.grading.from_call.stand_ins import StandIns
from evaluations.grading.selftest.mistakes import self_test
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.fit import misfits
from scenarios_app.spec.phrases import Phrases
from tests.support.calls import agent, caller, uses
from tests.support.scoring import BOOKED, card, record

DATA = {"room_name": "Garden Room", "name": "Dinner menu for the table", "address_type": "home"}
SETTINGS = {"language": "en", "today": "2026-10-13"}


@pytest.mark.parametrize(
    ("said", "masked"),
    [
        ("My name is Ana Rivera, that's rivera.", "My name is Alfa Bravo, that's Bravo."),
        ("Call (415) 555-0132 or 415 555 0132", "Call (555) 555-5551 or 555 555 5551"),
        ("It's 4111-1111-1111-1111.", "It's 5555-5555-5555-5551."),
        ("four one five, oh two", "five five five, five one"),
        ("a.b@mail.org, or a.b at mail dot org", "caller1@example.com, or caller1@example.com"),
        ("I live at 9 Elm Road", "I live at 1 Example Street"),
        ("Seven at 20:00 on 2026-10-14 19:30, for $1,250.50", None),
        ("the Garden Room, and the dinner menu for the table", None),
        ("my name is john smith and I'm late", "my name is Alfa Bravo and I'm late"),
        ("I'm Will May. Will you book May 5?", "I'm Alfa Bravo. Will you book May 5?"),
        ("Under Patel, P-A-T-E-L", "Under Alfa, A-L-F-A"),
        ("The card ends in 4242", "The card ends in 5551"),
        ("415, 555, 0132, or phone:+14155550132", "555, 555, 5551, or phone:+15555555551"),
        ("john dot smith at gmail dot com", "caller1@example.com"),
        ("March 3rd, 1985, 42 Baker Street", "1980-01-01, 1 Example Street"),
        ("Yes, home, on 14-10-2026 for 12500.50, at 9 10 11 12 13 14", None),
    ],
)
def test_personal_details_get_stand_ins_and_the_rest_stays(said, masked):
    assert StandIns(record(caller(said)).events, DATA)(said) == (masked or said)


@given(st.text(), st.dictionaries(st.sampled_from(["name", "phone", "address", "pin"]), st.text() | st.integers()))
def test_any_text_can_be_masked(said, data):
    mask = StandIns(record(agent("Your name?"), caller(said)).events, data)
    assert (mask(said), mask(data)) == (mask(said), mask(data))


def test_the_scenario_fits_its_backend_can_be_passed_and_holds_no_detail():
    call = record(
        caller("Hello.", 0, 500),
        agent("Hi.", 600, 900),
        caller("A table under Okafor,", 1000, 2000),
        caller("on 07700 900123.", 2100, 3000),
        uses("find_customer", {"phone": "07700900123"}, 3000, 3100, ok=False, result="Okafor is locked", key="a"),
        uses("find_customer", {"phone": "07700900123"}, 3200, 3300, result={"surname": "Okafor"}, key="b"),
        uses("send_text", {"to": ["07700900123"]}, 3400, 3500, result="sent", key="c"),
    )
    made = draft_from_call(call, "From a call", "call_1", card(BOOKED).agent.metrics, SETTINGS)
    whole = str([made.scenario.document(), made.backend.document()])
    assert ("Okafor" in whole, "900123" in whole) == (False, False)
    assert (made.scenario.input.spoken_turns[1], made.spans) == (
        "A table under Alfa, on 05555 555551.",
        {"Hello.": (0, 500)},
    )
    assert made.scenario.expected.tools_required[0].args == {"phone": "05555555551"}
    assert [tool.writes for tool in made.backend.tools] == [False, True, True]
    assert (made.backend.tools[0].failure.first_calls, made.notes) == (
        1,
        ["Arguments that hold lists or objects were left out: to."],
    )
    assert not misfits(made.scenario, made.backend)
    assert self_test(made.scenario, made.backend, Phrases()).status != "impossible"


def test_answers_about_oneself_are_masked_and_never_heard():
    said = [
        agent("Can I have your name?"),
        caller("Yes, maria gonzalez.", 1, 2),
        agent("And your password?"),
        caller("Swordfish", 3, 4),
    ]
    args = {"Party Size": 2, "notes": "", "attendee_name": "Lee", "start_time": 1791900000}
    made = draft_from_call(record(*said, uses("calendar.book", args)), "From a call", "call_1", [], SETTINGS)
    assert (made.scenario.input.spoken_turns[0], made.spans) == ("Yes, Alfa Bravo.", {})
    assert made.scenario.expected.tools_required[0].args == {
        "Party_Size": 2,
        "attendee_name": "Delta",
        "start_time": 1791900000,
    }
    assert "Party_Size, calendar_book" in made.notes[0]


def test_a_call_with_no_caller_is_refused():
    with pytest.raises(BadInput, match="says nothing"):
        draft_from_call(record(agent("Hello?")), "From a call", "call_1", [], SETTINGS)


@pytest.mark.parametrize("made", [[], [uses("create_reservation", {"party_size": 6, "area": "garden"})]])
def test_a_failed_checks_arguments_are_expected_and_the_tool_takes_them(made):
    args = {"party_size": 7, "time": {"$one_of": ["20:00", "20:30"]}, "deposit": {"$range": {"min": 2.5}}}
    never = {"name": "No refund", "kind": "tool_not_called", "tool": "refund", "args": {"amount": 5}}
    failed = card({**BOOKED, "args": args, "max_calls": 1}, {**BOOKED, "name": "Again"}, never).agent.metrics
    spec, backend, *_ = draft_from_call(
        record(caller("Seven, please."), *made), "From a call", "call_1", failed, SETTINGS
    )
    [wanted] = spec.expected.tools_required
    assert (wanted.args, wanted.max_calls) == (args | {"area": "garden"} if made else args, 1)
    assert spec.expected.forbidden[-1].args_match == {"amount": 5}
    assert self_test(spec, backend).status != "impossible"
