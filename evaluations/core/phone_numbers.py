"""Telling whether two telephone numbers are one, from a single spelling of each that can be hashed."""

import re
from typing import Any

SHORTEST = 7
_NUMBER = re.compile(r"(?:sips?:|tel:|whatsapp:)?\(?(\+|00)?([0-9 ()./-]{7,25})(?:[@;].*)?", re.I)


def is_international(text: str) -> bool:
    found = _NUMBER.fullmatch(text.strip())
    return bool(found and found[1] == "+")


def spelling(text: str) -> str | None:
    """A number that names its country is spelt "+14155550132", and any other as its digits after the leading zeros."""
    if not (found := _NUMBER.fullmatch(text.strip())):
        return None
    if found[1] and (number := _parsed(f"+{found[2]}")):
        return _in_full(number)
    digits = re.sub(r"\D", "", found[2]).lstrip("0")
    return digits if len(digits) >= SHORTEST else None


def spellings(typed: str) -> dict[str, str]:
    """Every spelling that the typed number can have been stored under, with the number that each stands for.

    A number that is typed without its country can be one of many countries' numbers.
    """
    import phonenumbers

    if not (own := spelling(typed)):
        return {}
    if own.startswith("+"):
        number = _parsed(own)
        national = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
        forms = [own, own[1:], str(number.national_number), re.sub(r"\D", "", national).lstrip("0")]
        return dict.fromkeys(forms, own)
    found: dict[str, str] = {}
    for region in phonenumbers.SUPPORTED_REGIONS:
        if number := _parsed(typed, region):
            found |= dict.fromkeys([_in_full(number), _in_full(number)[1:]], _in_full(number))
    if number := _parsed(f"+{own}"):
        found[_in_full(number)] = _in_full(number)
    return found | {own: ""}


def _parsed(text: str, region: str | None = None) -> Any:
    import phonenumbers  # most commands never meet a number, and it takes 40 ms to load

    try:
        number = phonenumbers.parse(text, region)
    except phonenumbers.NumberParseException:
        return None
    is_whole = phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
    return number if is_whole else None


def _in_full(number: Any) -> str:
    return f"+{number.country_code}{number.national_number}"
