"""A language's few words that divide clauses, and that name kinds of work and the things that it is done on."""

import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path

from evaluations.language.tokens import folded

FOLDER = Path(__file__).with_name("vocabularies")
LANGUAGES = ("en", "es", "de", "fr", "pt", "it", "nl")


class WordLists:
    """`holding(word)` gives the names of the lists that hold it."""

    def __init__(self, lists: Mapping[str, str]) -> None:
        self._names: dict[str, set[str]] = {}
        for name, words in lists.items():
            for word in folded(words).split():
                self._names.setdefault(word, set()).add(name)
        self.holding = lru_cache(maxsize=20_000)(self._holding)

    def _holding(self, word: str) -> frozenset[str]:
        """A whole word wins over a beginning, and a longer beginning over a shorter."""
        word = folded(word)
        entries = [word, *(f"{word[:length]}*" for length in range(min(len(word), 30), 2, -1))]
        return frozenset(next((self._names[entry] for entry in entries if entry in self._names), ()))


class Vocabulary:
    def __init__(self, language: str) -> None:
        lists = tomllib.loads((FOLDER / f"{language}.toml").read_text(encoding="utf-8"))
        self.language = language
        self.grammar = {name: frozenset(folded(words).split()) for name, words in lists["grammar"].items()}
        self.verbs = WordLists(lists["verbs"])
        self.nouns = WordLists(lists["nouns"])
        self.things = WordLists(lists["things"])


@cache
def vocabulary_of(language: str) -> Vocabulary:
    return Vocabulary(language)


def vocabularies_for(language: str) -> list[Vocabulary]:
    """For the tools of a call in this language, whose names and data are often in English."""
    return [vocabulary_of(each) for each in dict.fromkeys(["en", language]) if each in LANGUAGES]
