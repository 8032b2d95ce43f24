"""Dates in one form, whatever their language and order: "the 14th of Oct" and "14 de octubre" read "october 14th"."""

from collections.abc import Iterator
from functools import cache

from evaluations.language.tokens import Token
from evaluations.language.value_words import terms
from scenarios_app.spec.dates import MONTHS

MONTH_OF = {name: month for month in MONTHS for name in (month, month[:3])} | {"sept": "september"}


def with_plain_dates(heard: list[Token], language: str) -> list[Token]:
    is_english = language[:2].lower() == "en"
    if not is_english:
        heard = list(_with_english_days(heard, language))
    for index, token in enumerate(heard):
        if token.kind != "word" or not (month := MONTH_OF.get(token.text)) or not (is_english or token.text == month):
            continue
        after = index + 1 + ([t.text for t in heard[index + 1 : index + 2]] == ["the"])
        before = index - 1 - (index > 0 and heard[index - 1].text in ("of", "de", "di"))
        day_follows = after < len(heard) and _is_day(heard[after]) and not heard[after].after_stop
        day_leads = before >= 0 and _is_day(heard[before]) and not token.after_stop
        if day_follows and (is_english or not day_leads):
            heard[index : after + 1] = [token._replace(text=month), _day(heard[after])]
        elif day_leads and (month != "may" or not is_english or before < index - 1 or heard[before].kind == "ordinal"):
            heard[before : index + 1] = [heard[before]._replace(kind="word", text=month), _day(heard[before])]
    return heard


def _with_english_days(heard: list[Token], language: str) -> Iterator[Token]:
    words, place = [token.text for token in heard], 0
    while place < len(heard):
        phrase = terms("near_days", language).at(words, place) or (words[place],)
        english = _english(language).get(phrase)
        if english == ("tomorrow",) and place and words[place - 1] in terms("before_morning", language):
            english = None
        yield heard[place]._replace(text=english[0]) if english else heard[place]
        yield from (Token("word", word) for word in (english or ())[1:])
        place += len(phrase)


@cache
def _english(language: str) -> dict[tuple[str, ...], tuple[str, ...]]:
    return {
        own: word
        for table in ("months", "weekdays", "near_days")
        for own, word in zip(terms(table, language).phrases, terms(table, "en").phrases, strict=False)
    }


def _is_day(token: Token) -> bool:
    return token.kind in ("number", "ordinal") and token.text.isdecimal() and len(token.text) <= 2


def _day(token: Token) -> Token:
    return Token("ordinal", token.text, said_plain=token.kind == "number")
