import random
from itertools import permutations

from scenarios_app.spec import values
from scenarios_app.spec.values import matches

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
