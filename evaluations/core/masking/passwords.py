"""The letters of a password or a code: words, letters that are spelt out, and those among its digits."""

import re

from evaluations.core.masking import topics
from evaluations.core.masking.code_cues import PASSWORDS
from evaluations.core.masking.folding import words_in
from evaluations.core.masking.number_words import JOINERS
from evaluations.core.masking.numbers import Span
from evaluations.core.masking.passage import Passage
from evaluations.core.masking.vocabulary import CORRECTIONS, IS, NO_PASSWORD, PROMPTS, REQUESTS, UNITS, UNSETTLED

LEAD_IN = rf"(?:[a-z]+, )?(?:(?:[a-z]{{1,4}}[ '])?{IS.pattern} )?"  # like "Sure, it's"
_WORD = "[a-z]{3,40}"
_END_OF_A_CLAUSE = rf"[.,!]|$| (?:{'|'.join(sorted(JOINERS))}) "
_STATED = re.compile(rf"\b{PASSWORDS.pattern} {IS.pattern}:? (?P<words>{_WORD})(?={_END_OF_A_CLAUSE})")
_BARE_ANSWER = re.compile(rf"{LEAD_IN}(?P<words>{_WORD}(?: {_WORD}){{0,2}})[.!]?")
_TALK = (NO_PASSWORD, CORRECTIONS, PROMPTS)
_TALK_AMONG_WORDS = (*_TALK, REQUESTS, UNITS, UNSETTLED)
_MIXED_WORD = re.compile(r"\b(?:(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{4,40}|[a-z]{1,4}-\d{3,12})\b")
_LETTER = r"(?<![\w'])[a-z](?![\w'])"
_WITH_AN_EXAMPLE = re.compile(r"(?<![\w'])([a-z]) (?:as in|for|like|de|como|comme|wie|come|di|van|som) \1[a-z]+")
_SPELT_OUT = re.compile(rf"{_LETTER}(?:[ ,.-]{{1,3}}{_LETTER}){{2,}}")
# A capital letter, or what recognition writes for a digit. "I" is rather the caller.
_LIKE_A_DIGIT = re.compile(r"(?<![\w'’])(?:[A-HJ-Z]|(?i:for|too?|ate|won))(?![\w'’])")


def hide_words(turn: Passage, *, is_awaited: bool) -> None:
    """A password of letters alone, which is the whole answer or follows "my password is"."""
    found = [*_STATED.finditer(turn.text), _BARE_ANSWER.fullmatch(turn.text) if is_awaited else None]
    for each in filter(None, found):
        if not _is_talk(words_in(each["words"])) and each.start("words") not in turn.edits:
            turn.hide([each.span("words")])


def _is_talk(words: list[str]) -> bool:
    talk = _TALK if len(words) == 1 else _TALK_AMONG_WORDS
    return any(word in wording for word in words for wording in talk)


def hide_letters(turn: Passage, span: Span, *, is_awaited: bool) -> None:
    """Call it after the digits are hidden. Where a code `is_awaited`, a short answer needs none of those."""
    is_the_answer = is_awaited and not topics.names_another_number(turn.text, None)
    for word in _MIXED_WORD.finditer(turn.text, *span):
        is_partly_hidden = any(place in turn.edits for place in range(*word.span()))
        if is_partly_hidden or (turn.is_dictation and (is_the_answer or turn.edits)):
            turn.hide([word.span()])
    if not is_the_answer:
        return
    for pattern in (_WITH_AN_EXAMPLE, _SPELT_OUT):
        turn.hide(found.span() for found in pattern.finditer(turn.text, *span))
    turn.hide([found.span() for found in _LIKE_A_DIGIT.finditer(turn.written, *span) if _is_among_digits(turn, found)])


def _is_among_digits(turn: Passage, word: re.Match[str]) -> bool:
    """On each side of it is something hidden, or the end of the turn."""
    before = _nearest(turn, range(word.start() - 1, -1, -1))
    after = _nearest(turn, range(word.end(), len(turn.text)))
    sides = [place for place in (before, after) if place is not None]
    return bool(sides) and all(place in turn.edits for place in sides)


def _nearest(turn: Passage, places: range) -> int | None:
    return next((place for place in places if turn.text[place] not in " ,.-"), None)
