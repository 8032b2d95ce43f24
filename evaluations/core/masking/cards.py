"""Numbers that give themselves away, asked for or not: cards, IBANs and US social security numbers."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from evaluations.core.masking.folding import FOLDED_DIGIT
from evaluations.core.masking.numbers import Run, Span
from evaluations.core.masking.ordinary import is_an_ending
from evaluations.core.masking.passage import Passage
from scenarios_app.spec.values import compiled

SHOWN_OF_A_CARD = 4
SHORTEST_CARD = 14
FEWEST_MARKS_OF_A_CARD = SHORTEST_CARD - SHOWN_OF_A_CARD
FEWEST_WORDS_OF_A_CARD = 4
SHORTEST_SHAPE = 11  # characters, in a social security number
_LENGTHS = (16, 15, 14, 19)
_ISSUERS = r"4\d|5[0-8]|2[2-7]|35|6\d|8[12]"  # of cards with 16 or 19 digits
_CARD = re.compile(rf"(?:{_ISSUERS})\d{{14}}(?:\d{{3}})?|3[47]\d{{13}}|3[0689]\d{{12}}")
_MISCOUNTED = re.compile(rf"(?:{_ISSUERS}|3[47])\d{{12,22}}")
_WITH_AN_EXPONENT = re.compile(r"\b(?P<figures>\d[.,]\d{11,18})e\+?0?(?P<power>1[3-8])\b")
_EXPIRY_AND_CODE = re.compile(r"(?:0[1-9]|1[0-2])(?:20)?\d\d(?:\d{3,4})?")
_FRACTION = re.compile(r"\d{1,3}\.\d+")
_PHONE_FIRST = re.compile(r"\d{3}\D+\d{3}\D+\d{4}\b")
_SOCIAL_SECURITY = re.compile(r"\d{3}-\d\d-\d{4}")
_IBAN = re.compile(r"(?<![a-z0-9])[a-z]{2}\d\d(?:[ -]?[a-z0-9]){11,30}")
_MANY_FIGURES = rf"(?:[\d{FOLDED_DIGIT}][^a-z0-9:$]{{0,6}}(?:[a-z]{{1,7}}[ ,.]{{1,4}})?){{{SHORTEST_CARD}}}"
_OTHER_SHAPES = r"\d{11}e|\d{3}-\d\d-\d{4}|\b[a-z]{2}\d\d[ -]?\w{4}[ -]?\d"


def may_be_in(text: str) -> bool:
    """A quick test of a folded text for enough figures."""
    return bool(compiled(f"{_MANY_FIGURES}|{_OTHER_SHAPES}").search(text.encode()))


def hide_in(passage: Passage) -> None:
    passage.hide(_ibans(passage.text))
    passage.hide(_cards_with_an_exponent(passage.text))
    for run in passage.runs:
        written = passage.text[run.start : run.end]
        marks = run.digits.count(FOLDED_DIGIT)
        if marks >= FEWEST_MARKS_OF_A_CARD and len(run.digits) - marks <= SHOWN_OF_A_CARD:
            passage.add_card(run)
        elif _SOCIAL_SECURITY.fullmatch(written) and not passage.label_of(run):
            passage.hide_run(run)
        elif _FRACTION.fullmatch(written) or passage.text.endswith("+", 0, run.start) or run.start in passage.edits:
            continue
        elif place := next(places_among([piece.digits for piece in run.pieces]), None):
            hide_card(passage, run, place[1])


def hide_card(passage: Passage, run: Run, end: int) -> None:
    is_corrected = len(passage.runs) > 1 and passage.has_a_correction  # so its end may not be the card's
    passage.hide_run(run, shown=range(0) if is_corrected else range(end - SHOWN_OF_A_CARD, end))
    passage.add_card(run)


def places_among(groups: Sequence[str]) -> Iterator[Span]:
    """Where cards lie in the joined groups. One begins with a group, and ends with one or before its expiry date."""
    digits = "".join(groups)
    breaks = list(accumulate(map(len, groups), initial=0))
    ends = set(breaks)
    for start in breaks if len(digits) >= SHORTEST_CARD else ():
        for end in (start + length for length in _LENGTHS):
            if end <= len(digits) and is_card(digits[start:end]):
                group_end = next((place for place in range(end, end + 11) if place in ends), None)
                if group_end == end or (group_end and _EXPIRY_AND_CODE.fullmatch(digits, end, group_end)):
                    yield start, end


def is_all_a_card(digits: str) -> bool:
    """With nothing else but its expiry date and security code."""
    return len(digits) >= SHORTEST_CARD and next(places_among([digits]), None) is not None


def shows_only_an_ending(passage: Passage, run: Run) -> bool:
    """Like "Visa ending in 4242" or "**** 4242"."""
    is_starred = passage.text.endswith(("**", "xx", "** ", "xx ", "**-", "xx-"), 0, run.start)
    return is_an_ending(passage.text, run) or (is_starred and len(run.digits) <= SHOWN_OF_A_CARD)


def could_be_a_card(passage: Passage, first: Run) -> bool:
    """By how it begins, for a number whose checksum a misheard digit or a correction may have spoilt."""
    return first.digits[0] in f"23456{FOLDED_DIGIT}" and not begins_like_a_phone(passage, first)


def could_be_miscounted(groups: Sequence[str]) -> bool:
    """Recognition drops and doubles digits. Groups of 7 to 10 are rather a list of ids or telephone numbers."""
    return bool(_MISCOUNTED.fullmatch("".join(groups))) and not any(7 <= len(group) <= 10 for group in groups)


def begins_like_a_phone(passage: Passage, run: Run) -> bool:
    return passage.text.endswith("+", 0, run.start) or bool(_PHONE_FIRST.match(passage.text, run.start))


def is_card(number: str) -> bool:
    return bool(_CARD.fullmatch(number)) and passes_luhn(number)


def passes_luhn(number: str) -> bool:
    doubled = (sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(number)))
    return sum(doubled) % 10 == 0


def _cards_with_an_exponent(text: str) -> Iterator[Span]:
    """A card that went through a float, like 4.111111111111111e+15, which leaves out zeros at the end."""
    for found in _WITH_AN_EXPONENT.finditer(text):
        digits = re.sub(r"\D", "", found["figures"]).rstrip("0")
        if is_card(digits.ljust(int(found["power"]) + 1, "0")):
            yield found.span("figures")


def _ibans(text: str) -> Iterator[Span]:
    """All but the country and the check digits. Words may follow one, so each possible end is tried."""
    for found in _IBAN.finditer(text):
        ends = [found.start() + group.end() for group in re.finditer(r"[a-z0-9]+", found[0])]
        for end in ends:
            if not text[end : end + 1].isalnum() and _is_iban(re.sub("[ -]", "", text[found.start() : end])):
                yield found.start() + 4, end
                break


def _is_iban(solid: str) -> bool:
    if len(solid) < 15 or sum(map(str.isdigit, solid)) < 12:
        return False
    return int("".join(str(int(each, 36)) for each in solid[4:] + solid[:4])) % 97 == 1
