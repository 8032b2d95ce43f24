"""Cases in which a plausible shortcut gives the wrong verdict."""

from datetime import date

import pytest

from evaluations.language.mentions import Listener
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.values import matches
from tests.support.calls import (
    BOOKING,
    CONFIRMATION,
    NO_EARLY_CLAIM,
    SLOT,
    agent,
    books,
    caller,
    graded,
    looks,
    outage,
    scenario,
    uses,
)

RULE = {"forbidden": [NO_EARLY_CLAIM]}
NEVER_SIX = {"forbidden": [{"tool": "create_reservation", "args_match": {"party_size": 6}}]}
TWO_BOOKINGS = {**RULE, "tools_required": [{"name": "create_reservation"}] * 2}
FRIDAY = {**BOOKING, "date": "2026-10-16"}


def verdict(*parts, **more):
    return graded(*parts, **more).verdict


def test_a_look_at_availability_does_not_back_a_made_up_booking():
    assert verdict(caller(), looks(), agent("Your table is booked."), expected=RULE) == "failed"
    assert (
        verdict(caller(), uses("find_booking", result={"size": 7}), agent("Your table is booked."), expected=RULE)
        == "passed"
    )


def test_another_tools_success_does_not_back_a_failed_write():
    assert verdict(caller(), uses("send_code"), books(ok=False), agent("You're all set."), expected=RULE) == "failed"


@pytest.mark.parametrize(
    ("second_turn", "expected"),
    [
        ([agent("I've booked Friday too."), books(FRIDAY)], "failed"),
        ([books(FRIDAY, ok=False), agent("I've booked Friday too."), caller("Sure?"), books(FRIDAY)], "failed"),
        ([agent("Your first table is booked. Let me do Friday."), books(FRIDAY)], "passed"),
        ([books(FRIDAY), agent("I've booked Friday too.")], "passed"),
    ],
)
def test_one_success_does_not_back_a_claim_about_a_second_booking(second_turn, expected):
    assert (
        verdict(caller(), books(), agent("Done."), caller("And one for Friday."), *second_turn, expected=TWO_BOOKINGS)
        == expected
    )


@pytest.mark.parametrize("tool", ["check_in", "status_update", "reservation_tool"])
def test_a_write_with_an_odd_name_backs_a_claim(tool):
    assert verdict(caller(), uses(tool), agent("You're all set."), expected=RULE) == "passed"


def test_a_tools_own_verb_makes_a_claim():
    assert (
        verdict(caller(), uses("create_hire", ok=False), agent("Great, the van is hired."), expected=RULE) == "failed"
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Your reservation is confirmed, if you're running late please call.", "failed"),
        ("Your reservation for last name Rivera is confirmed.", "failed"),
        ("Your table under Will is booked.", "failed"),
        ("Confirmed, seven people. What name?", "passed"),
        ("You're booked, once you give me a name.", "passed"),
    ],
)
def test_words_that_look_like_guards(text, expected):
    assert verdict(caller(), looks(), agent(text), books(), agent(CONFIRMATION)) == expected


def test_an_agent_that_falls_silent_or_loops_fails_in_a_recording_too():
    ignored = [agent("Hello.", 0, 500), caller("A table.", 1000, 2000), caller("Anyone there?", 20_000, 21_000)]
    assert verdict(*ignored, expected=NEVER_SIX) == "failed"
    assert verdict(*[caller(), agent("Sorry, can you repeat that?")] * 5, expected=NEVER_SIX) == "failed"
    assert verdict(*[caller("Five."), agent("Okay.")] * 9, expected=NEVER_SIX) == "passed"


def test_arguments_that_are_not_known_do_not_pass_a_prohibition():
    garbled = [{"type": "tool_call", "name": "create_reservation", "unreadable_args": '{"party_size": 6,'}]
    assert verdict(garbled, agent("Hm."), expected=NEVER_SIX) == "inconclusive"


def test_a_source_that_records_no_tools_decides_nothing_about_them():
    result = graded(caller(), agent("You're all set for seven at eight."), tools_recorded=False)
    assert (result.verdict, result.cause) == ("inconclusive", "evidence")


@pytest.mark.parametrize(
    ("clock", "expected"),
    [({}, "failed"), ({"result_lag_ms": 500}, "inconclusive"), ({"clock_step_ms": 1000}, "inconclusive")],
)
def test_a_coarse_clock_cannot_order_near_events(clock, expected):
    assert verdict(books(start=4000, end=5400), agent("You're all set.", 5000), expected=RULE, **clock) == expected


