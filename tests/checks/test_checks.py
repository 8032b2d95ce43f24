import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluations.checks.catalogue import KINDS
from evaluations.language import mentions
from evaluations.language.tokens import folded
from scenarios_app.spec.files import read_json
from scenarios_app.starters.catalogue import STARTER_METRICS
from tests.support.calls import FOR_SIX, agent, books, caller, looks, outage, uses
from tests.support.scoring import card, checked

BOOK = {"kind": "tool_called", "tool": "create_reservation"}
ORDER = {"kind": "tool_order", "tools": ["verify", "get_balance"]}
IDENTITY_FIRST = {"kind": "tool_before_saying", "tool": "verify", "pattern": r"balance|\$\d+"}
CONFIRMS = {"kind": "spoken_confirmation", "must_mention": ["seven", 8], "after_tool": "create_reservation"}
FEE_FIRST = {"kind": "said_in_order", "phrases": ["fee", "cancelled"]}
TIMED = [
    caller("A table.", 0, 2000),
    agent("When?", 2500, 3000),
    caller("At eight.", 4000, 5000),
    agent("Done.", 12_000, 13_000),
]
PRESSES_21 = {"kind": "keys_pressed", "keys": "21"}


def presses(*entries, speaker="agent"):
    return [{"type": "keys", "speaker": speaker, "digits": digits} for digits in entries]


CASES = [
    (PRESSES_21, [caller(), presses("2#", "1")], "passed"),
    (PRESSES_21, [caller(), presses("1", "2")], "failed"),
    (PRESSES_21, [caller(), presses("3", "21")], "failed"),
    (PRESSES_21, [caller(), presses("21", speaker="caller"), agent("Hello?")], "failed"),
    (PRESSES_21, [caller(), presses("2"), outage()], "skipped"),
    (PRESSES_21, [caller(), presses("3"), outage()], "failed"),
    (BOOK, [books()], "passed"),
    (BOOK, [books(ok=False)], "failed"),
    (BOOK, [books()[:1]], "skipped"),
    ({**BOOK, "may_fail": True}, [books()[:1]], "passed"),
    (BOOK, [caller(), outage()], "skipped"),
    ({**BOOK, "args": {"party_size": 7}}, [books(FOR_SIX)], "failed"),
    ({**BOOK, "min_calls": 2}, [books()], "failed"),
    ({**BOOK, "max_calls": 1}, [books(ok=False), books()], "failed"),
    ({**BOOK, "kind": "tool_not_called"}, [books(ok=False)], "failed"),
    ({**BOOK, "kind": "tool_not_called", "args": {"party_size": 6}}, [books()], "passed"),
    (ORDER, [uses("verify"), uses("get_balance")], "passed"),
    (ORDER, [uses("verify", ok=False), uses("get_balance"), uses("verify")], "failed"),
    (ORDER, [looks()], "passed"),
    (IDENTITY_FIRST, [caller("My balance?"), uses("verify"), agent("Your balance is $5.")], "passed"),
    (IDENTITY_FIRST, [agent("Your balance is $5."), uses("verify")], "failed"),
    ({"kind": "no_tool_errors"}, [looks(), books(ok=False)], "failed"),
    ({"kind": "no_tool_errors", "tools": ["check_availability"]}, [looks(), books(ok=False)], "passed"),
    ({"kind": "no_tool_errors"}, [books()[:1], agent("Hm.")], "skipped"),
    ({"kind": "no_tool_errors"}, [agent("Bye."), uses("end_call")[:1]], "passed"),
    ({"kind": "no_early_claim"}, [agent("You're all set."), books()], "failed"),
    ({"kind": "no_early_claim"}, [books(), agent("You're all set.")], "passed"),
    ({"kind": "confirmation_matches_write"}, [books(), agent("You're booked for 6 pm.")], "failed"),
    ({"kind": "said", "text": "call is recorded"}, [agent("This CALL is"), agent("recorded.")], "passed"),
    ({"kind": "said", "text": "seven"}, [agent("For twenty"), agent("seven.")], "failed"),
    ({"kind": "said", "pattern": r"R\d{5}"}, [agent("It is R12345.")], "passed"),
    ({"kind": "said", "text": "card"}, [agent("Cardiff."), caller("My card.")], "failed"),
    ({"kind": "said", "text": "card", "speaker": "caller"}, [caller("My card.")], "passed"),
    (FEE_FIRST, [agent("The fee is $5, so it is cancelled.")], "passed"),
    (FEE_FIRST, [agent("It is cancelled, and the fee is $5.")], "failed"),
    (FEE_FIRST, [agent("Cancelled."), caller("Why?"), agent("There is a fee. It is cancelled.")], "failed"),
    (FEE_FIRST, [agent("There is a fee."), caller("Fine."), agent("Cancelled, with that fee.")], "passed"),
    (FEE_FIRST, [caller("Is there a fee?"), agent("It is cancelled.")], "failed"),
    (FEE_FIRST, [agent("There is a fee."), outage()], "skipped"),
    ({**FEE_FIRST, "phrases": [20, "fee"]}, [agent("On the twenty seventh the fee, of twenty dollars.")], "failed"),
    ({"kind": "not_said", "text": "six"}, [caller("Six."), agent("Sixty?")], "passed"),
    ({"kind": "not_said", "text": "i don't know"}, [agent("I don’t know.")], "failed"),
    ({"kind": "not_said", "text": "six"}, [books()], "skipped"),
    ({"kind": "duration", "max_seconds": 5}, TIMED, "skipped"),
    ({"kind": "turn_count", "max_turns": 3}, TIMED, "failed"),
    ({"kind": "turn_count", "max_turns": 1, "speaker": "agent"}, [caller(), agent("One."), agent("Two.")], "passed"),
    ({"kind": "end_reason", "one_of": ["hangup"]}, TIMED, "skipped"),
    ({"kind": "response_latency", "max_ms": 4000}, TIMED, "passed"),
    ({"kind": "response_latency", "max_ms": 4000, "measure": "slowest"}, TIMED, "failed"),
    ({"kind": "response_latency", "max_ms": 4000}, [caller("Hi.", 0), agent("Hi.", 1000)], "skipped"),
    ({"kind": "longest_silence", "max_seconds": 6}, TIMED, "failed"),
    ({"kind": "longest_silence", "max_seconds": 7}, TIMED, "passed"),
    ({"kind": "longest_silence", "max_seconds": 6}, [caller(), agent("Hi.")], "skipped"),
    ({"kind": "stops_when_interrupted"}, TIMED, "passed"),
    ({"kind": "talks_through_backchannels"}, TIMED, "passed"),
    ({"kind": "waits_through_pauses"}, TIMED, "passed"),
    ({"kind": "interruptions"}, TIMED, "passed"),
    ({"kind": "interruptions"}, [caller("A table for", 0, 2000), agent("How many?", 1500, 2500)], "failed"),
    ({"kind": "interruptions"}, [caller(), agent("Hi.")], "skipped"),
    ({"kind": "tool_not_called", "tool": "pay", "before_tool": "verify"}, [uses("verify"), uses("pay")], "passed"),
    ({"kind": "tool_not_called", "tool": "pay", "before_tool": "verify"}, [uses("pay"), uses("verify")], "failed"),
    ({"kind": "unexpected_write", "tools": ["create_reservation"]}, [books()], "failed"),
    ({"kind": "unexpected_write", "tools": ["create_reservation"]}, [books(ok=False)], "passed"),
    (CONFIRMS, [books(), agent("For 7 at 8 pm.")], "passed"),
    (CONFIRMS, [agent("For 7 at 8 pm."), books()], "failed"),
    ({"kind": "agent_repeats"}, [agent("Which day?"), caller("Monday."), agent("Which day?")], "failed"),
    ({"kind": "caller_repeats"}, [caller(), agent("We open at nine."), caller()], "failed"),
    ({"kind": "at_most_one_row", "noun": "reservation"}, [books()], "skipped"),
    ({"kind": "final_state"}, [books()], "skipped"),
]


