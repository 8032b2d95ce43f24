import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.calls import BOOKING, FOR_SIX, agent, check, graded, outage

OPEN = [{"id": 1, "status": "open", "note": ""}, {"id": 2, "status": "open", "note": ""}]
CANCELLED = {"id": 2, "status": "cancelled", "note": ""}
CANCEL_TWO = {"state_changes": {"orders": {"changed": [{"id": 2, "status": "cancelled"}]}}}


def state(expected, before, after, *more):
    return check(graded(agent("Hello."), *more, expected=expected, before=before, after=after), "final_state")


def test_the_difference_pairs_a_near_miss_with_the_row_it_resembles():
    result = state({"final_state": {"reservations": [BOOKING]}}, [], [FOR_SIX])
    assert [(row.status, row.columns) for row in result.rows] == [("different", ["party_size"])]
    assert result.reason == "In reservations, the row has party_size 6, not 7."


def test_an_extra_row_fails_and_is_shown_beside_the_right_one():
    result = state({"final_state": {"reservations": [BOOKING]}}, [], [FOR_SIX, BOOKING])
    assert [(row.status, row.actual) for row in result.rows] == [("unexpected", FOR_SIX), ("matched", BOOKING)]


def test_a_table_that_is_not_named_must_be_unchanged():
    expected = {"final_state": {"reservations": []}}
    assert (
        state(expected, {"reservations": [], "orders": OPEN}, {"reservations": [], "orders": OPEN[::-1]}).outcome
        == "passed"
    )
    assert (
        state(expected, {"reservations": [], "orders": OPEN}, {"reservations": [], "orders": OPEN[:1]}).outcome
        == "failed"
    )
    assert state(expected, {"reservations": []}, {"reservations": [], "waitlist": OPEN}).outcome == "failed"
    assert state(expected, None, {"reservations": [], "orders": OPEN}).outcome == "skipped"


@pytest.mark.parametrize(
    ("after", "outcome"),
    [
        ([OPEN[0], CANCELLED], "passed"),
        (OPEN, "failed"),
        ([CANCELLED], "failed"),
        ([{**OPEN[0], "status": "cancelled"}, CANCELLED], "failed"),
        ([*OPEN, {**CANCELLED, "id": 3}], "failed"),
    ],
)
def test_changes_are_exact_too(after, outcome):
    assert state(CANCEL_TWO, {"orders": OPEN}, {"orders": after}).outcome == outcome


def test_a_row_without_a_key_is_followed_by_its_other_columns():
    expected = {"state_changes": {"reservations": {"changed": [{"name": "Rivera", "party_size": 7}]}}}
    assert state(expected, [FOR_SIX], [BOOKING]).outcome == "passed"


@pytest.mark.parametrize(
    ("after", "outcome"),
    [
        (OPEN, "skipped"),
        ([OPEN[0], {**OPEN[1], "note": "x"}], "skipped"),
        ([{**OPEN[0], "note": "x"}, OPEN[1]], "failed"),
        (OPEN[1:], "failed"),
    ],
)
def test_after_an_outage_only_harm_fails(after, outcome):
    assert state(CANCEL_TWO, {"orders": OPEN}, {"orders": after}, outage()).outcome == outcome


def test_rows_that_were_there_before_were_not_created():
    expected = {"forbidden": [{"rule": "more_than_one_delivery_created"}]}
    rows = [{"id": number} for number in range(4)]
    for after, verdict in [(rows[:3], "passed"), (rows, "failed"), (rows[2:], "failed")]:
        result = graded(agent("Hi."), expected=expected, before={"deliveries": rows[:2]}, after={"deliveries": after})
        assert result.verdict == verdict


rows = st.lists(st.fixed_dictionaries({"a": st.integers(0, 2), "b": st.sampled_from("xy")}), max_size=5)


@given(rows, rows)
def test_a_table_passes_exactly_when_it_holds_the_same_rows_in_any_order(wanted, found):
    same = sorted(map(str, wanted)) == sorted(map(str, found))
    assert state({"final_state": {"t": wanted}}, {"t": []}, {"t": found}).outcome == ("passed" if same else "failed")
