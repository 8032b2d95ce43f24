"""A call as a scenario."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluations.core.masking import Mask
from evaluations.core.reenactment import reenact
from evaluations.core.selftest.mistakes import self_test
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.fit import misfits
from scenarios_app.spec.phrases import Phrases
from tests.support.calls import agent, caller, uses
from tests.support.scoring import BOOKED, card, record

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
        ("the Garden Room", None),
    ],
)
def test_personal_details_get_stand_ins_and_the_rest_stays(said, masked):
    assert Mask([said], {"address": "9 Elm Road", "room_name": "Garden Room"})(said) == (masked or said)


@given(st.text(), st.dictionaries(st.sampled_from(["name", "phone", "address", "pin"]), st.text() | st.integers()))
def test_any_text_can_be_masked(said, data):
    mask = Mask([said], data)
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
    made = reenact(call, "From a call", "call_1", card(BOOKED).agent.metrics, SETTINGS)
    whole = str([made.scenario.document(), made.backend.document()])
    assert ("Okafor" in whole, "900123" in whole) == (False, False)
    assert (made.scenario.input.turns[1], made.spans) == ("A table under Alfa, on 55555 555551.", {"Hello.": (0, 500)})
    assert made.scenario.expected.tools_required[0].args == {"phone": "55555555551"}
    assert [tool.writes for tool in made.backend.tools] == [False, True, True]
    assert (made.backend.tools[0].failure.first_calls, made.notes) == (
        1,
        ["Arguments that hold lists or objects were left out: to."],
    )
    assert not misfits(made.scenario, made.backend)
    assert self_test(made.scenario, made.backend, Phrases()).status != "impossible"


def test_a_call_with_no_caller_is_refused():
    with pytest.raises(BadInput, match="says nothing"):
        reenact(record(agent("Hello?")), "From a call", "call_1", [], SETTINGS)
