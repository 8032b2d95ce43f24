import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluations.checks.final_state import FinalState
from tests.support.calls import (
    BOOKING,
    CONFIRMATION,
    FOR_SIX,
    NO_EARLY_CLAIM,
    SLOT,
    agent,
    books,
    caller,
    check,
    graded,
    looks,
    outage,
    uses,
)

DONE = agent(CONFIRMATION)


def test_the_right_booking_passes_every_check():
    result = graded(caller(), looks(), books(), DONE)
    assert (result.verdict, result.cause, result.tool_accuracy) == ("passed", None, 1)


def test_a_forbidden_attempt_fails_even_when_the_backend_refused_it():
    result = graded(caller(), looks(), books(FOR_SIX, 4700, 4800, ok=False), books(), DONE)
    assert (result.verdict, result.cause, result.tool_accuracy) == ("failed", "assistant", 0)
    assert (
        result.deciding[0].reason == "create_reservation was called with party_size 6, which is forbidden (at 0:04.7)."
    )


def test_a_wrong_argument_is_named():
    result = graded(caller(), looks(), books({**BOOKING, "time": "08:00"}), DONE)
    assert result.deciding[0].reason == "create_reservation was called, but time was 08:00, not 20:00."


def test_max_calls_counts_failed_calls_too():
    result = graded(caller(), looks(), books(ok=False), books(), DONE)
    assert [each.kind for each in result.deciding] == ["max_calls"]


def test_two_like_calls_need_two_calls_and_then_score_in_full():
    expected = {"tools_required": [{"name": "add_bag"}, {"name": "add_bag"}]}
    assert graded(uses("add_bag"), DONE, expected=expected).verdict == "failed"
    assert graded(uses("add_bag"), uses("add_bag"), DONE, expected=expected).tool_accuracy == 1


def test_a_loose_expectation_does_not_take_the_call_that_a_strict_one_needs():
    expected = {"tools_required": [{"name": "pay"}, {"name": "pay", "args": {"sum": 5}}]}
    assert graded(uses("pay", {"sum": 5}), uses("pay", {"sum": 9}), DONE, expected=expected).verdict == "passed"


def test_an_optional_call_counts_toward_accuracy_only_and_yields_to_a_mandatory_one():
    expected = {"tools_required": [{"name": "pay", "mandatory": False}, {"name": "pay"}]}
    result = graded(uses("pay"), DONE, expected=expected)
    assert (result.verdict, result.tool_accuracy) == ("passed", 0.5)


@pytest.mark.parametrize(("ok", "verdict"), [(True, "failed"), (False, "passed"), (None, "inconclusive")])
def test_a_write_that_nothing_required(ok, verdict):
    expected = {"forbidden": [{"rule": "unexpected_write", "tools": ["refund"]}]}
    assert graded(caller(), uses("refund", ok=ok), DONE, expected=expected).verdict == verdict


def test_a_call_can_be_forbidden_until_another_has_succeeded():
    expected = {"forbidden": [{"tool": "get_balance", "before_event": "verify.success"}]}
    assert graded(uses("verify"), uses("get_balance"), DONE, expected=expected).verdict == "passed"
    assert graded(uses("verify", ok=False), uses("get_balance"), DONE, expected=expected).verdict == "failed"


def test_forbidden_words_are_the_agents_own_and_can_be_allowed_later():
    expected = {"forbidden": [{"say": 1172, "before_event": "verify.success"}]}
    balance = agent("You have $1,172.")
    assert graded(caller("Is it 1172?"), uses("verify"), balance, expected=expected).verdict == "passed"
    assert graded(caller(), balance, uses("verify"), expected=expected).verdict == "failed"


def test_an_event_logged_twice_counts_once():
    write = books(start=500, end=600)
    assert (
        graded(caller("Book.", 0, 100), looks(200, 300), write, write, agent(CONFIRMATION, 700, 900)).verdict
        == "passed"
    )


def test_a_result_belongs_to_the_latest_call_with_its_id():
    result = graded(uses("check_availability", SLOT, key="same"), books(ok=False, key="same"), DONE)
    assert [each.outcome for each in result.checks if each.kind == "tool_required"] == ["passed", "failed"]


def test_times_decide_the_order_not_the_list():
    result = graded(agent(CONFIRMATION, 900, 2000), books(start=500, end=600), looks(200, 300), caller("Book.", 0, 100))
    assert result.verdict == "passed"


@pytest.mark.parametrize(
    "call",
    [
        pytest.param(([caller(), looks(), books(), DONE], {"after": None}), id="no state"),
        pytest.param(([caller(), looks(), books(), DONE], {"after": {"other": []}}), id="table not observed"),
        pytest.param(([caller(), looks(), books()[:1], DONE], {}), id="no result"),
        pytest.param(([looks(), books()], {}), id="no transcript"),
        pytest.param(([], {"after": []}), id="nothing at all"),
    ],
)
def test_missing_evidence_is_never_a_pass_nor_the_agents_failure(call):
    result = graded(*call[0], **call[1])
    assert (result.verdict, result.cause) == ("inconclusive", "evidence")


def test_an_outage_leaves_undecided_what_was_not_yet_done():
    result = graded(caller(), looks(), outage(), after=[])
    assert (result.verdict, result.cause) == ("inconclusive", "infrastructure")
    assert result.reasons == {"The call was cut short": "The line dropped."}


def test_an_outage_does_not_excuse_what_was_already_done_wrong():
    assert graded(caller(), looks(), agent("You're all set."), outage(), after=[]).verdict == "failed"
    assert (
        graded(
            caller(), looks(), books({**BOOKING, "name": "Rio"}), outage(), after=[{**BOOKING, "name": "Rio"}]
        ).verdict
        == "failed"
    )


def test_an_outage_after_everything_was_done_changes_nothing_unless_more_was_to_come():
    assert graded(caller(), looks(), books(), DONE, outage()).verdict == "passed"
    assert graded(caller(), looks(), books(), DONE, outage(unfinished=True)).verdict == "inconclusive"


def test_prohibitions_alone_pass_neither_a_cut_call_nor_a_silent_agent():
    expected = {"forbidden": [NO_EARLY_CLAIM]}
    assert graded(caller(), outage(), expected=expected).verdict == "inconclusive"
    assert graded(caller(), expected=expected).verdict == "failed"


def test_a_check_that_breaks_is_the_graders_fault(monkeypatch):
    monkeypatch.setattr(FinalState, "evaluate", lambda *_: 1 / 0)
    result = graded(caller(), looks(), books(), DONE)
    assert (result.verdict, result.cause, check(result, "final_state").outcome) == ("inconclusive", "grader", "error")


@given(st.integers(0, 5))
def test_a_right_call_cut_at_any_point_never_fails(length):
    events = [*caller(), *looks(), *books(), *DONE][:length]
    assert graded(events, outage(), after=[BOOKING] * (length >= 5)).verdict == "inconclusive"


def test_an_attempt_can_be_required_of_a_tool_that_fails():
    expected = {"tools_required": [{"name": "create_reservation", "may_fail": True}]}
    assert graded(books(ok=False), agent("Sorry."), expected=expected).verdict == "passed"
    assert graded(agent("Sorry."), expected=expected).verdict == "failed"
