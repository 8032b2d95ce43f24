import random
from itertools import permutations

from scenarios_app.spec import values
from scenarios_app.spec.pattern_sets import texts_matching
from scenarios_app.spec.values import candidates, matches

WANTED = [1, "2", {"$any": True}, {"$one_of": [1, 2]}, {"$range": {"min": 2}}, {}, {"a": 1}, {"a": {"$any": True}}]
WANTED += [[], [1, 2], {"$unordered": [1, 2]}, {"a": {"b": 1}}, None]
ACTUAL = [1, 2, "3", None, {"a": 1}, {"a": 2, "b": 1}, {"a": {"b": 1}}, [], [1, 2], [2, 1], "a", {}]


def test_it_matches_exactly_when_some_order_does():
    dice, matched = random.Random(1), 0
    for _ in range(1500):
        actual = dice.choices(ACTUAL, k=dice.randrange(5))
        near = [[wanted for wanted in WANTED if matches(wanted, each) or dice.random() < 0.1] for each in actual]
        wanted = [dice.choice(options) for options in near] + [1] * (dice.random() < 0.05)
        dice.shuffle(wanted)
        some_order = any(matches(wanted, list(order)) for order in permutations(actual))
        assert matches({"$unordered": wanted}, actual) == some_order, (wanted, actual)
        matched += some_order
    assert 300 < matched < 1300


def test_a_long_list_is_not_compared_pair_by_pair(monkeypatch):
    compared = []
    monkeypatch.setattr(values, "matches", lambda *pair: compared.append(pair) or matches(*pair))
    wanted = [{"item": {"id": n}, "size": {"$any": True}} for n in range(1000)] + [{"$any": True}] * 1000
    assert matches({"$unordered": wanted}, [{"item": {"id": n}, "size": 1} for n in range(2000)][::-1])
    assert len(compared) < 10_000


def test_a_long_list_of_different_matchers_is_not_compared_pair_by_pair(monkeypatch):
    compared = []
    monkeypatch.setattr(values, "matches", lambda *pair: compared.append(pair) or matches(*pair))
    wanted = [{"$one_of": [n, f"no. {n}"]} for n in range(500)]
    wanted += [{"size": {"$range": {"min": n, "max": n + 1}}} for n in range(500)]
    wanted += [{"$pattern": f"item {n}[a-z]"} for n in range(500)]
    actual = [*({"size": n} for n in range(500)), *range(500), *(f"Item {n}b" for n in range(500))]
    assert matches({"$unordered": wanted}, actual)
    assert len(compared) < 5000


def test_the_index_finds_what_comparing_every_pair_does():
    days = ["2026-03-01", "2026-03-01T09:00", "2026-03-01 21:00", "2026-03-02T08:00Z", "2026-04-01"]
    plain = [-1, 0, 1, "1", 1.5, " 2 ", "007", 10, True, None, "a", "A ", "9:00", "9:00 pm", "21:00", "12:30", *days]
    wanted = [{"$range": {end: each}} for end in ("min", "max") for each in plain]
    for first, second in random.Random(1).sample(list(permutations(plain, 2)), 150):
        wanted += [{"$range": {"min": first, "max": second}}, {"$one_of": [first, second]}]
    wanted += [{"$one_of": [1, {"$any": True}]}, {"$one_of": [[1], "a"]}]
    patterns = ["a", "^A$", r"\d+", "1|2", "true", "none", ".*", r"(?-i)A", r".*\bpm", r"\[1\]", "2026-03.*", "-?1"]
    wanted += [{"$pattern": each} for each in patterns] + [{"a": {"$pattern": each}} for each in patterns]
    wanted += [{"a": each, "b": {"$range": {"min": 0}}} for each in wanted[::3]]
    actual = [*plain, [1], {}, *({"a": each, "b": number - 3} for number, each in enumerate(plain))]
    by_pairs = [[number for number, value in enumerate(actual) if matches(each, value)] for each in wanted]
    assert candidates(wanted, actual) == by_pairs


def test_patterns_that_are_too_large_to_try_together_are_tried_one_by_one():
    patterns = [rf"{n}:\pL{{1,50}}" for n in range(12)]
    assert texts_matching(patterns, {0: "0:a"}) == {}
    assert matches({"$unordered": [{"$pattern": each} for each in patterns]}, [f"{n}:a" for n in range(12)][::-1])
