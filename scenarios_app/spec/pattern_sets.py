"""Trying many patterns on many texts, with one pass over each text."""

from collections.abc import Mapping, Sequence

import re2

ANY_TEXT = "(?s).*"


def pattern_options() -> re2.Options:
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    return options


def texts_matching(patterns: Sequence[str], texts: Mapping[int, str]) -> dict[str, list[int]]:
    """For each pattern, the numbers of the texts that it matches whole. Empty if they are too much for the engine."""
    together = re2.Set.FullMatchSet(pattern_options())
    try:
        for pattern in [*patterns, ANY_TEXT]:
            together.Add(pattern)
        together.Compile()
    except re2.error:
        return {}
    found: list[list[int]] = [[] for _ in range(len(patterns) + 1)]
    for number, text in texts.items():
        if not (places := together.Match(text)):  # not even ANY_TEXT, so it ran out of memory
            return {}
        for place in places:
            found[place].append(number)
    return dict(zip(patterns, found[:-1], strict=True))
