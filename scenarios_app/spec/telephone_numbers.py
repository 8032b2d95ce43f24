"""Telephone numbers as people type them, and lists of them."""

import re

from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import quoted

_PUNCTUATION = re.compile(r"[\s().\u2010-\u2015\u202a-\u202e-]")  # with the marks that a copied number brings along
_NUMBER = re.compile(r"\+?[0-9*#]{1,32}")


def number_in(text: str) -> str | None:
    """As it is dialled, or None if this is no number. The 0 of "+44 (0)20" is for callers inside the country."""
    if "+" in text:
        text = text.replace("(0)", "")
    number = _PUNCTUATION.sub("", text)
    return number if _NUMBER.fullmatch(number) else None


def numbers_in(text: str) -> frozenset[str]:
    """They are one to a line, or have commas between them."""
    numbers = set()
    for entry in re.split(r"[,\n]", text):
        if number := number_in(entry):
            numbers.add(number)
        elif entry.strip():
            raise BadInput(f"{quoted(entry.strip())} is not a telephone number. Write each like +1 202 555 0143.")
    return frozenset(numbers)
