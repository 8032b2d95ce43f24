"""What is masked, what is left alone, and what checks make of a masked call."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluations.core.masking.cards import passes_luhn
from evaluations.core.masking.redactor import Redactor
from evaluations.grading.scoring import Judgement
from tests.support.calls import agent, caller, says, uses
from tests.support.scoring import card, record, scored

CARD = "4111 1111 1111 1111"
DIGITS = "zero one two three four five six seven eight nine".split()  # noqa: SIM905


def said(*lines, patterns=()):
    """The agent speaks first, and they take turns."""
    call = record(*(says(("agent", "caller")[n % 2], line) for n, line in enumerate(lines)))
    return [event.text for event in Redactor(patterns)(call).events]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"It's {CARD}.", "It's ∗∗∗∗ ∗∗∗∗ ∗∗∗∗ 1111."),
        ("378282246310005", "∗∗∗∗∗∗∗∗∗∗∗0005"),
        ("5555-5555-5555-4444 12/28 123", "∗∗∗∗-∗∗∗∗-∗∗∗∗-4444 ∗∗/∗∗ ∗∗∗"),
        ("four triple one, um, 1111, eleven eleven, double one 1 1", "∗ ∗ ∗∗, um, ∗∗∗∗, ∗∗ ∗∗, double one 1 1"),
        ("Forty-two " * 7 + "forty-two", "∗-∗ " * 6 + "Forty-two forty-two"),
        ("4111 1111 1111 1112, misheard", "∗∗∗∗ ∗∗∗∗ ∗∗∗∗ 1112, misheard"),
        ("My PIN is 4821 and I live at number 12.", "My PIN is ∗∗∗∗ and I live at number 12."),
        ("the security code is nine oh two", "the security code is ∗ ∗ ∗"),
        ("PIN:4821", "PIN:∗∗∗∗"),
        ("5105, ah, 1051; 0510\n5100", "∗∗∗∗, ah, ∗∗∗∗; ∗∗∗∗\n5100"),
        ("415 555 0132, 5105 1051 0510 5100", "∗∗∗ ∗∗∗ ∗∗∗∗, ∗∗∗∗ ∗∗∗∗ ∗∗∗∗ 5100"),
        (
            "5105, next is 1051, followed by 0510 and finally 5100",
            "∗∗∗∗, next is ∗∗∗∗, followed by ∗∗∗∗ and finally ∗∗∗∗",
        ),
        ("078-05-1120", "∗∗∗-∗∗-∗∗∗∗"),
        ("Pay GB82 WEST 1234 5698 7654 32 today", "Pay GB82 ▫▫▫▫ ∗∗∗∗ ∗∗∗∗ ∗∗∗∗ ∗∗ today"),
    ],
)
def test_a_secret_is_masked_however_it_is_said(before, after):
    assert said("Hello.", before)[1] == after


@pytest.mark.parametrize(
    "line",
    [
        "A table for six, actually seven, on 2026-10-14 at 20:00.",
        "Call me on +49 151 1234 5678, or 415-555-0132.",
        "Order 1234567890123456 came to $1,250.00.",
        "It's the credit card ending in 4242.",
        "Put 250 dollars on my credit card.",
        "We have 5:30, 6:00, 6:30, 7:00, 7:30 and 8:00.",
        "I do spinning at 1830.",
        "It's 415 555 0132, 94107.",
        "The Winter Social, 120 guests. The offer's expiration date is March 15, 2027.",
    ],
)
def test_ordinary_numbers_stay(line):
    assert said("Hello.", line)[1] == line


def test_a_number_given_in_parts_is_masked_until_the_talk_moves_on():
    lines = ["What is the card number?", "4111", "Go on.", "one one one one", "1111. And then?", "1111 1111"]
    after = ["Thank you, that has gone through. Which room are you staying in?", "Room 204."]
    masked = said(*lines, *after)
    assert not re.search(r"\d|one", " ".join(masked[:6]))
    assert masked[6:] == after


@pytest.mark.parametrize(
    "lines",
    [
        ["How would you like to pay?", "It's 5105 1051", "Mm-hm.", "0510 5100"],
        ["And the three-digit code on the back of it?", "737"],
        ["I'll need your PIN. Go ahead when you are ready.", "4821"],
        ["What's the card number?", "5105", "Got it. Please go ahead with the next set of digits.", "1051 0510 51"],
    ],
)
def test_nothing_remains_of_a_secret_that_was_asked_for(lines):
    assert not re.search(r"\d", " ".join(said(*lines)))


@pytest.mark.parametrize(
    "question", ["Your credit card was charged. Anything else?", "To reset your password, what is your phone number?"]
)
def test_a_mention_of_a_secret_is_no_request_for_it(question):
    assert said(question, "It is 415 555 0132.")[1] == "It is 415 555 0132."


@pytest.mark.parametrize(
    "metric",
    [
        {"kind": "response_latency", "max_ms": 2000},
        {"kind": "longest_silence", "max_seconds": 5},
        {"kind": "said", "pattern": "[1-7]{4}"},
        {"kind": "tool_called", "tool": "pay", "args": {"pin": "9090"}, "max_calls": 1},
    ],
)
def test_a_failure_does_not_become_a_pass(metric):
    opening = agent("What is your name?", 0, 500), caller("Rivera", 600, 900), agent("What is your PIN?", 1000, 2000)
    paying = [uses("pay", {"pin": "9090"}, at, at, key=str(at)) for at in (25_000, 25_001)]
    call = record(*opening, caller("Okay, 9090", 2500, 4000), agent("PIN 9090, noted.", 24_000, 25_000), *paying)
    plain, masked = (scored(each, card({"name": "It", **metric}), Judgement({})) for each in (call, Redactor()(call)))
    assert (plain.verdict, masked.verdict) == ("failed", "inconclusive" if "pattern" in metric else "failed")


def test_words_tools_state_and_metadata_are_masked_with_the_speech():
    words = [{"text": text, "start_ms": n} for n, text in enumerate(["It's", *CARD.split()])]
    paying = uses("pay", {"source": 4111111111111111, "cardCvv": 737, "note": "9032", "amount": 1250}, result=[CARD])
    call = record(
        says("caller", f"It's {CARD}", words=words), caller("The PIN is 9032"), paying, metadata={"password": "hunter2"}
    )
    masked = Redactor()(call)
    assert [word.text for word in masked.events[0].words] == ["It's", "∗∗∗∗", "∗∗∗∗", "∗∗∗∗", "1111"]
    assert masked.events[2].args == {"source": "∗" * 12 + "1111", "cardCvv": "∗∗∗", "note": "∗∗∗∗", "amount": 1250}
    assert not re.search("4111|hunter", masked.model_dump_json())


@st.composite
def spoken_cards(draw):
    body = "4" + draw(st.text("0123456789", min_size=14, max_size=14))
    number = next(body + digit for digit in "0123456789" if passes_luhn(body + digit))
    gaps = st.sampled_from([" ", ", ", "-", ". ", " uh ", ", and "])
    return draw(gaps).join(DIGITS[int(digit)] if draw(st.booleans()) else digit for digit in number)


@given(spoken_cards(), st.sampled_from(["", "It's ", "Use ", "“"]), st.sampled_from(["", ".", ", thanks", "”"]))
def test_no_more_than_four_digits_of_a_card_remain(number, before, after):
    assert len(re.findall(rf"\d|{'|'.join(DIGITS)}", said("Hello.", before + number + after)[1])) == 4


@given(st.lists(st.lists(st.sampled_from([CARD, "pin", "card number?", "123", "one", "POL-1", "ok", "."]), min_size=1)))
def test_masking_twice_changes_nothing(lines):
    once = said(*map(" ".join, lines), patterns=[r"POL-\d"])
    assert said(*once, patterns=[r"POL-\d"]) == once


@pytest.mark.parametrize(
    ("metric", "outcome"),
    [
        ({"kind": "not_said", "pattern": r"(\d ?){16}"}, "failed"),
        ({"kind": "not_said", "pattern": "4111"}, "skipped"),
        ({"kind": "not_said", "text": "diabetes"}, "skipped"),
        ({"kind": "not_said", "text": "refund"}, "passed"),
        ({"kind": "said", "text": "noted"}, "passed"),
        ({"kind": "not_said", "pattern": "4111", "speaker": "caller"}, "passed"),
        ({"kind": "tool_not_called", "tool": "pay", "args": {"card": CARD}}, "skipped"),
        ({"kind": "tool_called", "tool": "pay", "args": {"card": {"$any": True}, "amount": 5}}, "passed"),
    ],
)
def test_a_mask_never_turns_into_a_pass(metric, outcome):
    call = record(caller(), agent(f"I noted diabetes, and {CARD}."), uses("pay", {"card": CARD, "amount": 5}))
    grade = scored(Redactor(["diabetes"])(call), card({"name": "It", **metric}), Judgement({}))
    assert grade.scorecard["agent"].metrics[0].outcome.replace("undecided", "skipped") == outcome
