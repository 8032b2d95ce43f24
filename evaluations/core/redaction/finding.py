"""What to hide in one text. A number is known by its shape, by what was asked, or by having been hidden before."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from evaluations.core.redaction.numbers import HIDDEN_DIGIT, HIDDEN_LETTER, Run, is_iban, parts_of_cards, runs_in
from scenarios_app.spec.values import compiled

SHOWN_OF_A_CARD = 4
CUE_WITHIN = 60
ANY_CUE = (
    r"card.?(?:number|details|no\b)|(?:credit|debit).card|(?:number|digits) on (?:the|your) (?:front|card)"
    r"|long number|cv[vc]2?|security.code|(?:digits?|code) on the back|pin|pass.?(?:code|word)"
    r"|(?:one.time|verification).code|(?:your|my) social|social.security|ssn|routing.number|sort.code|bank.account|iban"
)
CUE = re.compile(rf"(?<![a-z])(?:{ANY_CUE})(?![a-z])", re.I)
_ONLY_THE_END = re.compile(r"\b(?:end(?:s|ing)(?: in| with)?|last (?:four|4)\b[^.?!\d]{0,30})\W*$", re.I)
_NOT_BEFORE = re.compile(r"[$£€+]$|\d[.:]$")
_NOT_AFTER = re.compile(r" ?(?:dollars|pounds|euros|cents|percent|%|[ap]\.?m\b|o'clock)|:\d", re.I)
_DATE_OR_AMOUNT = re.compile(r"\d{4}-\d\d-\d\d|\d{1,3}(?:,\d{3})*\.\d\d|\d?\.\d+")
_PHONE_FIRST = re.compile(r"\d{3}\D+\d{3}\D+\d{4}\b")
_SOCIAL_SECURITY = re.compile(r"\d{3}-\d\d-\d{4}")
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b")


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def hidden(text: str) -> str:
    return re.sub(r"[^\W\d_]", HIDDEN_LETTER, re.sub(r"\d", HIDDEN_DIGIT, text))


def applied(text: str, edits: Iterable[Edit], offset: int = 0) -> str:
    """`text` begins at `offset` in the text that the edits were found in."""
    characters = list(text)
    for start, end, replacement in edits:
        for place in range(max(start, offset), min(end, offset + len(text))):
            characters[place - offset] = replacement if place == start else ""
    return "".join(characters)


class Finder:
    """For one call, read in order, so that a number which is read back or passed to a tool is hidden there too."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns, self._known = patterns, set[str]()
        self._runs_by_text: dict[str, list[Run]] = {}

    def _runs(self, text: str) -> list[Run]:
        if text not in self._runs_by_text:
            self._runs_by_text[text] = list(runs_in(text))
        return self._runs_by_text[text]

    def learn_cards(self, said: Iterable[str]) -> None:
        """From all that one speaker said, before any of it is edited."""
        self._known.update(parts_of_cards(run for text in said for run in self._runs(text)))

    def edits(self, text: str, *, was_asked: bool = False, is_spoken: bool = False) -> list[Edit]:
        edits = [edit for run in self._runs(text) for edit in self._in_run(text, run, was_asked, is_spoken)]
        spans = [(found.start() + 4, found.end()) for found in _IBAN.finditer(text) if is_iban(found[0])]
        spans += [found.span() for pattern in self._patterns for found in compiled(pattern).finditer(text)]
        return edits + [Edit(n, n + 1, hidden(text[n])) for start, end in spans for n in range(start, end)]

    def _in_run(self, text: str, run: Run, was_asked: bool, is_spoken: bool) -> Iterator[Edit]:
        digits, written = run.digits, text[run.start : run.end]
        before = text[max(run.start - CUE_WITHIN, 0) : run.start]
        if len(digits) < 3 or _DATE_OR_AMOUNT.fullmatch(written):
            return
        card_end = None if before.endswith("+") else run.card_end()
        # One misheard digit spoils the checksum, and leaves the rest worth stealing.
        if (
            not card_end
            and is_spoken
            and len(digits) in (15, 16)
            and digits[0] in "23456"
            and not _PHONE_FIRST.match(written)
        ):
            card_end = len(digits)
        if not card_end and not _SOCIAL_SECURITY.fullmatch(written):
            is_plain = (is_spoken and _NOT_BEFORE.search(before)) or _NOT_AFTER.match(text, run.end)
            if is_plain or _ONLY_THE_END.search(before):
                return
            if not (was_asked or digits in self._known or CUE.search(re.split(r"[.?!]\s(?=\D)", before)[-1])):
                return
        self._known |= {digits, digits[:card_end]}
        if card_end:  # it may be read back in groups
            self._known |= {digits[end - 4 : end] for end in range(card_end - SHOWN_OF_A_CARD, 3, -4)}
        place = 0
        for piece in run.pieces:
            if not (card_end and card_end - SHOWN_OF_A_CARD <= place <= card_end - max(len(piece.digits), 1)):
                yield Edit(piece.start, piece.end, HIDDEN_DIGIT * len(piece.digits))
            place += len(piece.digits)
