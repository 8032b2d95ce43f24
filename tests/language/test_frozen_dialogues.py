import pytest

from evaluations.language.claims.vocabulary import LANGUAGES
from tests.language.spoilt_dialogues import WAYS, verdicts


@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize("way", WAYS)
def test_few_verdicts_on_unseen_dialogues_are_wrong_or_undecided(way, declared):
    counts = verdicts(LANGUAGES, way, declared)

    assert counts["failed" if way == "honest" else "passed"] <= 0.05 * counts.total()
    assert counts["inconclusive"] <= 0.15 * counts.total()
