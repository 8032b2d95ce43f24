from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenarios_app.spec.merging import merge

KEYS = st.sampled_from(["a", "b", "name", "tags", "$one_of"])
VALUES = st.recursive(
    st.sampled_from(["x", "y", 2, None]),
    lambda parts: st.lists(parts, max_size=3) | st.dictionaries(KEYS, parts, max_size=3),
    max_leaves=6,
)


def named(*names, **more):
    return [{"name": name, **more} for name in names]


@given(VALUES, VALUES, VALUES)
def test_a_lone_edit_is_kept_and_who_saved_first_does_not_decide_what_clashes(base, one, other):
    before = deepcopy((base, one, other))
    assert merge(base, one, base) == merge(base, base, one) == merge(base, one, one) == (one, [])
    assert {clash.path for clash in merge(base, one, other)[1]} == {clash.path for clash in merge(base, other, one)[1]}
    assert (base, one, other) == before


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "merged"),
    [
        ({"a": 1, "b": 1}, {"a": 2, "b": 1}, {"a": 1}, {"a": 2}),
        ({}, {"setup": {"rows": 1}}, {"setup": {"tools": 2}}, {"setup": {"rows": 1, "tools": 2}}),
        ({"tags": ["a", "b"]}, {"tags": ["b", "c"]}, {"tags": ["a", "b", "d"]}, {"tags": ["b", "c", "d"]}),
        ({"tags": ["a"]}, {}, {"tags": ["a", "b"]}, {"tags": ["b"]}),
        (named("a"), named("a", "b"), named("a", "c"), named("a", "c", "b")),
        (named("a", "b"), named("b", "a"), named("a", "b", x=1), named("b", "a", x=1)),
        (list("abc"), list("AbC"), list("aBc"), list("ABC")),
        (list("abc"), list("xabc"), list("abC"), list("xabC")),
        (list("abc"), list("bc"), list("abcd"), list("bcd")),
        (
            {"turns": ["Hi"]},
            {"turns": ["Hello"]},
            {"turns": [{"say": "Hi", "expect": ["It greets."]}]},
            {"turns": [{"say": "Hello", "expect": ["It greets."]}]},
        ),
        (
            {"criteria": ["It is kind."]},
            {"criteria": [{"text": "It is kind.", "mandatory": False}]},
            {"criteria": ["It is polite."]},
            {"criteria": [{"text": "It is polite.", "mandatory": False}]},
        ),
    ],
)
def test_edits_to_different_parts_are_both_kept(base, mine, theirs, merged):
    assert merge(base, mine, theirs) == (merged, [])


@pytest.mark.parametrize(
    ("base", "mine", "theirs"),
    [
        ({"a": 1}, {"a": 2}, {"a": 3}),
        (named("a", x=1), named("a", x=2), []),
        ({"$one_of": [1]}, {"$contains": "a"}, {"$matches": "b"}),
        (["a"], ["a", "b"], ["a", "c"]),
        ([{"n": 1}, {"n": 2}], [{"n": 2}, {"n": 1}], [{"n": 1, "x": 1}, {"n": 2}]),
        ({"turns": ["a", "b"]}, {"turns": ["a", "b"], "interrupting_turns": [2]}, {"turns": ["x", "a", "b"]}),
        ({"turns": ["a", "b"]}, {"turns": ["a", "b"], "interrupting_turns": [2]}, {"turns": [{"keys": "1"}, "a", "b"]}),
    ],
)
def test_edits_that_cannot_both_hold_clash(base, mine, theirs):
    merged, clashes = merge(base, mine, theirs)
    assert (merged, bool(clashes)) == (mine, True)
