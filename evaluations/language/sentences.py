"""An agent's words as sentences and clauses of plain tokens, with contractions opened."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from evaluations.language.tokens import folded

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_PIECE = re.compile(rf"[{_UNSPACED}]|\d+(?:[:.,]\d+)+|[^\W_{_UNSPACED}]+(?:'[^\W_]+)*|\.{{2,}}|--|^-$|[.!?,;:—–()。]")
_ABBREVIATION = re.compile(r"(?:[ap]\.m|dr|mr|mrs|ms|st|ref|jan|feb|aug|sept?|oct|nov|dec|e\.g)\.(?=,?$)")
_ENDINGS = {"n't": "not", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'m": "am", "'s": "is"}
_IRREGULAR = {
    "can't": "can not", "cannot": "can not", "cant": "can not", "won't": "will not", "wont": "will not",
    "let's": "let us", "lemme": "let me", "gonna": "going to", "wanna": "want to", "y'all": "you",
    "youre": "you are", "ive": "i have", "weve": "we have", "youve": "you have", "thats": "that is", "its": "it is",
    "im": "i am", "ill": "i will", "youll": "you will", "isnt": "is not", "havent": "have not", "hasnt": "has not",
    "didnt": "did not", "couldnt": "could not", "wasnt": "was not", "arent": "are not", "dont": "do not",
    "everythings": "everything is", "canceled": "cancelled", "finalised": "finalized", "penciled": "pencilled",
}  # fmt: skip
_MARKS = {"!": ".", "。": ".", ";": ".", ":": ",", "—": ",", "–": ",", "--": ",", "-": ",", "(": ",", ")": ","}
_SUBJECT = r"(?:i|we|you|your|it|that|the|everything|a|an|there|they|this)"
# A clause starts after a comma or a spoken marker, or at a conjunction or a stock closing question.
_CLAUSE_START = re.compile(
    r"(?<![^ ])(?:, |(?:okay|ok|alright|all right|great"
    r"|perfect|excellent|wonderful|awesome|brilliant|fantastic"
    r"|thanks for waiting|no problem|no worries|not a problem|do not worry|good news"
    r"|yes|yep|yeah|um|uh|there we go|there you go) "
    rf"|(?=(?:but|however|although) |(?:and|so|then) (?:now |then |so )?{_SUBJECT} )"
    r"|(?<!if )(?=(?:is there )?anything else |(?:can|may) i help |"
    r"(?:would|can|could) you |do you (?:need|want) )(?<!is there ))"
)


class Clause(NamedTuple):
    """Offsets into the sentence's text."""

    start: int
    end: int


class Sentence(NamedTuple):
    """`text` has one space after each token, and `origins` holds the position of each token's word."""

    text: str
    origins: list[int]
    asks: bool
    ends: list[int]  # where in `text` each token's space is

    def word_at(self, offset: int) -> int:
        return self.origins[min(bisect_left(self.ends, offset), len(self.origins) - 1)]

    def clauses(self) -> list[Clause]:
        cuts = sorted({0, len(self.text), *(match.end() for match in _CLAUSE_START.finditer(self.text))})
        return [Clause(start, end) for start, end in pairwise(cuts)]


def sentences(words: Sequence[str]) -> list[Sentence]:
    found = []
    parts: list[str] = []
    origins: list[int] = []
    for position, token in [*_tokens(words), (0, ".")]:
        if token not in (".", "?"):
            parts.append(f"{token} ")
            origins.append(position)
        elif parts:
            ends = [end - 1 for end in accumulate(map(len, parts))]
            found.append(Sentence("".join(parts), origins, token == "?", ends))
            parts, origins = [], []
    return found


def _tokens(words: Sequence[str]) -> list[tuple[int, str]]:
    return [
        (position, token)
        for position, (word, following) in enumerate(pairwise([*words, ""]))
        for token in _tokens_of(word, following[:1].isupper())
    ]


@lru_cache(maxsize=20_000)
def _tokens_of(word: str, before_a_capital: bool) -> list[str]:
    word = folded(word)
    if abbreviation := _ABBREVIATION.search(word):
        starts_word = not word[: abbreviation.start()][-1:].isalpha()
        ends_sentence = ".m" in word and before_a_capital
        word = word.replace(".", "") + "." * ends_sentence if starts_word else word
    return [token for piece in _PIECE.findall(word) for token in _opened(piece).split()]


def _opened(piece: str) -> str:
    if piece.startswith(".."):
        return "."
    if opened := _IRREGULAR.get(piece) or _MARKS.get(piece):
        return opened
    ending = next((ending for ending in _ENDINGS if piece.endswith(ending)), None) if "'" in piece else None
    return f"{piece.removesuffix(ending)} {_ENDINGS[ending]}" if ending else piece