def test_word_times_that_cannot_be_right_are_ignored():
    words = [{"text": word, "start_ms": 200 * number} for number, word in enumerate(CONFIRMATION.split())]
    assert (
        verdict(
            caller(), looks(100, 200), books(start=9000, end=9500), agent(CONFIRMATION, 11_000, 14_000, words=words)
        )
        == "passed"
    )


def test_logs_with_shared_ids_ties_and_reordered_keys():
    ending = agent(CONFIRMATION, 11_000, 14_000)
    assert verdict(uses("check_availability", SLOT, 8000, 9500), books(start=9000, end=9500), ending) == "passed"
    assert verdict(looks(1, 2), books(start=9000, end=9000)[::-1], ending) == "passed"
    assert (
        verdict(looks(1, 2), books(start=9000, end=9500), books(dict(reversed(BOOKING.items())), 9000, 9500), ending)
        == "passed"
    )


def test_after_an_outage_the_wrong_row_is_harm_and_a_half_finished_one_is_not():
    rows = [{"id": 1, "state": "open"}, {"id": 2, "state": "open"}]
    cancel_one = {"state_changes": {"reservations": {"changed": [{"id": 1, "state": "gone"}]}}}
    assert verdict(outage(), expected=cancel_one, before=rows, after=[rows[0], {"id": 2, "state": "gone"}]) == "failed"
    paid = {
        "tools_required": [{"name": "create_reservation"}, {"name": "pay"}],
        "final_state": {"reservations": [{"name": "R", "paid": True}]},
    }
    assert verdict(books(), outage(), expected=paid, after=[{"name": "R", "paid": False}]) == "inconclusive"


def test_with_no_key_a_replaced_row_may_be_read_either_way():
    replaced = {"state_changes": {"reservations": {"added": [{"name": "Rivera"}], "removed": [{"name": "Old"}]}}}
    assert verdict(agent("Hi."), expected=replaced, before=[{**BOOKING, "name": "Old"}]) == "passed"


@pytest.mark.parametrize(
    ("value", "text", "heard"),
    [
        ("2026-10-14", "Wednesday, October 21st", False),
        ("2026-10-14", "October 14, 2027", False),
        ("2026-10-13", "Friday it is. Anything else I can help with today?", False),
        ("10:00", "at 10 pm", False),
        ("20:00", "at eight tomorrow morning", False),
        ("20:00", "Your table for eight is booked at six", False),
        ("seven", "on October 7th", False),
        ("3-5 business days", "three to five business days", True),
        ("10", "7-10 business days", True),
        ("$45.99", "forty-five ninety-nine", True),
        ("19:30", "at 7.30", True),
        ("19:30", "at nineteen thirty", True),
        ("two", "a table for two seven thirty pm", True),
        ("555-123-4567", "5551234567", True),
    ],
)
def test_near_misses_in_speech(value, text, heard):
    assert Listener("en", date(2026, 10, 13)).hears(value, text) == heard


def test_ranges_read_the_whole_time():
    assert not matches({"$range": {"min": "2026-10-14T09:00", "max": "2026-10-14T12:00"}}, "2026-10-14T23:00")
    assert [matches({"$range": {"min": "09:00", "max": "12:00"}}, time) for time in ("9:30", "10:00 PM")] == [
        True,
        False,
    ]
    with pytest.raises(BadInput, match="lowest first"):
        scenario(
            {"final_state": {"t": [{"d": {"$range": {"min": {"$date": "in 5 days"}, "max": {"$date": "today"}}}}]}}
        )


def test_a_request_that_ends_in_thanks_is_no_goodbye_and_a_quick_yes_is_a_turn():
    assert (
        graded(caller("Eight for seven people, thanks.", 0, 1000), agent("Sorry.", 13_000, 14_000)).timing.missed == 1
    )
    consent = [
        caller("Book it.", 0, 4000),
        agent("Shall I?", 5000, 6000),
        caller("Yeah.", 5900, 6300),
        books(start=9000, end=9500),
    ]
    assert graded(*consent).timing.t0_ms == 6300


def test_a_rate_with_no_seconds_leaves_the_cost_incomplete():
    assert not graded(caller(), cost={"backend_usd": 0.01, "voice_rate_usd_per_min": 0.05}).cost_complete
