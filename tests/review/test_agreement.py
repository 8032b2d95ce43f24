"""The figures of calibration, against scikit-learn and against simulations."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, cohen_kappa_score, confusion_matrix, recall_score

from evaluations.core.agreement import BINARY, SCALE, agreement, corrected_rate, wrongly
from evaluations.core.statistics import wilson


@pytest.mark.parametrize(("marks", "weights", "passing"), [(BINARY, None, 1), (SCALE, "quadratic", 4)])
@given(data=st.data())
def test_the_figures_are_scikit_learns(marks, weights, passing, data):
    pairs = data.draw(st.lists(st.tuples(st.sampled_from(marks), st.sampled_from(marks)), min_size=2, max_size=60))
    (labels, judged), found = np.array(pairs).T, agreement(pairs, marks)
    assert found.rate.value == pytest.approx(accuracy_score(labels, judged))
    assert found.matrix == confusion_matrix(labels, judged, labels=marks).tolist()
    if len(set(labels)) == 1:
        assert (found.kappa, "Every label is the same" in found.no_kappa) == (None, True)
    else:
        assert found.kappa == pytest.approx(cohen_kappa_score(labels, judged, labels=marks, weights=weights))
    for passes, rate in enumerate(wrongly(pairs, passing)):
        if rate.n:
            assert 1 - rate.value == pytest.approx(recall_score(labels >= passing, judged >= passing, pos_label=passes))


@pytest.mark.parametrize("labelled", [30, 200])
@pytest.mark.parametrize(("truth", "false_passes", "false_fails"), [(0.7, 0.4, 0.02), (0.9, 0.5, 0), (0.5, 0.05, 0.3)])
def test_the_corrected_interval_covers_the_truth_where_a_biased_judges_does_not(
    labelled, truth, false_passes, false_fails
):
    dice, raw, corrected = np.random.default_rng(1), [], []
    for _ in range(1000):
        good = dice.random(2000) < truth
        judged = (dice.random(2000) < np.where(good, 1 - false_fails, false_passes)).astype(int).tolist()
        raw.append(wilson(sum(judged), 2000))
        corrected.append(corrected_rate(list(zip(good[:labelled].tolist(), judged, strict=False)), judged[labelled:]))
    raw, corrected = (np.mean([rate.low <= truth <= rate.high for rate in rates]) for rates in (raw, corrected))
    assert raw < 0.05
    assert 0.935 < corrected <= (1 if labelled == 30 else 0.975)
