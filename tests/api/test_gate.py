"""Finding no regression lets a build through only when one could have been found."""

from types import SimpleNamespace

import pytest

from evaluations.core.comparison import Side, compare
from evaluations.core.gate import gate
from evaluations.core.summary import ScenarioCounts, counts


def side(*tallies):
    """Each is passed, failed, inconclusive and the version."""
    rows = [
        ScenarioCounts(
            id=f"s{at}", version=version, **dict(counts(p + f + i, {"passed": p, "failed": f, "inconclusive": i}))
        )
        for at, (p, f, i, version) in enumerate(tallies)
    ]
    return Side("A run", rows)


GOOD = (10, 0, 0, "a")


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ([GOOD, (5, 5, 0, "a")], [GOOD, (5, 5, 0, "a")], 0),
        ([(1, 0, 9, "a"), (0, 0, 10, "a")], [(5, 5, 0, "a"), GOOD], 3),
        ([GOOD, GOOD], [GOOD, (0, 10, 0, "edited")], 1),
        ([GOOD], [GOOD, (9, 1, 0, "new")], 1),
        ([GOOD], [GOOD, (10, 0, 0, "new")], 0),
        ([(3, 0, 0, "a")] * 9, [(0, 3, 0, "a"), *[(3, 0, 0, "a")] * 8], 3),
    ],
)
def test_a_baseline_excuses_only_what_it_has_seen(before, after, status):
    summary = SimpleNamespace(
        too_inconclusive=False, task=None, saved=0, scenarios=side(*after).scenarios, pass_rate=SimpleNamespace(value=1)
    )
    assert gate(summary, None, compare(side(*before), side(*after))).status == status
