"""The dates, times, amounts and counts that a sentence states, each with what it is about."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal, NamedTuple

from evaluations.language.dates import with_plain_dates
from evaluations.language.denials import without_denied
from evaluations.language.tokens import Token, tokens
from evaluations.language.value_words import groups_in, terms
from scenarios_app.spec.dates import MONTHS, WEEKDAYS

Kind = Literal["date", "weekday", "days_ahead", "time", "amount", "count", "hour_or_count"]
BOUND, DIFFERENCE = "bound", "difference"
WORDS_BEFORE, WORDS_AFTER = 12, 2
LONGEST_NUMBER = 15
_DAYS_AHEAD = {"today": 0, "tonight": 0, "tomorrow": 1}
_ISO_DATE = re.compile(r"(?<![\d-])(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)(?!\d)T?")
_NUMERIC_DATE = re.compile(r"(?<![\d/.])(?!24/7)(\d\d?)(?:/(\d\d?)(?:/(\d{4}|\d\d))?|\.(\d\d?)\.(\d{4})?)(?![\d/])")
_NUMERIC_WORD = re.compile(r"date(\d+)x(\d+)x(\d{4})?")


class Day(NamedTuple):
    """Parts that were left out are None."""

    day: int
    month: int | None = None
    year: int | None = None


class Stated(NamedTuple):
    """`readings` are all that it could mean. `counts` is what a count is of, and `about` any subject of its own."""

    kind: Kind
    readings: frozenset[Any]
    counts: frozenset[str] = frozenset()
    about: frozenset[str] = frozenset()
    follows_from: bool = False
    is_an_aside: bool = False  # in a further clause with a subject of its own: "and lunch is served at one"


class Sentence:
    def __init__(self, text: str, language: str) -> None:
        self.language = language
        heard = with_plain_dates(tokens(_with_dates_as_words(text, language), language), language)
        self.heard = without_denied(heard, language)
        self.words = [token.text for token in self.heard]

    @cached_property
    def subjects(self) -> frozenset[str]:
        return groups_in("subjects", self.words)

    @cached_property
    def recaps(self) -> bool:
        """It names the work, or holds little but values, as "Friday at eight, for two" does."""
        return self._recaps(self.words)

    def _recaps(self, words: list[str]) -> bool:
        plain = [word for word in words if word.isalpha()]
        others = [word for word in plain if not self._is_a_small_word(word) and not groups_in("counted", [word])]
        return len(others) <= 1 or terms("recaps", self.language).occurs_in(words)

    def values(self) -> Iterator[Stated]:
        for place in range(len(self.heard)):
            if found := self._value_at(place):
                before = self._clause_before(place)
                about = groups_in("subjects", [*before, self.words[place], *self._clause_after(place)])
                leads = self._leads(before)
                if any(terms("bounds", self.language).ends(lead) for lead in leads):
                    about |= {BOUND}
                if found.kind == "count" and terms("adds", self.language).occurs_in(before):
                    about |= {DIFFERENCE}
                follows_from = any(terms("from", self.language).ends(lead) for lead in leads)
                is_an_aside = terms("joins", self.language).occurs_in(before[:1]) and not self._recaps(before)
                yield found._replace(about=about, follows_from=follows_from, is_an_aside=is_an_aside)

    def _value_at(self, place: int) -> Stated | None:
        token = self.heard[place]
        if token.kind == "word":
            return self._day_named_at(place)
        if len(token.text) > LONGEST_NUMBER or token.unit == "%" or self._word(place - 1) in MONTHS:
            return None
        if self._next(place + 1) in terms("streets", self.language) and self._next(place) not in ("at", "on", ""):
            return None
        is_money = bool(token.unit) or self._next(place) in terms("currencies", self.language)
        if token.kind == "time":
            # "Twelve fifty" is read as a time, but beside a currency it is a price.
            return _one("amount", Decimal(token.text) / 100) if is_money else Stated("time", token.readings)
        if token.kind == "ordinal":
            return self._day_of_the_month_at(place)
        return self._amount_at(place) if is_money else self._number_at(place)

    def _day_named_at(self, place: int) -> Stated | None:
        word = self.words[place]
        if word in MONTHS and place + 1 < len(self.heard) and self.heard[place + 1].kind == "ordinal":
            numbers = [
                each.text for each in self.heard[place + 2 : place + 4] if each.kind == "number" and not each.unit
            ]
            years = [int(text) for text in numbers if re.fullmatch(r"20[1-4]\d", text)]
            return _one("date", Day(int(self.words[place + 1]), MONTHS.index(word) + 1, next(iter(years), None)))
        if numeric := _NUMERIC_WORD.fullmatch(word):
            first, second, year = int(numeric[1]), int(numeric[2]), int(numeric[3]) if numeric[3] else None
            orders = [(first, second), (second, first)] if self.language == "en" else [(first, second)]
            days = frozenset(Day(day, month, year) for day, month in orders if month <= 12 and day <= 31)
            return Stated("date", days) if days else None
        if word in WEEKDAYS:
            return _one("weekday", WEEKDAYS.index(word))
        if word == "tomorrow" and self._word(place - 1) == "after":
            return None
        if self.words[place : place + 3] == ["day", "after", "tomorrow"]:
            return _one("days_ahead", 2)
        # "I've booked that today" says when it was done, and "for today" when it is.
        if word == "today" and self._word(place - 1) not in terms("before_a_number", self.language):
            return None
        return _one("days_ahead", _DAYS_AHEAD[word]) if word in _DAYS_AHEAD else None

    def _day_of_the_month_at(self, place: int) -> Stated | None:
        text = self.words[place]
        is_a_day = self._word(place - 1) in terms("before_a_day", self.language) and self._stands_alone(place)
        return _one("date", Day(int(text))) if is_a_day and text.isdecimal() and 1 <= int(text) <= 31 else None

    def _amount_at(self, place: int) -> Stated:
        """In "12 euros 50", the second number may be the cents."""
        whole = abs(Decimal(self.words[place]))
        cents = [Decimal(text) / 100 for text in self.words[place + 2 : place + 4] if re.fullmatch(r"\d\d?", text)]
        return Stated("amount", frozenset({whole, *(whole + each for each in cents[:1])}))

    def _number_at(self, place: int) -> Stated | None:
        text, before, language = self.words[place], self._word(place - 1), self.language
        if not text.isdecimal() or (
            place and self.heard[place - 1].kind == "number" and not self.heard[place].after_pause
        ):
            return None
        number = int(text)
        counted = self.words[place + 1 : place + 3] if self._next(place) == "of" else [self._next(place)]
        if counts := groups_in("counted", counted):
            return Stated("count", frozenset({number}), counts)
        if not self._stands_alone(place):
            return None
        if terms("before_a_party", language).ends(self.words[max(place - 2, 0) : place]):
            return Stated("count", frozenset({number}), frozenset({"people"}))
        if before in terms("before_an_hour", language) and number <= 24:
            return Stated("time", hours_meant_by(number))
        if before in terms("before_a_number", language) and number <= 24:
            return Stated("hour_or_count", frozenset({number}), frozenset({"people"}))
        return self._day_of_the_month_at(place) if language != "en" else None

    def _stands_alone(self, place: int) -> bool:
        """Not so in "at 5 Main Street", "for 2 hours" or "the 3rd floor"."""
        if place + 1 < len(self.heard) and self.heard[place + 1].kind == "number":
            return self.heard[place + 1].after_pause and bool(groups_in("counted", [self._next(place + 1)]))
        after = self._next(place)
        return not after or after in terms("after_a_number", self.language) or after in (*WEEKDAYS, *_DAYS_AHEAD)

    def _clause_before(self, place: int) -> list[str]:
        """A clause of only values, as in "open on Monday and Friday", goes on from the one before."""
        start, has_a_subject = place, False
        while start > max(place - WORDS_BEFORE, 0):
            begins_here = self.heard[start].after_pause or self.words[start] in terms("joins", self.language)
            if begins_here and has_a_subject:
                break
            start -= 1
            has_a_subject |= self.heard[start].kind == "word" and not self._is_a_small_word(self.words[start])
        return self.words[start:place]

    def _clause_after(self, place: int) -> list[str]:
        after: list[str] = []
        for token in self.heard[place + 1 : place + 2 + WORDS_AFTER]:
            if token.after_pause or token.text in terms("joins", self.language):
                break
            after.append(token.text)
        return after if after and after[0] in terms("currencies", self.language) else after[:WORDS_AFTER]

    def _leads(self, before: list[str]) -> list[list[str]]:
        """The words before a value, and the same with each small word at their end taken off."""
        leads = [before]
        while leads[-1] and (leads[-1][-1] in terms("linking", self.language) or leads[-1][-1] in WEEKDAYS):
            leads.append(leads[-1][:-1])
        return leads

    def _is_a_small_word(self, word: str) -> bool:
        tables = ("linking", "joins", "currencies", "empty")
        return word in (*MONTHS, *WEEKDAYS, *_DAYS_AHEAD) or any(word in terms(each, self.language) for each in tables)

    def _word(self, place: int) -> str:
        return self.words[place] if 0 <= place < len(self.words) else ""

    def _next(self, place: int) -> str:
        following: list[Token] = self.heard[place + 1 : place + 2]
        return following[0].text if following and not following[0].after_pause else ""


def hours_meant_by(number: int) -> frozenset[tuple[int, int]]:
    return frozenset({(number % 24, 0), ((number + 12) % 24, 0)} if 0 < number <= 12 else {(number % 24, 0)})


def _one(kind: Kind, reading: Any) -> Stated:
    return Stated(kind, frozenset({reading}))


def _with_dates_as_words(text: str, language: str) -> str:
    """A date in digits becomes one word, so that its parts are not taken for other numbers."""

    def iso(found: re.Match[str]) -> str:
        return f"{MONTHS[int(found[2]) - 1]} {int(found[3])}th {found[1]} "

    def numeric(found: re.Match[str]) -> str:
        year = found[3] or found[5] or ""
        is_a_date = found[2] or year or language == "de"  # elsewhere, "8.10." is a price or a time that ends a sentence
        return f"date{found[1]}x{found[2] or found[4]}x{'20' * (len(year) == 2)}{year}" if is_a_date else found[0]

    return _NUMERIC_DATE.sub(numeric, _ISO_DATE.sub(iso, text))
