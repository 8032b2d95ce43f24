"""When a run may stop early: the points at which it is looked at, and whether its gate is settled there.

A run is looked at only after whole rounds, with no trial in flight. So every scenario has had its share, and it makes
no difference whether passes or failures end sooner.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from evaluations.core.differences import difference, difference_of_one
from evaluations.core.sequential import chance_of_fall, is_above, is_below
from evaluations.core.statistics import Tally
from evaluations.core.summary import too_inconclusive

RISK = 0.05  # of a wrong early stop, over all of a run's looks
SMALLEST_BATCH = 5
GROWTH = 1.12  # from one look to the next
Settled = Literal["above", "below", "regressed"]


class Rounds:
    """Each round has the same share of every scenario's repeats. A repeat has a trial for each of its `settings`."""

    def __init__(self, planned: Sequence[int], settings: int = 1) -> None:
        self._settings = settings
        self._scenarios_by_repeats = Counter(trials // settings for trials in planned)
        self._count = min(self._scenarios_by_repeats)

    def round_of(self, number: int, planned: int) -> int:
        """For trial `number` of a scenario that has `planned`. Both count from 1."""
        repeat, repeats = (number - 1) // self._settings, planned // self._settings
        return repeat * self._count // repeats + 1

    def looks(self) -> list[int]:
        """How many trials have been played at each look. The end of the run is not one."""
        looks, last = [], 0
        for played in map(self._trials_in, range(1, self._count)):
            if played >= max(last + SMALLEST_BATCH, last * GROWTH):
                looks.append(played)
                last = played
        return looks

    def _trials_in(self, rounds: int) -> int:
        repeats = sum(n * math.ceil(each * rounds / self._count) for each, n in self._scenarios_by_repeats.items())
        return repeats * self._settings


class Progress(NamedTuple):
    """One scenario at a look. `before` is its tally in the baseline, which is empty if it has none."""

    planned: int
    passed: int
    failed: int
    undecided: int = 0
    before: Tally = Tally(0, 0)

    @property
    def played(self) -> int:
        return self.passed + self.failed + self.undecided


class Rule(NamedTuple):
    """`looks` is how many the whole run has."""

    minimum_rate: float | None
    has_baseline: bool
    looks: int

    def settled(self, scenarios: Sequence[Progress]) -> Settled | None:
        """An undecided trial counts as whatever speaks against stopping.

        With a baseline, a run never stops as passed: the trials still to come could show one scenario's fall.
        """
        if too_inconclusive(sum(each.undecided for each in scenarios), sum(each.played for each in scenarios)):
            return None
        risk = RISK / 2 if self.has_baseline and self.minimum_rate is not None else RISK
        if self.has_baseline and _has_regressed(scenarios, risk / self.looks):
            return "regressed"
        if self.minimum_rate is None:
            return None
        side = _side_of_minimum(scenarios, self.minimum_rate, risk)
        return None if side == "above" and self.has_baseline else side


def _side_of_minimum(scenarios: Sequence[Progress], minimum: float, risk: float) -> Settled | None:
    # Where repeats differ, rounding puts some scenarios ahead. Their trials weigh less, so the mix is the planned one.
    share = min(each.played / each.planned for each in scenarios)
    weighted = [(share * each.planned / each.played, each) for each in scenarios]
    n = sum(weight * each.played for weight, each in weighted)
    at_worst = sum(weight * each.passed for weight, each in weighted)
    at_best = n - sum(weight * each.failed for weight, each in weighted)

    passed, failed = sum(each.passed for each in scenarios), sum(each.failed for each in scenarios)
    if passed / (passed + failed) >= minimum:
        return "above" if is_above(minimum, at_worst, n, risk) else None
    return "below" if minimum == 1 or is_below(minimum, at_best, n, risk) else None


def _has_regressed(scenarios: Sequence[Progress], risk: float) -> bool:
    """Half of the risk goes to the whole, and half to single scenarios. The ordinary comparison must agree."""
    paired = [each for each in scenarios if each.before.n and each.passed + each.failed]
    decided = [(each.before, Tally(each.passed, each.passed + each.failed)) for each in paired]
    at_best = [(each.before, Tally(each.played - each.failed, each.played)) for each in paired]
    for pair, best in zip(decided, at_best, strict=True):
        if (
            chance_of_fall([best]) <= risk / 2 / len(paired)
            and difference_of_one(*pair, len(paired)).direction == "worse"
        ):
            return True
    return difference(decided).direction == "worse" and chance_of_fall(at_best) <= risk / 2
