"""Limits on the shape of JSON that is given to us. Stored documents are not held to them, so older ones still open."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from scenarios_app.spec.base import BadInput, Row
from scenarios_app.spec.values import PLACEHOLDER, compiled

MAX_VALUES = 5_000_000
MAX_LEVELS = 150  # what is stored gains a few, and the parser that opens it again stops at 200
MAX_KEYS = 10_000
MAX_ENTRIES = 500_000
LONGEST_PATTERN = 20_000
MAX_PATTERN_STEPS = 2_000_000  # of re2's; an everyday pattern has a few dozen
MAX_WRITTEN_OUT = 20 * 1024 * 1024
TOO_DEEP = f"The JSON is nested more than {MAX_LEVELS} levels deep. Flatten it."


def has_too_many_values(text: str, start: int = 0, end: int | None = None) -> bool:
    """Told before parsing, when a value of two bytes has not yet become one of eighty. Marks in text count too."""
    is_long = (len(text) if end is None else end) - start > MAX_VALUES
    return is_long and sum(text.count(mark, start, end) for mark in ",[{") > MAX_VALUES


def _levels(value: Any) -> Iterator[list[Any]]:
    """The objects and lists at each depth."""
    level = [value] if type(value) in (dict, list) else []
    while level:
        yield level
        level = [
            part
            for each in level
            for part in (each.values() if type(each) is dict else each)
            if type(part) is dict or type(part) is list
        ]


def is_too_deep(value: Any) -> bool:
    return any(depth > MAX_LEVELS for depth, _ in enumerate(_levels(value), 1))


def check_shape(value: Any, most_entries: int = MAX_ENTRIES) -> None:
    """Each entry can become a model, or a fault to be explained, at a hundred times its size."""
    entries = 0
    for depth, level in enumerate(_levels(value), 1):
        if depth > MAX_LEVELS:
            raise BadInput(TOO_DEEP)
        for each in level:
            if type(each) is list:
                entries += len(each)
            elif len(each) > MAX_KEYS:
                raise BadInput(f"An object in it has more than {MAX_KEYS:,} keys. Remove some.")
        if entries > most_entries:
            raise BadInput(f"Its lists hold more than {most_entries:,} entries in all. Split it.")


def check_authored(document: Any) -> None:
    """For a scenario, backend, agent or scorecard, and for a file or a request that holds any number of them."""
    check_shape(document)
    _check_patterns(each for level in _levels(document) for each in level if type(each) is dict)
    written_out = 0
    scenarios = document.get("scenarios") if isinstance(document, dict) else document
    for scenario in [document, *(scenarios if isinstance(scenarios, list) else ())]:
        if (written_out := written_out + _written_out(scenario)) > MAX_WRITTEN_OUT:
            raise BadInput(
                f"With every variation written out, this would be over {MAX_WRITTEN_OUT // 1024**2} MB. "
                "Use fewer variations, or split it."
            )


def _check_patterns(objects: Iterable[Row]) -> None:
    """Matching is linear, but a short pattern such as \\pL{300} takes megabytes to compile."""
    found = (each.get("pattern" if "kind" in each or "arg" in each else "$pattern") for each in objects)
    size = 0
    for pattern in {pattern for pattern in found if isinstance(pattern, str)}:
        if len(pattern) > LONGEST_PATTERN:
            raise BadInput(f"A pattern is longer than {LONGEST_PATTERN:,} characters. Shorten it.")
        try:
            size += compiled(pattern).programsize
        except ValueError as error:  # it is reported later, with its place
            if "too large" in str(error):
                size += MAX_PATTERN_STEPS // 4
        if size > MAX_PATTERN_STEPS:
            raise BadInput("The patterns are too large together. Use + or * in place of long counts such as {300}.")


def _written_out(scenario: Any) -> int:
    """Each variation is a whole copy of its scenario, with a value in every blank."""
    if not (isinstance(scenario, dict) and isinstance(rows := scenario.get("variations"), list) and rows):
        return 0
    text = json.dumps({**scenario, "variations": None}, ensure_ascii=False, default=str)
    blanks = Counter(PLACEHOLDER.findall(text.replace("\\n", " ").replace("\\t", " ").replace("\\r", " ")))
    filled = (blanks[name] * len(str(value)) for row in rows if isinstance(row, dict) for name, value in row.items())
    return len(text) * len(rows) + sum(filled)
