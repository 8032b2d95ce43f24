"""The ways in which a tool's steps and formulas compare two values. Neither value is ever taken as a matcher."""

import unicodedata
from collections.abc import Callable
from typing import Any, Literal

from scenarios_app.spec.values import at_most, canonical

Comparison = Literal["is", "is_not", "at_least", "at_most", "more_than", "less_than", "contains", "is_in"]


def same(left: Any, right: Any) -> bool:
    return canonical(left) == canonical(right)


def less_than(low: Any, high: Any) -> bool:
    return at_most(low, high) and not at_most(high, low)


def contains(whole: Any, part: Any) -> bool:
    """A list has it as an entry, an object as a key, and text anywhere in it, in any letter case."""
    if isinstance(whole, list | dict):
        return canonical(part) in map(canonical, whole)
    return whole is not None and part is not None and _folded(part) in _folded(whole)


def _folded(value: Any) -> str:
    return unicodedata.normalize("NFC", str(value).strip().casefold())


HOLDS: dict[Comparison, Callable[[Any, Any], bool]] = {
    "is": same,
    "is_not": lambda actual, wanted: not same(actual, wanted),
    "at_least": lambda actual, wanted: at_most(wanted, actual),
    "at_most": at_most,
    "more_than": lambda actual, wanted: less_than(wanted, actual),
    "less_than": less_than,
    "contains": contains,
    "is_in": lambda actual, wanted: contains(wanted, actual),
}


def meeting(compare: Comparison, wanted: Any) -> Callable[[Any], bool]:
    """The test for a column's values. What does not change from row to row is worked out once."""
    if compare == "is":
        form = canonical(wanted)
        return lambda actual: canonical(actual) == form
    if compare == "is_in" and isinstance(wanted, list):
        forms = set(map(canonical, wanted))
        return lambda actual: canonical(actual) in forms
    return lambda actual: HOLDS[compare](actual, wanted)
