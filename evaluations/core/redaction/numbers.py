"""Runs of digits in a text, whether written as figures or spoken as words."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

HIDDEN_DIGIT, HIDDEN_LETTER = "∗", "▫"
SHORTEST_CARD = 14
_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
WORDS = {
    **{word: str(number) for number, word in enumerate(f"{_UNITS} seventeen eighteen nineteen".split())},
    **{word: f"{number}0" for number, word in enumerate(_TENS.split(), 2)},
    "oh": "0",
    "o": "0",
    "nought": "0",
    "hundred": "00",
    "thousand": "000",
    "double": "",
    "triple": "",
}
_REPEATS = {"double": 2, "triple": 3}
_PIECE = rf"(?:[0-9{HIDDEN_DIGIT}]|\b(?:{'|'.join(WORDS)})\b)"
_FILLER = "uh|um|er|erm|ah|hmm|ok|okay|sorry|dash|space|and|then"
_GAP = f"(?:[\\s\u00a0\u202f,;.…/–—-]{{1,4}}(?:(?:{_FILLER})\\b[ ,.…]{{1,4}}){{0,2}})?"
_INITIALS = "".join({word[0] for word in WORDS})
_PIECES = re.compile(_PIECE, re.I)
_RUN = re.compile(rf"(?<!\w)(?=[0-9{HIDDEN_DIGIT}{_INITIALS}]){_PIECE}(?:{_GAP}{_PIECE}){{0,200}}(?!\w)", re.I)
# For re2: whether a text can hold a run of three digits at all.
ANY_RUN = rf"\d\W{{0,4}}\d|{_PIECE}{_GAP}{_PIECE}"
_CARD = re.compile(r"(?:4\d|5[1-8]|2[2-7]|35|6\d)\d{14}|3[47]\d{13}|3[0689]\d{12}")


class Piece(NamedTuple):
    start: int
    end: int
    digits: str


class Run(NamedTuple):
    pieces: list[Piece]

    @property
    def digits(self) -> str:
        return "".join(piece.digits for piece in self.pieces)

    @property
    def start(self) -> int:
        return self.pieces[0].start

    @property
    def end(self) -> int:
        return self.pieces[-1].end

    def card_end(self) -> int | None:
        """How many digits in a card's number ends. An expiry date can follow it without a break."""
        digits, places = self.digits, [0, *accumulate(len(piece.digits) for piece in self.pieces)]
        if len(digits) < SHORTEST_CARD:
            return None
        breaks = [place for n, place in enumerate(places) if n in (0, len(self.pieces)) or self._breaks_at(n)]
        for start in breaks:
            for end in (start + length for length in (16, 15, 14, 19)):
                if end in breaks and is_card(digits[start:end]):
                    return end
        return None

    def _breaks_at(self, index: int) -> bool:
        return self.pieces[index].start > self.pieces[index - 1].end


def runs_in(text: str) -> Iterator[Run]:
    for found in _RUN.finditer(text):
        if HIDDEN_DIGIT not in found[0]:
            yield Run(_pieces(text, *found.span()))


def _pieces(text: str, start: int, end: int) -> list[Piece]:
    pieces, before = list[Piece](), ""
    for found in _PIECES.finditer(text, start, end):
        word = found[0].casefold()
        digits = WORDS.get(word, word) * _REPEATS.get(before, 1)
        if before.endswith("ty") and word.isalpha() and len(digits) == 1 and digits != "0":  # "forty two"
            pieces[-1] = pieces[-1]._replace(digits=pieces[-1].digits[0])
        pieces.append(Piece(*found.span(), digits))
        before = word
    return pieces


def is_card(number: str) -> bool:
    return bool(_CARD.fullmatch(number[:16])) and len(number) <= 19 and passes_luhn(number)


def parts_of_cards(runs: Iterable[Run]) -> Iterator[str]:
    """Of cards that one speaker gave in groups, with other words or other turns between them."""
    groups = [digits for run in runs if len(digits := run.digits) in (4, 5, 6, 8, 12)]
    for first in range(len(groups)):
        for parts in (groups[first : first + n] for n in (2, 3, 4)):
            lengths = [len(part) for part in parts]
            is_grouped = lengths == [4, 6, 5] or (sum(lengths) == 16 and not any(n % 4 for n in lengths))
            if is_grouped and is_card("".join(parts)):
                yield from parts


def passes_luhn(number: str) -> bool:
    doubled = (sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(number)))
    return sum(doubled) % 10 == 0


def is_iban(text: str) -> bool:
    solid = text.replace(" ", "")
    return 15 <= len(solid) <= 34 and int("".join(str(int(each, 36)) for each in solid[4:] + solid[:4])) % 97 == 1
