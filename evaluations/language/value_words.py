"""The words that surround values, in each language."""

import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path


class Terms:
    """Words and phrases, in the order in which they are listed."""

    def __init__(self, listed: str) -> None:
        self.phrases = [tuple(phrase.split("_")) for phrase in listed.split()]
        self._known = frozenset(self.phrases)
        self._first_words = frozenset(phrase[0] for phrase in self.phrases)
        self._lengths = sorted({len(phrase) for phrase in self.phrases}, reverse=True)

    def __contains__(self, word: str) -> bool:
        return (word,) in self._known

    def at(self, words: Sequence[str], start: int) -> tuple[str, ...]:
        """The longest that begins at `start`, if any does."""
        runs = (tuple(words[start : start + length]) for length in self._lengths)
        return next((run for run in runs if run in self._known), ())

    def ends(self, words: Sequence[str]) -> bool:
        return any(tuple(words[-length:]) in self._known for length in self._lengths)

    def occurs_in(self, words: Sequence[str]) -> bool:
        if self._first_words.isdisjoint(words):  # the usual case, which is far quicker to see
            return False
        return any(self.at(words, start) for start in range(len(words)))


@cache
def _tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@cache
def terms(table: str, language: str) -> Terms:
    return Terms(_tables()[table].get(language[:2].lower(), ""))


def groups_in(table: str, words: Sequence[str]) -> frozenset[str]:
    """Of a table that holds all the languages, the groups that have a word or phrase among `words`."""
    return frozenset(name for name, group in _groups(table).items() if group.occurs_in(words))


@cache
def _groups(table: str) -> dict[str, Terms]:
    return {name: Terms(listed) for name, listed in _tables()[table].items()}
