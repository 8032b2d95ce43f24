"""How well two raters agree, and a pass rate corrected for one rater's errors."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from evaluations.core.statistics import Rate, Z, wilson

Pairs = Sequence[tuple[int, int]]
BINARY, SCALE = (0, 1), (1, 2, 3, 4, 5)
ENOUGH_LABELS = 30
LEAST_KAPPA = 0.4


class Agreement(NamedTuple):
    """`matrix` has a row for each mark of the first rater. With no kappa, `no_kappa` says why."""

    rate: Rate
    kappa: float | None
    no_kappa: str
    matrix: list[list[int]]

    @property
    def doubt(self) -> str:
        """Why the second rater cannot be called calibrated, if it cannot."""
        if self.rate.n < ENOUGH_LABELS:
            return f"It takes {ENOUGH_LABELS} calls with a label and this version's verdict. It has {self.rate.n}."
        if self.kappa is None:
            return self.no_kappa
        if self.kappa < LEAST_KAPPA:
            return f"It agrees with the labels too little: kappa is under {LEAST_KAPPA}."
        return ""


def agreement(pairs: Pairs, marks: Sequence[int]) -> Agreement:
    """Kappa has quadratic weights, which for two marks is plain Cohen's."""
    cells, firsts, seconds = Counter(pairs), Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    rate = wilson(sum(cells[mark, mark] for mark in marks), len(pairs))
    matrix = [[cells[a, b] for b in marks] for a in marks]
    if len(pairs) < 2:
        return Agreement(rate, None, "It takes at least two calls that both have marked.", matrix)
    if len(firsts) < 2:
        why = "Every label is the same, so agreeing cannot be told from always saying that."
        return Agreement(rate, None, why, matrix)
    by_chance = sum(firsts[a] * seconds[b] * (a - b) ** 2 for a in marks for b in marks) / len(pairs)
    return Agreement(rate, 1 - sum((a - b) ** 2 for a, b in pairs) / by_chance, "", matrix)


def wrongly(pairs: Pairs, passing: float) -> tuple[Rate, Rate]:
    """Of the calls labelled as failing, those judged to pass; and the other way round."""
    failing = [judged >= passing for label, judged in pairs if label < passing]
    good = [judged < passing for label, judged in pairs if label >= passing]
    return wilson(sum(failing), len(failing)), wilson(sum(good), len(good))


def bounded_rate(labelled: Sequence[tuple[float | None, int]], unlabelled: Sequence[int]) -> Rate:
    """A call that nobody could label keeps the judge's verdict, and the interval allows that it went either way."""
    rate = corrected_rate([(mark if label is None else label, mark) for label, mark in labelled], unlabelled)
    lowest = corrected_rate([(0 if label is None else label, mark) for label, mark in labelled], unlabelled)
    highest = corrected_rate([(1 if label is None else label, mark) for label, mark in labelled], unlabelled)
    return rate.model_copy(update={"low": lowest.low, "high": highest.high})


def corrected_rate(labelled: Sequence[tuple[float, int]], unlabelled: Sequence[int]) -> Rate:
    """Prediction-powered inference: the judge's rate, plus its mean error on a random sample of the same calls.

    Both parts get Agresti's added observations, so that a judge not yet seen to err is not taken to be perfect.
    """
    n, others = len(labelled), len(unlabelled)
    if others < n:  # the judge has little to add
        return wilson(round(sum(label for label, _ in labelled)), n)
    errors = [label - judged for label, judged in labelled]
    share, bias = (sum(unlabelled) + 2) / (others + 4), sum(errors) / (n + 2)
    spread = (sum(error**2 for error in errors) + 1) / (n + 2) - bias**2
    half = Z * math.sqrt(share * (1 - share) / (others + 4) + spread / (n + 2))
    estimates = (fmean(unlabelled) + fmean(errors), share + bias - half, share + bias + half)
    value, low, high = (min(max(each, 0), 1) for each in estimates)
    return Rate(value=value, low=min(low, value), high=max(high, value), n=n)
