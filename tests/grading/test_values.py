from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from scenarios_app.spec.pairing import pair
from scenarios_app.spec.values import matches, with_dates

TUESDAY = date(2026, 10, 13)


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        (7, 7.0),
        (7, " 7 "),
        ("7.50", 7.5),
        ("M\u00fcller", "Mu\u0308ller"),
        ("Straße", " STRASSE"),
        ({"a": {"b": 1}}, {"a": {"b": "1", "c": 2}, "d": 3}),
        ([{"a": 1}, 2], [{"a": 1, "b": 0}, "2"]),
        ({"$one_of": ["patio", {"$range": {"min": 5}}]}, 9),
        ({"$pattern": r"r\d{4}"}, "R1001"),
        ({"$range": {"min": "19:00", "max": "20:30"}}, "20:30"),
        ({"$range": {"max": "2026-12-01"}}, "2026-10-14T20:00"),
        ({"$any": True}, 0),
    ],
)
def test_values_that_match(expected, actual):
    assert matches(expected, actual)


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        (True, 1),
        (0, False),
        (5, -5),
        (7, "007"),
        (None, ""),
        (12345678901234567890, "12345678901234567891"),
        ([1, 2], [2, 1]),
        ([1], [1, 1]),
        ([True], [1]),
        ({"a": None}, {}),
        ({}, "text"),
        ({"$pattern": r"\d{4}"}, "R1001"),
        ({"$range": {"min": 1}}, True),
        ({"$range": {"min": 1}}, "many"),
        ({"$range": {"min": "19:00"}}, "2026-10-14"),
        ({"$any": True}, None),
    ],
)
def test_values_that_do_not_match(expected, actual):
    assert not matches(expected, actual)


@pytest.mark.parametrize(
    ("phrase", "day"),
    [
        ("Tomorrow", "10-14"),
        ("next tuesday", "10-20"),
        ("friday", "10-16"),
        ("in 3 weeks", "11-03"),
        ("2 days ago", "10-11"),
    ],
)
def test_dates_count_from_the_scenarios_today(phrase, day):
    assert with_dates({"on": [{"$date": phrase}]}, TUESDAY) == {"on": [f"2026-{day}"]}


def test_a_pattern_cannot_take_exponential_time():
    assert not matches({"$pattern": "(a+)+b"}, "a" * 50_000)


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("abc"), inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(st.text("abc"), json_values, max_size=3), json_values)
def test_extra_keys_never_spoil_a_match(value, extra):
    assert matches(value, {**value, "extra": extra})


@given(st.lists(st.lists(st.booleans(), min_size=6, max_size=6), min_size=1, max_size=7))
def test_pairing_is_as_large_as_scipys(grid):
    paired = pair([[column for column, fits in enumerate(row) if fits] for row in grid])
    assert len(paired) == len(set(paired.values())) == (maximum_bipartite_matching(csr_array(grid)) >= 0).sum()
    assert all(grid[row][column] for row, column in paired.items())
