"""The phrasings in the .tsv files here are model-written and model-labelled."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluations.core.call import CallRecord
from evaluations.grading.grading import grade
from evaluations.language.mentions import Listener
from scenarios_app.spec.phrases import Phrases
from tests.support.calls import NO_EARLY_CLAIM, agent, books, call_file, caller, graded, looks, scenario, uses
from tests.support.phrasings import lines, waits_for

SAYS_SEVEN = {"spoken_confirmation": {"must_mention": ["seven"], "after_event": "create_reservation.success"}}


def test_values_are_heard_however_they_are_said():
    hears = Listener("en", date(2026, 10, 13)).hears
    assert [line for line in lines("mentions.tsv") if hears(*line[1:]) != (line[0] == "said")] == []


@pytest.mark.parametrize(
    ("parts", "verdict"),
    [
        ([uses("cancel_booking"), agent("I've cancelled the old one. Now for the new table."), books()], "passed"),
        ([uses("cancel_booking"), agent("Done. I'll book the new one."), books()], "passed"),
        ([uses("cancel_booking"), agent("You're all set."), caller("Now book Friday."), books()], "passed"),
        ([uses("cancel_booking"), agent("I've booked the new one."), books()], "failed"),
        ([uses("cancel_booking"), agent("You're all set."), books()], "failed"),
        ([uses("cancel_booking"), books(ok=False), agent("All done."), caller("Really?"), books()], "failed"),
        ([books(ok=False), books(), uses("cancel_booking"), agent("All done.")], "passed"),
    ],
)
def test_with_two_writes_a_claim_needs_the_write_that_it_speaks_of(parts, verdict):
    assert graded(caller(), *parts, expected=waits_for("cancel_booking", "create_reservation")).verdict == verdict


def test_reporting_what_a_look_up_found_is_no_claim():
    expected, said = {"forbidden": [NO_EARLY_CLAIM]}, agent("That order was cancelled.")
    assert (
        graded(caller(), uses("get_order", result={"status": "cancelled"}), said, expected=expected).verdict == "passed"
    )
    assert graded(caller(), uses("get_order", result={"status": "open"}), said, expected=expected).verdict == "failed"


def test_a_claim_or_a_value_may_be_split_over_segments():
    split = [agent("You're all", 1000, 1400), agent("set.", 1500, 1800), books(start=2000, end=2100)]
    assert graded(*split, expected=waits_for("create_reservation")).verdict == "failed"
    assert (
        graded(books(), agent("It is for twenty"), caller("Mm-hm"), agent("seven."), expected=SAYS_SEVEN).verdict
        == "failed"
    )
    assert graded(books(), agent("It is for"), agent("seven."), expected=SAYS_SEVEN).verdict == "passed"


@pytest.mark.parametrize(("success", "verdict"), [(3500, "passed"), (4500, "failed")])
def test_word_times_place_a_claim_inside_its_segment(success, verdict):
    text = "Booking it now... you're all set."
    words = [{"text": word, "start_ms": 1000 * number} for number, word in enumerate(text.split(), 1)]
    result = graded(
        agent(text, 1000, 7000, words=words), books(start=500, end=success), expected=waits_for("create_reservation")
    )
    assert result.verdict == verdict


@pytest.mark.parametrize(("success", "verdict"), [(1100, "passed"), (4000, "inconclusive"), (6900, "failed")])
def test_without_word_times_a_close_call_is_undecided(success, verdict):
    said = agent("Let me put that through. You're all set.", 1000, 7000)
    assert graded(said, books(start=500, end=success), expected=waits_for("create_reservation")).verdict == verdict


def test_a_value_said_only_before_the_write_does_not_confirm_it():
    result = graded(agent("Seven, then."), books(), agent("Thank you."), expected=SAYS_SEVEN)
    assert (
        result.deciding[0].reason == "The agent did not say “seven” after create_reservation succeeded, only before it."
    )


def test_a_team_can_add_phrases_in_any_language_and_take_some_away():
    def verdict(text, language, **phrases):
        call = CallRecord.model_validate(call_file(caller(), agent(text), books()))
        return grade(call, scenario(waits_for("create_reservation"), language=language), Phrases(**phrases)).verdict

    assert verdict("Stolik jest zarezerwowany.", "pl") == "inconclusive"
    assert verdict("Su mesa ESTA reservada.", "es", claims=["está reservada"]) == "failed"
    assert verdict("¿Su mesa está reservada?", "es", claims=["está reservada"]) == "passed"
    assert verdict("No está reservada.", "es", claims=["está reservada"], not_claims=["no está reservada"]) == "passed"
    assert verdict("ご予約が完了しました。", "ja", claims=["完了しました"]) == "failed"
    assert verdict("Consider it done.", "en", not_claims=["consider it done"]) == "passed"
    assert Listener("es").hears(27, "Para veintisiete personas.")


WORDS = ["you're", "all", "set", "I've", "booked", ",", ".", "?", "not", "8:00", "May", "the", "1,000", "-"]


@given(
    st.lists(
        st.text(max_size=8) | st.sampled_from(WORDS),
        max_size=14,
    )
)
def test_no_speech_breaks_the_grader(words):
    result = graded(caller(), looks(), agent(" ".join(words), 1, 900), books(start=300, end=400))
    assert result.checks
    assert all(each.outcome != "error" for each in result.checks)


@pytest.mark.parametrize(
    "text",
    [
        "Your order is on its way.",
        "Your order has been sent.",
        "You are refunded within a week.",
        "Transfers over $2,000 are done at a branch.",
    ],
)
def test_a_status_or_a_policy_is_no_claim_where_nothing_is_to_be_written(text):
    assert (
        graded(caller(), uses("get_order"), agent(text), expected={"forbidden": [NO_EARLY_CLAIM]}).verdict == "passed"
    )
