"""Which language a text is in."""

import re
from collections.abc import Sequence

import pycld2

from evaluations.language.claims import model
from evaluations.language.claims.clauses import sentences
from evaluations.language.claims.vocabulary import LANGUAGES

LONGEST_READ = 4000
ENOUGH_WORDS = 60
HALF, MOSTLY = 0.5, 0.7
# The detector refuses control characters, and would take masks and codes for words.
_NOT_WORDS = re.compile(r"[^\w\s'’.,!?¿-]|[\d_\x0b\x1c-\x1f\x85]")


def language_of(text: str) -> str | None:
    """Like "es". None if the text is too short to tell."""
    is_reliable, _, found = pycld2.detect(_NOT_WORDS.sub(" ", text[:LONGEST_READ]), isPlainText=True)
    return found[0][1].partition("-")[0] if is_reliable else None


def language_of_call(text: str, stated: str) -> str:
    found, words = language_of(text) or stated, text.split()
    if len(words) >= ENOUGH_WORDS or (found in LANGUAGES and _share_known(words, found) >= MOSTLY):
        return found
    best = max(LANGUAGES, key=lambda language: (_share_known(words, language), language == found))
    return best if _share_known(words, best) >= MOSTLY else found


def likelier(words: Sequence[str], usual: str, other: str) -> str:
    """For one turn of a call. A tie goes to the call's `usual` language."""
    return max((usual, other), key=lambda language: _share_known(words, language) if language in LANGUAGES else HALF)


def _share_known(words: Sequence[str], language: str) -> float:
    """The detector errs on a few words, so the claim reader's own vocabularies settle those."""
    known = model.weights_of("claims", language)
    tokens = [token for sentence in sentences(words[:100], language) for token in sentence.tokens if token.isalpha()]
    return sum(token in known for token in tokens) / len(tokens) if tokens else 1
