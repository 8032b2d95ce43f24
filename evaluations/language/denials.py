"""Values that are named only to be denied: "six, not seven", "never closed", "instead of Friday"."""

from collections.abc import Sequence

from evaluations.language.tokens import Token
from evaluations.language.value_words import terms
from scenarios_app.spec.dates import MONTHS, WEEKDAYS

DENIED = "\N{EN DASH}"
MOST_LINKING_WORDS = 4
_OR = {"or", "o", "oder", "ou", "of"}


def denies(heard: Sequence[Token], language: str) -> bool:
    return terms("denies", language).occurs_in([token.text for token in heard])


def without_denied(heard: Sequence[Token], language: str) -> list[Token]:
    """A denial reaches only the value next to it, so "don't forget your passport" still has the passport."""
    words, kept = [token.text for token in heard], list(heard)
    for start in range(len(heard)):
        if (denial := terms("denies", language).at(words, start)) and _is_a_denial(heard, start, language):
            first = _past_linking_words(heard, words, start + len(denial), language)
            for place in _value_at(heard, first):
                kept[place] = Token("word", DENIED, heard[place].after_stop, after_pause=heard[place].after_pause)
    return kept


def _is_a_denial(heard: Sequence[Token], place: int, language: str) -> bool:
    word, before = heard[place].text, heard[place - 1].text if place else ""
    if before in terms("suggests", language) and not heard[place].after_pause:
        return False
    if word == "t":
        return before.endswith("n")
    if word == "no" and language.startswith("en"):
        # "No seven is fine" has lost a comma, and "booking no 7" is a number.
        after = heard[place + 1 : place + 2]
        return all(token.kind == "word" and token.text not in terms("linking", language) for token in after)
    return True


def _past_linking_words(heard: Sequence[Token], words: list[str], place: int, language: str) -> int:
    for _ in range(MOST_LINKING_WORDS):
        if place < len(heard) and not heard[place].after_pause:
            place += len(terms("linking", language).at(words, place))
    return place


def _value_at(heard: Sequence[Token], first: int) -> range:
    """A date, a code said in pieces and "six or seven" are each denied whole."""
    if first >= len(heard) or heard[first].after_pause:
        return range(0)
    end = first + 1
    while end < len(heard) and not heard[end].after_pause:
        last, token = heard[end - 1], heard[end]
        is_a_date = token.kind == "ordinal" or (last.text in WEEKDAYS and token.text in MONTHS)
        if is_a_date or last.kind == token.kind == "number":
            end += 1
        elif token.text in _OR and last.kind != "word" and end + 1 < len(heard) and heard[end + 1].kind != "word":
            end += 2
        else:
            break
    return range(first, end)
