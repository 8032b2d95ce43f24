"""Which of a block's labels its calls are grouped by. The limits keep ids and free text out of the tallies."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from evaluations.core.identifiers import names_the_caller

MOST_KEYS = 100
MOST_VALUES = 100
FEWEST_TO_TELL_AN_ID = 30  # calls, no two of which have the same value


def key_of(label: str) -> str:
    return label.partition("=")[0]


def keys_among(labels: Iterable[str]) -> dict[str, bool]:
    """For each key that is counted at all, whether it has few enough values to group by."""
    values: dict[str, Counter[str]] = defaultdict(Counter)
    for label in labels:
        values[key_of(label)][label] += 1
    keys = [key for key in values if key and not names_the_caller(key)]
    keys.sort(key=lambda key: (-values[key].total(), key))
    return {key: _are_few(values[key]) for key in keys[:MOST_KEYS]}


def _are_few(values: Counter[str]) -> bool:
    is_an_id = len(values) == values.total() >= FEWEST_TO_TELL_AN_ID
    return len(values) <= MOST_VALUES and not is_an_id
