"""Was a value said? Whole words only, with numbers, times, dates and codes matched however they are spoken."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import pairwise
from typing import Any

from evaluations.language.dates import MONTH_OF, with_plain_dates
from evaluations.language.denials import denies, without_denied
from evaluations.language.tokens import Token, folded, tokens
from scenarios_app.spec.dates import MONTHS, WEEKDAYS
from scenarios_app.spec.values import compiled, matcher_of

SHORTEST_CODE = 3
REACH_OF_A_DENIAL = 100  # characters
_BEFORE_AN_HOUR = {"at", "around", "about", "by", "for", "to", "until", "from", "las", "um", "a", "alle", "as", "om"}
_COUNTED = {"people", "guests", "persons", "adults", "diners", "of", "days", "dollars", "minutes", "items"}


@dataclass(frozen=True)
class Listener:
    """Knows the call's language, and its date, so that "tomorrow" can stand for one.

    Values may also be written in `authors_language`. With `skips_denied`, "six, not seven" holds no seven.
    """

    language: str = "en"
    today: date | None = None
    authors_language: str | None = None
    skips_denied: bool = False

    def hears(self, value: Any, text: str) -> bool:
        match matcher_of(value):
            case "$one_of", choices:
                return any(self.hears(choice, text) for choice in choices)
            case "$pattern", pattern:
                return bool(compiled(pattern).search(text))
        words, other = str(value).strip(), self.authors_language
        return self._hears_words(words, self.language, text) or bool(other and self._hears_words(words, other, text))

    def is_plain(self, value: Any) -> bool:
        """Is it words alone, with no number, date or code?"""
        languages = {self.language, self.authors_language or self.language}
        return isinstance(value, str) and all(plain_words(value, each) for each in languages)

    def _hears_words(self, value: str, written_in: str, text: str) -> bool:
        if plain := plain_words(value, written_in):
            for found in plain.finditer(folded(text)):
                if not (self.skips_denied and _only_denies(value, _led_into(found), self.language)):
                    return True
            return False
        heard: Sequence[Token] = _heard(text, self.language)
        if self.skips_denied and not _is_a_denial(value, self.language):
            heard = without_denied(heard, self.language)
        if day := _iso_date(value):
            return self._hears_day(day, heard)
        return _occurs(_wanted(value, written_in), heard)

    def _hears_day(self, day: date, heard: Sequence[Token]) -> bool:
        """A date that is said in full settles it: "Wednesday the 21st" is not this Wednesday."""
        month = MONTHS[day.month - 1]
        named = [
            index
            for index, token in enumerate(heard[:-1])
            if token.text in MONTHS and heard[index + 1].kind == "ordinal"
        ]
        for index in named:
            year = next(
                (
                    t.text
                    for t in heard[index + 2 : index + 3]
                    if re.fullmatch(r"(19|20)\d\d", t.text) and t.kind == "number"
                ),
                day.year,
            )
            if (heard[index].text, int(heard[index + 1].text), int(year)) == (month, day.day, day.year):
                return True
        if any(_occurs(_heard(form, self.language), heard) for form in (day.isoformat(), f"{day.month}/{day.day}")):
            return True
        ahead = (day - self.today).days if self.today else -1
        ordinals = [token.text for before, token in pairwise(heard) if token.kind == "ordinal" and before.text == "the"]
        if named or (0 <= ahead < 28 and str(day.day) in ordinals):
            return not named
        words = " ".join(token.text for token in heard)
        nearby = {
            0: r"(?<!help you )(?<!with )(?<!do for you )(?<!calling )(?<!else )today|tonight|this evening",
            1: r"(?<!day after )tomorrow",
        }
        weekday = rf"{WEEKDAYS[day.weekday()]}(?! the \d)" if 0 < ahead <= 7 else None
        return any(re.search(rf"\b(?:{form})\b", words) for form in (nearby.get(ahead), weekday) if form)


def _is_a_denial(value: str, language: str) -> bool:
    """As "not available" is, so that it is not looked for among what is left undenied."""
    return denies(_heard(value, language), language)


@lru_cache(maxsize=1024)
def _only_denies(value: str, text: str, language: str) -> bool:
    wanted, heard = _heard(value, language), _heard(text, language)
    is_denied = _occurs(wanted, heard) and not _occurs(wanted, without_denied(heard, language))
    return is_denied and not _is_a_denial(value, language)


def _led_into(found: re.Match[str]) -> str:
    """With the words before it in its sentence, since a denial reaches no further."""
    before = found.string[max(found.start() - REACH_OF_A_DENIAL, 0) : found.start()]
    return before.rpartition(". ")[2] + found[0]


def _iso_date(value: str) -> date | None:
    try:
        return date.fromisoformat(value) if re.fullmatch(r"\d{4}-\d\d-\d\d", value) else None
    except ValueError:
        return None


@lru_cache(maxsize=2048)
def plain_words(value: str, language: str) -> re.Pattern[str] | None:
    """Most phrases hold no number, date or code, and a pattern finds those without reading all the others."""
    words = re.findall(r"[^\W_]+", folded(value))
    if not all(word.isascii() and word.isalpha() and word not in (*MONTH_OF, "tomorrow") for word in words):
        return None
    if not words or words != [token.text for token in tokens(value, language)]:
        return None
    first, rest = words[0], "".join(rf"[\W_]+{word}" for word in words[1:])
    return re.compile(rf"{first}(?<![^\W_]{first}){rest}(?![^\W_])")


@lru_cache(maxsize=512)
def _heard(text: str, language: str) -> tuple[Token, ...]:
    return tuple(with_plain_dates(tokens(text, language), language))


def _wanted(value: str, language: str) -> tuple[Token, ...]:
    """An author's 10:00 is on the 24-hour clock, where a spoken "10:00" could be either."""
    found = _heard(value, language)
    if (clock := re.fullmatch(r"(\d\d):(\d\d)", value)) and found[0].kind == "time":
        return (found[0]._replace(readings=frozenset({(int(clock[1]) % 24, int(clock[2]))})),)
    return found