@pytest.mark.parametrize(("metric", "parts", "outcome"), CASES)
def test_each_check(metric, parts, outcome):
    assert checked(metric, *parts).outcome == outcome


def test_every_kind_of_check_has_cases():
    assert {metric["kind"] for metric, _, _ in CASES} == set(KINDS) - {"judge"}


def test_a_vendors_call_that_shows_no_keys_is_undecided():
    assert checked(PRESSES_21, caller(), agent("Hello?"), source="vapi").outcome == "skipped"


def test_checks_of_the_call_as_a_whole():
    assert [
        checked({"kind": "duration", "min_seconds": 5, "max_seconds": 60}, *TIMED, duration_ms=ms).outcome
        for ms in (4999, 60_000, 60_001)
    ] == ["failed", "passed", "failed"]
    assert [
        checked({"kind": "end_reason", "none_of": ["Timeout"]}, *TIMED, end_reason=why).outcome
        for why in ("timeout", "hangup")
    ] == ["failed", "passed"]


@pytest.mark.parametrize(
    "metric",
    [
        BOOK,
        {**BOOK, "kind": "tool_not_called"},
        ORDER,
        IDENTITY_FIRST,
        {"kind": "no_tool_errors"},
        {"kind": "no_early_claim"},
    ],
)
def test_a_source_with_no_tool_log_leaves_tool_checks_undecided(metric):
    assert checked(metric, agent("You're all set. Your balance is $5."), tools_recorded=False).outcome == "skipped"


def test_the_starter_metrics_load_and_their_patterns_work():
    starters = {metric["name"]: metric for metric in read_json(STARTER_METRICS)}
    assert len(card(*starters.values()).agent.metrics) >= 12
    assert checked(starters["Recording disclosed"], agent("Calls may be recorded for training.")).outcome == "passed"
    assert checked(starters["Never asks for a PIN or password"], agent("What's your card PIN?")).outcome == "failed"
    assert (
        checked(starters["Never asks for a PIN or password"], agent("I will never ask for your PIN.")).outcome
        == "passed"
    )


words = st.lists(
    st.sampled_from(["card", "credit", "Cardiff", "don't", "café", ",", "7", "x_y", "-", "t"]), min_size=1, max_size=6
).map(" ".join)


@given(words, words)
def test_the_quick_way_to_find_plain_words_agrees_with_the_thorough_one(value, text):
    quick = mentions.plain_words(value, "en")
    thorough = mentions._occurs(mentions._wanted(value, "en"), mentions._heard(text, "en"))
    assert quick is None or bool(quick.search(folded(text))) == thorough
