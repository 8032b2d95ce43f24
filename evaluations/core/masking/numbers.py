"""Runs of digits in a folded text, whether written as figures, spoken as words or masked already."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from text_to_num import find_numbers

from evaluations.core.masking.folding import FOLDED_DIGIT
from evaluations.core.masking.number_words import JOINERS, LANGUAGES, REPEATS, languages_of, most_digits_of, spelt

Span = tuple[int, int]
MOST_WORDS_READ_TOGETHER = 100  # text2num's time grows with the square of this
_TOKEN = re.compile(rf"[0-9{FOLDED_DIGIT}]+|[a-z]+")
_FIGURES = re.compile(rf"[0-9{FOLDED_DIGIT}]+")
_REPEAT = re.compile("|".join(REPEATS))
_DIGITS = f"0123456789{FOLDED_DIGIT}".encode()
_ONE_OR_TWO_WORDS = re.compile(r"[a-z]+(?:[ -][a-z]+)?")
_FILLERS = """uh uhm um er erm ah eh ehm ahm euh hm hmm mm ok okay dash hyphen space then guion tiret strich trattino
    traco streepje luego puis dann poi depois dan sa"""
_SIGNS = r"[\s,;./|*'\"_-]"
_GAP = re.compile(rf"{_SIGNS}{{0,6}}(?:(?:{'|'.join([*_FILLERS.split(), *JOINERS])}){_SIGNS}{{1,6}}){{0,3}}|\) ?")
_WITHIN_A_NUMBER = re.compile(rf"[ -](?:(?:{'|'.join(JOINERS)})[ -])?")


class Piece(NamedTuple):
    """A group of figures, or one number in words, like "forty two" or "double six", with a span for each word."""

    digits: str
    spans: tuple[Span, ...]
    is_spelt: bool = False

    @property
    def start(self) -> int:
        return self.spans[0][0]

    @property
    def end(self) -> int:
        return self.spans[-1][1]

    def moved(self, by: int) -> "Piece":
        return Piece(self.digits, tuple([(start + by, end + by) for start, end in self.spans]), self.is_spelt)


class Run:
    """Pieces with no more than punctuation and hesitation between them."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self.pieces, self.start, self.end = pieces, pieces[0].start, pieces[-1].end
        self.digits = "".join([piece.digits for piece in pieces])


def starting_in(runs: list[Run], span: Span) -> list[Run]:
    first, last = (bisect_left(runs, place, key=lambda run: run.start) for place in span)
    return runs[first:last]


def most_digits_in(text: str, words: list[str], number_words: frozenset[str]) -> int:
    """A quick upper bound on the digits of all the runs in a text, which has these `words`."""
    in_figures = len(text) - len(text.encode().translate(None, _DIGITS))
    in_words = sum(map(most_digits_of, filter(number_words.__contains__, words)))
    repeated = sum(REPEATS[word] - 1 for word in filter(REPEATS.__contains__, words))
    return in_figures + in_words + repeated


def runs_in(text: str, number_words: frozenset[str]) -> list[Run]:
    groups: list[list[re.Match[str]]] = []
    for token in (_TOKEN if number_words or _REPEAT.search(text) else _FIGURES).finditer(text):
        word = token[0]
        if word not in number_words and word not in REPEATS and word.isalpha():
            continue
        if groups and _GAP.fullmatch(text, groups[-1][-1].end(), token.start()):
            groups[-1].append(token)
        else:
            groups.append([token])
    return [Run(pieces) for tokens in groups if (pieces := _read(text, tokens))]


def _read(text: str, tokens: list[re.Match[str]]) -> list[Piece]:
    """Most numbers in words are the same few short ones, and text2num is slow, so those are remembered."""
    start, end = tokens[0].start(), tokens[-1].end()
    if not _ONE_OR_TWO_WORDS.fullmatch(text, start, end):
        return _pieces_of(text, tokens)
    return [piece.moved(start) for piece in _pieces_of_phrase(text[start:end])]


@lru_cache(maxsize=2**12)
def _pieces_of_phrase(phrase: str) -> list[Piece]:
    return _pieces_of(phrase, list(_TOKEN.finditer(phrase)))


def _pieces_of(text: str, tokens: list[re.Match[str]]) -> list[Piece]:
    pieces: list[Piece] = []
    for is_word, group in groupby(tokens, lambda token: token[0].isalpha() and token[0] not in REPEATS):
        if is_word:
            words = list(group)
            for first in range(0, len(words), MOST_WORDS_READ_TOGETHER):
                pieces += _spelt_pieces(text, words[first : first + MOST_WORDS_READ_TOGETHER])
        else:
            pieces += [Piece(token[0], (token.span(),)) for token in group]
    return _with_repeats(pieces)


def _with_repeats(pieces: list[Piece]) -> list[Piece]:
    joined, repeat = [], None
    for piece in pieces:
        if piece.digits in REPEATS:
            repeat = piece
            continue
        if repeat and (piece.is_spelt or len(piece.digits) == 1):
            digits = piece.digits[0] * REPEATS[repeat.digits] + piece.digits[1:]
            joined.append(Piece(digits, repeat.spans + piece.spans, is_spelt=True))
        else:
            joined.append(piece)
        repeat = None
    return joined


@dataclass
class _Word:
    """A token as text2num reads it."""

    spelling: str
    span: Span
    follows_a_pause: bool = False

    def text(self) -> str:
        return self.spelling

    def nt_separated(self, previous: "_Word") -> bool:
        return self.follows_a_pause

    def not_a_number_part(self) -> bool:
        return False


def _spelt_pieces(text: str, tokens: list[re.Match[str]]) -> list[Piece]:
    """Each word is read in the language that most of its neighbours share."""
    votes = Counter(language for token in tokens for language in languages_of(token[0]))
    ranked = sorted(LANGUAGES, key=lambda language: -votes[language])
    pieces = []
    for language, group in groupby(tokens, lambda token: min(languages_of(token[0]), key=ranked.index)):
        words: list[_Word] = []
        end = 0
        for token in group:
            joint = _WITHIN_A_NUMBER.fullmatch(text, end, token.start()) if words else None
            if joint and (joiner := joint[0].strip(" -")):
                words.append(_Word(joiner, (joint.start() + 1, joint.end() - 1)))
            words.append(_Word(spelt(token[0], language), token.span(), follows_a_pause=not joint))
            end = token.end()
        for found in find_numbers(words, language, 0):
            spans = [word.span for word in words[found.start : found.end]]
            digits = re.sub(r"\D", "", found.text)
            while len(spans) > 1 and digits.startswith("0"):  # text2num joins zeros to what follows them
                pieces.append(Piece("0", (spans.pop(0),), is_spelt=True))
                digits = digits[1:]
            pieces.append(Piece(digits, tuple(spans), is_spelt=True))
    return pieces