def _occurs(wanted: Sequence[Token], heard: Sequence[Token]) -> bool:
    if not wanted:
        return False
    starts = range(len(heard) - len(wanted) + 1)
    if wanted[0].kind == "word":
        starts = [start for start in starts if heard[start].text == wanted[0].text]  # type: ignore[assignment]
    for start in starts:
        if all(_same(token, heard, start + offset) for offset, token in enumerate(wanted)):
            alone = len(wanted) == 1 and wanted[0].kind == "number"
            if not (alone and _in_digit_string(heard, start)) and not _is_another_day(wanted, heard, start):
                return True
    return _spelled_out(wanted, heard)


def _is_another_day(wanted: Sequence[Token], heard: Sequence[Token], start: int) -> bool:
    before = [token.text for token in heard[max(start - 2, 0) : start]]
    return wanted[0].text == "tomorrow" and before == ["day", "after"]


def _same(wanted: Token, heard: Sequence[Token], index: int) -> bool:
    token = heard[index]
    if wanted.kind == token.kind:
        return bool(wanted.readings & token.readings) if token.kind == "time" else wanted.text == token.text
    if (wanted.kind, token.kind) == ("number", "time"):
        whole, _, cents = wanted.text.partition(".")
        if cents:  # "twelve fifty" is also a price
            return token.text == f"{whole}{cents:0<2}"
        return any(minute == 0 and whole in (str(hour), str(hour % 12 or 12)) for hour, minute in token.readings)
    if (wanted.kind, token.kind) == ("time", "number"):
        sounds_like_an_hour = (index == 0 or heard[index - 1].text in _BEFORE_AN_HOUR) and not (
            index + 1 < len(heard) and heard[index + 1].text in _COUNTED and not heard[index + 1].after_stop
        )
        is_a_party = index > 1 and (heard[index - 2].text, heard[index - 1].text) == ("table", "for")
        return sounds_like_an_hour and not is_a_party and _same(token, [wanted], 0)
    if (wanted.kind, token.kind) == ("number", "ordinal"):
        return wanted.text == token.text and token.said_plain
    return False


def _joined(heard: Sequence[Token], index: int) -> bool:
    """Does the number at `index` run on from a number before it?"""
    if not 0 < index < len(heard):
        return False
    return heard[index].kind == heard[index - 1].kind == "number" and not heard[index].after_stop


def _in_digit_string(heard: Sequence[Token], index: int) -> bool:
    left, right = _joined(heard, index), _joined(heard, index + 1)
    return (left and (right or _joined(heard, index - 1))) or (right and _joined(heard, index + 2))


def _spelled_out(wanted: Sequence[Token], heard: Sequence[Token]) -> bool:
    """A code or long number said in pieces: "R, one oh oh one" is R1001."""
    code = "".join(token.text for token in wanted)
    if price := re.fullmatch(r"(\d+)\.(\d\d?)", code):  # "forty-five ninety-nine"
        pairs = ((first.text, second.text) for first, second in pairwise(heard) if not second.after_stop)
        return (price[1], price[2].ljust(2, "0")) in pairs
    if (
        len(code) < SHORTEST_CODE
        or not any(map(str.isdigit, code))
        or any(t.kind in ("time", "ordinal") for t in wanted)
    ):
        return False
    for start in range(len(heard)):
        rest, end = code, start
        while end < len(heard) and rest.startswith(heard[end].text):
            rest, end = rest[len(heard[end].text) :], end + 1
        if rest or _joined(heard, start) or _joined(heard, end):
            continue
        pieces = heard[start:end]
        # Two numbers side by side are too easily unrelated: "for 7, 12 seats" is not 712.
        if len(pieces) > 2 or not code.isdecimal() or (len(pieces) == 2 and not pieces[1].after_stop):
            return True
        if len(pieces) == 1 and (pieces[0].kind == "time" or len(code) > 6):
            return True
    return False
