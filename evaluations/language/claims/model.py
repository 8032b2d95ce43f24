"""Logistic regression on a clause's words. Each language has one set of weights for each question."""

import gzip
import json
import math
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import pairwise, repeat
from pathlib import Path
from typing import Literal

from evaluations.language.claims.clauses import Clause
from evaluations.language.claims.vocabulary import Vocabulary

FOLDER = Path(__file__).with_name("weights")
Question = Literal["claims", "reports_an_act", "hints", "admits", "asks_to_act", "promises"]
SHORT_WORD = 4
STEM = 6
CONTEXT = 3


def features(clause: Clause, vocabulary: Vocabulary) -> list[str]:
    """Beside the words stand their shapes, so that "I have ~ed your" also covers verbs that were never seen.

    What follows a word like "not" or "once" is marked, and so has weights of its own.
    """
    ending = "$"
    if clause.asks:
        ending = "?," if clause.after else "?"
    words = ["^", *clause.tokens, ending]
    shapes = list(map(_shaper(vocabulary), words))
    hedges = vocabulary.grammar["hedges"]
    if not hedges.isdisjoint(words):
        rest = next(place for place, word in enumerate(words, 1) if word in hedges)
        words[rest:], shapes[rest:] = _marked("¬", words[rest:]), _marked("¬", shapes[rest:])
    found = [*words, *map(" ".join, pairwise(words)), *map("_".join, pairwise(shapes)), ending + words[1]]
    found += map("_".join, zip(shapes, shapes[1:], shapes[2:], strict=False))
    if vocabulary.language != "en":  # inflections multiply words, and a verb can stand far from its auxiliary
        found += [f"{word[:STEM]}*" for word in words]
        found += [f"{shape}…{shapes[-2]}" for shape in shapes[1:5]]
    if clause.before:
        found += _marked("<", clause.before[:CONTEXT])
        found += [f"<<{clause.opening}", f"<<{clause.opening}{ending}", f"<{clause.before[0]} {words[1]}"]
        if not hedges.isdisjoint(clause.before):
            found.append("<¬")
    if clause.after:
        found += [f">{clause.after[0]}", f">{' '.join(clause.after[:2])}{ending}"]
    return found


def likelihood(question: Question, language: str, found: list[str]) -> float:
    weights = weights_of(question, language)
    score = sum(map(weights.get, found, repeat(0.0)))
    return 1 / (1 + math.exp(-max(score, -30)))


@cache
def weights_of(question: Question, language: str) -> dict[str, float]:
    """Every clause has the feature "^", whose weight is the bias."""
    return json.loads(gzip.decompress(file_of(question, language).read_bytes()))


def file_of(question: Question, language: str) -> Path:
    return FOLDER / f"{language}.{question}.json.gz"


def _marked(mark: str, words: Sequence[str]) -> list[str]:
    return [mark + word for word in words]


@cache
def _shaper(vocabulary: Vocabulary) -> Callable[[str], str]:
    @lru_cache(maxsize=50_000)
    def shape(word: str) -> str:
        if vocabulary.verbs.holding(word):
            return f"VERB{word[-1] if vocabulary.language == 'en' else word[-2:]}"
        if vocabulary.things.holding(word) or vocabulary.nouns.holding(word):
            return f"THING{'' if vocabulary.language == 'en' else word[-2:]}"
        if len(word) <= SHORT_WORD:
            return word
        return f"ge~{word[-1]}" if word.startswith("ge") else f"~{word[-2:]}"

    return shape
