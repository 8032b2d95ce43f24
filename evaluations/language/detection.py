"""Which language a text is in."""

import re
from collections.abc import Sequence

import pycld2

from evaluations.language.claims import model
from evaluations.language.claims.clauses import sentences
from evaluations.language.claims.vocabulary import LANGUAGES

LONGEST_READ = 4000
HALF_KNOWN = 0.5  # what a language with no model is taken to know
# The detector refuses control characters, and would take masks and codes for words.
_NOT_WORDS = re.compile(r"[^\w\s'’.,!?¿-]|[\d_\x0b\x1c-\x1f\x85]")


def language_of(text: str) -> str | None:
    """Like "es". None if the text is too short to tell."""
    is_reliable, _, found = pycld2.detect(_NOT_WORDS.sub(" ", text[:LONGEST_READ]), isPlainText=True)
    return found[0][1].partition("-")[0] if is_reliable else None


def likelier(words: Sequence[str], usual: str, other: str) -> str:
    """The detector errs on a few words, so the claim reader's own vocabularies settle it. A tie goes to `usual`."""
    return max((usual, other), key=lambda language: _share_known(words, language))


def _share_known(words: Sequence[str], language: str) -> float:
    if language not in LANGUAGES:
        return HALF_KNOWN
    known = model.weights_of("claims", language)
    tokens = [token for sentence in sentences(words[:100], language) for token in sentence.tokens if token.isalpha()]
    return sum(token in known for token in tokens) / len(tokens) if tokens else 1
