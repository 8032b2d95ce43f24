"""Other ways to read a recogniser's sentence, one slip at a time, in case it was a claim of success."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from evaluations.core.call import Word
from evaluations.language.vocabulary import ACTION_OF_VERB, WORK

SURE = 0.9
LONGEST_SENTENCE = 60
_PUNCTUATION = ".,!?;:"
_VERBS = [verb for verb in ACTION_OF_VERB if " " not in verb]
_WORK = re.compile(WORK)
_MEANT = {
    "you're": "your there their here or our the a",
    "I": "by buy my eye hi aye",
    "I've": "i'd i'm five",
    "that's": "let's that lets",
    "it's": "its it is",
    "been": "an in bin being be then",
    "is": "as his this",
    "all": "oh whole hall or",
    "set": "said sat sit sad",
}
_MISTAKEN_FOR = [(frozenset(heard.split()), meant) for meant, heard in _MEANT.items()]
_OPENS_A_CLAUSE = frozenset(["i", "i've", "we", "we've", "it's", "that's", "you're", "your", "all", "done"])


def rehearings(words: Sequence[Word]) -> Iterator[list[str]]:
    """Each has as many words as `words`, so that a claim in it keeps its time."""
    texts = [word.text for word in words[:LONGEST_SENTENCE]]
    for place, (text, word) in enumerate(zip(texts, words, strict=False)):
        bare = text.rstrip(_PUNCTUATION).lower()
        for other in _slips(bare, is_sure=(word.confidence or 0) >= SURE):
            yield [*texts[:place], other + text[len(bare) :], *texts[place + 1 :]]
        # Commas are not spoken, and a clause that runs into the one before takes on its "no" or its "if".
        if (
            place
            and bare in _OPENS_A_CLAUSE
            and texts[place - 1][-1] not in _PUNCTUATION
            and _ends_a_clause(texts[:place])
        ):
            yield [*texts[: place - 1], f"{texts[place - 1]},", *texts[place:]]


def _slips(bare: str, *, is_sure: bool) -> Iterator[str]:
    """An ending such as "-ed" can be lost on a telephone line, and the recogniser then never doubts it."""
    lead, _, last = bare.rpartition("-")
    yield from (f"{lead} {verb}".strip() for verb in (f"{last}ed", f"{last}d", f"{last}led") if verb in ACTION_OF_VERB)
    yield from ["booked"] * (bare in ("bucked", "cooked", "hooked", "baked"))
    if not is_sure:
        yield from (meant for heard, meant in _MISTAKEN_FOR if bare in heard)
        yield from [f"{bare[:-1]}'s"] * (bare.endswith("s") and bool(_WORK.fullmatch(f"{bare[:-1]} ")))
        yield from get_close_matches(bare, _VERBS, 2, 0.8)


def _ends_a_clause(before: list[str]) -> bool:
    return before[-1].lower() in ("all", "problem", "worries", "trouble", "o'clock", "p.m.", "a.m.", "so", "okay")
