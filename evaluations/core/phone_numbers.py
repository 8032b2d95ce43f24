"""Telling whether two telephone numbers are one, however each is written."""

import re
from typing import NamedTuple, Self

LONGEST_COUNTRY_CODE = 3
SHORTEST = 7
_NUMBER = re.compile(r"(?:sips?:|tel:)?(\+|00)?([0-9 ().-]{7,25})(?:[@;].*)?", re.I)


class PhoneNumber(NamedTuple):
    digits: str
    has_country: bool

    @classmethod
    def of(cls, text: str) -> Self | None:
        if not (found := _NUMBER.fullmatch(text.strip())):
            return None
        digits = re.sub(r"\(0\)|\D", "", found[2]).lstrip("0")
        return cls(digits, bool(found[1])) if len(digits) >= SHORTEST else None

    def fits(self, text: str) -> bool:
        if not (other := self.of(text)):
            return False
        shorter, longer = sorted((self, other), key=lambda number: len(number.digits))
        lacking = 0 if shorter.has_country else LONGEST_COUNTRY_CODE
        return longer.digits.endswith(shorter.digits) and len(longer.digits) - len(shorter.digits) <= lacking

    @property
    def pattern(self) -> str:
        """For raw text, where it may stand with or without its country."""
        return rf"{self.digits[-9:]}\b"
