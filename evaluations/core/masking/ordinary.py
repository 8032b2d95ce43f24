"""Numbers that show what they are: amounts, times, dates, house numbers, identifiers, and those with a label."""

import re
from functools import lru_cache

from evaluations.core.masking.folding import FOLDED_DIGIT
from evaluations.core.masking.numbers import Piece, Run
from evaluations.core.masking.vocabulary import (
    ARTICLES,
    CUES,
    ENDING,
    IS,
    LABELS,
    MONTHS,
    NUMBER,
    SECRETS,
    UNITS,
    Subject,
)

NEARBY = 60  # characters
LONGEST_QUANTITY = 7
LONGEST_IDENTIFIER = 10
_DAY = r"(?:[012]?\d|3[01])(?:st|nd|rd|th)?"
_WRITTEN = re.compile(
    rf"""(?<![\d.])(?:
        (?:19|20)\d\d-[01]\d-[0-3]\d(?:t\d\d:\d\d)? | {_DAY}[/.-]{_DAY}[/.-](?:19|20)\d\d
      | [012]?\d:[0-5]\d(?::\d\d)? | \d\d?(?:st|nd|rd|th)\b | (?<=\n)\d\d?(?=\.\ \D)
      | (?<=\$)\ ?\d{{1,7}}(?:[,.]\d{{2,3}})* | (?<!,)\d{{1,3}}(?:,\d{{3}}){{0,2}}\.\d\d | \d{{1,3}}\.\d{{5,}}
      | \d{{1,5}}\ (?:[a-z]+\ ){{1,2}}(?:street|avenue|road|lane|drive|boulevard)\b
      | \b{MONTHS.pattern}\.?\ {_DAY}(?:,?\ (?:19|20)\d\d)?
      | {_DAY}\.?\ (?:of\ |de\ )?{MONTHS.pattern}\b(?:,?\ (?:de\ )?(?:19|20)\d\d)?
    )(?![.]?\d)""",
    re.VERBOSE,
)
_UNIT = re.compile(rf"[ -]?(?:[$%](?! ?\d)|{UNITS.pattern}\b)")
_COUNT_OF_DIGITS = re.compile(r"(?:first|next|last) \w+(?:\?| are| is)")
_LINKING_WORD = f"(?:{NUMBER.pattern}|{IS.pattern}(?: {ARTICLES.pattern})?|digits)"
_LINK = rf"(?P<link>(?:[ :#.'_-]+{_LINKING_WORD})*)[ :#=>\"'-]*(?:[a-z]{{1,3}}-?)??$"
_LABEL = re.compile(rf"\b(?:{LABELS.pattern}|{CUES[Subject.PHONE].pattern}){_LINK}")
_ENDING = re.compile(rf"\b{ENDING.pattern}{_LINK}")
_PREFIX = re.compile(r"(?:[A-Z]{2,}-?|[A-Za-z]_)$")
_CLAUSE_BREAK = re.compile(rf"[\d{FOLDED_DIGIT}.,;?!]")


def without_quantities(text: str, runs: list[Run]) -> list[Run]:
    """The runs, less their amounts, times, dates and house numbers."""
    written = {place for found in _WRITTEN.finditer(text) for place in range(*found.span())} if runs else set()

    def is_quantity(piece: Piece) -> bool:
        if len(piece.digits) == 1 and _COUNT_OF_DIGITS.search(text, max(piece.start - 6, 0), piece.end + 5):
            return True
        return piece.start in written or (len(piece.digits) <= LONGEST_QUANTITY and bool(_UNIT.match(text, piece.end)))

    kept = ([piece for piece in run.pieces if not is_quantity(piece)] for run in runs)
    return [Run(pieces) for pieces in kept if pieces]


def label_of(text: str, run: Run) -> str | None:
    before = _before(text, run)
    if not (found := _LABEL.search(before)):
        return None
    # "The PIN for my account is" names a PIN, whereas "the PIN for room 12" names a room.
    clause = _CLAUSE_BREAK.split(before)[-1] if found["link"] else found[0]
    return None if _names_a_secret(clause) else found[0]


def is_an_ending(text: str, run: Run) -> bool:
    return len(run.digits) <= 4 and bool(_ENDING.search(_before(text, run)))


def is_an_identifier(as_written: str, run: Run) -> bool:
    """Like HAT136 or user_3668."""
    prefix = _PREFIX.search(_before(as_written, run))
    return prefix is not None and len(run.digits) <= LONGEST_IDENTIFIER and not _names_a_secret(prefix[0].lower())


def _before(text: str, run: Run) -> str:
    return text[max(run.start - NEARBY, 0) : run.start]


@lru_cache(maxsize=1024)
def _names_a_secret(text: str) -> bool:
    return any(CUES[subject].are_in(text) for subject in SECRETS)
