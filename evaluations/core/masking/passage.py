"""One text of a call, its numbers, and what has been hidden in it so far."""

import unicodedata
from collections.abc import Iterable, Sequence

from propcache import cached_property

from evaluations.core.masking import ordinary
from evaluations.core.masking.folding import (
    FOLDED_DIGIT,
    HIDDEN_DIGIT,
    OTHER_SCRIPT,
    folded,
    has_marks,
    hidden,
    words_in,
)
from evaluations.core.masking.number_words import EVERYDAY
from evaluations.core.masking.numbers import Piece, Run, Span, runs_in, starting_in
from evaluations.core.masking.vocabulary import CORRECTIONS

MOST_WORDS_AROUND_DICTATION = 5  # like "okay, the next ones are"
_DETERMINERS = ("the ", "that ", "this ", "which ", "other ", "new ", "old ")
_NO_SIGNS = {code: None for code in range(ord(" "), 128) if not chr(code).isalnum() and chr(code) != OTHER_SCRIPT}


class Passage:
    """`text` is folded, and a place in it is the same place in `written`."""

    def __init__(self, written: str, number_words: frozenset[str], speaker: str | None = None) -> None:
        self.written, self.speaker = unicodedata.normalize("NFC", written), speaker
        self.text, self.number_words = folded(self.written), number_words
        self.edits: dict[int, str] = {}
        self.cards: list[Run] = []  # whole ones, whose last four digits stay
        self._pieces_of_cards: set[Piece] = set()
        self.hidden_digits: list[str] = []

    @cached_property
    def _counts(self) -> tuple[int, int]:
        words = words_in(self.text)
        spelt = sum(map(self.number_words.__contains__, words))
        return spelt, len(words) - spelt

    @property
    def count_of_number_words(self) -> int:
        return self._counts[0]

    @property
    def count_of_other_words(self) -> int:
        return self._counts[1]

    @property
    def is_dictation(self) -> bool:
        return self.count_of_other_words <= MOST_WORDS_AROUND_DICTATION

    @cached_property
    def has_a_correction(self) -> bool:
        return CORRECTIONS.are_in(self.text)

    @cached_property
    def runs(self) -> list[Run]:
        has_number_words = self.number_words and self.count_of_number_words
        runs = runs_in(self.text, self.number_words if has_number_words else frozenset())
        return [run for run in runs if not self._is_an_everyday_word(run)]

    def _is_an_everyday_word(self, run: Run) -> bool:
        """Like the "one" of "that one", unless it is all that was said or ends a short turn."""
        if self.text[run.start : run.end] not in EVERYDAY:
            return False
        if self.text.endswith(_DETERMINERS, 0, run.start):
            return True
        return not (self.is_dictation and not self.text[run.end : run.end + 5].strip(" .,"))

    @cached_property
    def _unexplained_runs(self) -> list[Run]:
        runs = ordinary.without_quantities(self.text, self.runs)
        return [run for run in runs if not ordinary.is_an_identifier(self.written, run)]

    def loose_runs(self, span: Span | None = None) -> list[Run]:
        """Those that are no whole card, amount, time, date or identifier."""
        runs = starting_in(self._unexplained_runs, span) if span else self._unexplained_runs
        return [run for run in runs if run.pieces[0] not in self._pieces_of_cards]

    def add_card(self, run: Run) -> None:
        self.cards.append(run)
        self._pieces_of_cards.update(run.pieces)

    def label_of(self, run: Run) -> str | None:
        return ordinary.label_of(self.text, run)

    def hide(self, spans: Iterable[Span]) -> None:
        for start, end in spans:
            for place, mark in enumerate(hidden(self.written[start:end]), start):
                if mark != self.written[place]:
                    self.edits.setdefault(place, mark)

    def hide_run(self, run: Run, shown: range = range(0)) -> None:
        """`shown` are places among the run's digits. Each word of a number gets a mark, since it may be timed."""
        self.hidden_digits.append(run.digits)
        first = 0
        for piece in run.pieces:
            places = range(first, first := first + len(piece.digits))
            if not piece.is_spelt:
                for place, digit in enumerate(places, piece.start):
                    if digit not in shown and self.text[place] != FOLDED_DIGIT:
                        self.edits[place] = HIDDEN_DIGIT
            elif not all(digit in shown for digit in places):
                self._hide_words(piece.spans, len(piece.digits))

    def _hide_words(self, spans: Sequence[Span], digits: int) -> None:
        for start, end in spans:
            self.edits |= dict.fromkeys(range(start, end), "")
            self.edits[start] = HIDDEN_DIGIT
        self.edits[spans[-1][0]] *= max(digits - len(spans) + 1, 1)

    def reads_like(self, other: "Passage") -> bool:
        """Has it the same letters and digits, however it is spaced and punctuated?"""
        return self.text == other.text or self.text.translate(_NO_SIGNS) == other.text.translate(_NO_SIGNS)

    def copy_edits(self, other: "Passage") -> None:
        """From a passage that it reads like."""
        for place, its_place in zip(_places(self.text), _places(other.text), strict=True):
            if its_place in other.edits:
                self.edits[place] = other.edits[its_place]

    def masked(self, start: int = 0, end: int | None = None) -> str:
        places = range(start, len(self.written) if end is None else end)
        text = "".join(self.edits.get(place, self.written[place]) for place in places)
        is_unmarked = not has_marks(text) and any(place in self.edits for place in places)
        return HIDDEN_DIGIT + text if is_unmarked else text  # the rest of a word that was timed in two parts


def _places(text: str) -> list[int]:
    return [place for place, character in enumerate(text) if ord(character) not in _NO_SIGNS]
