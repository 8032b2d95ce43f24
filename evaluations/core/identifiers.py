"""The values by which a caller's calls can be found, in order to erase them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from evaluations.core import phone_numbers
from evaluations.core.call import CallRecord, ToolCall
from evaluations.core.tool_effects import words_of

MOST = 60
LONGEST = 200
_PERSON = "caller|customer|user|client|patient|member|guest|subscriber|contact|lead|account|person|holder"
_TELEPHONE = "(?:tele|cell |mobile )?phone(?:s| numbers?| no)?|phonenumber|mobile(?: number)?|tel|msisdn|ani"
_EMAIL = "e ?mail(?:s| address)?"
_CALLERS = re.compile(
    rf"(?:^| )(?:{_PERSON})(?: external)?(?: ?(?:id|uuid|number|no|ref|reference))?$"
    rf"|(?:^|(?:{_PERSON}) (?:\w+ )?)(?:{_TELEPHONE}|{_EMAIL})$|^(?:external number|mrn)$"
)
_HOLDS_A_NUMBER = re.compile(rf"(?:^| )(?:{_TELEPHONE}|caller id|(?:caller|from|to|external|contact)(?: number)?)$")
_SOMEONE_ELSES = re.compile(r"\b(?:transfer|forward|emergency|referr|agent|staff|business|other|spouse|doctor)")
_A_WAY_TO_REACH = re.compile(f"{_TELEPHONE}|{_EMAIL}")
_ABOUT_THE_CALLER = re.compile(rf"\b(?:{_PERSON}|call|crm|variable|var|(?:meta)?data|context|profile|attribute)s?\b")
_A_PERSONS_OWN = re.compile(
    rf"(?:^|(?:{_PERSON}|first|last|full|given|family) ?)(?:(?:sur)?name|address)$|\b(?:dob|birth\w*|ssn)\b"
)
_PERSONAL = re.compile(rf"\b(?:{_PERSON}|{_TELEPHONE}|{_EMAIL}|name)\b")


class Identifier(NamedTuple):
    """`value` is in the spelling that is hashed. A field that is not `the_callers` only mentions it."""

    field: str
    value: str
    the_callers: bool


def identifiers_in(call: CallRecord) -> list[Identifier]:
    """Take them before the call is masked. The caller's own come first, so that the limit never drops them."""
    is_outbound = str(call.metadata.get("direction")).lower().startswith("outbound")
    callers_end = "to" if is_outbound else "from"
    found = [
        Identifier(field, _spelt(field, value), _is_the_callers(field, callers_end))
        for field, value in _texts(call.metadata)
        if not field.startswith("vendor_") and (_is_personal(field) or re.search(r"[\d@]", value))
    ]
    # A caller can ask about somebody else, so what a tool was given is never taken for their own.
    found += [
        Identifier(f"{event.name}: {field}", _spelt(field, value), False)
        for event in call.events
        if type(event) is ToolCall
        for field, value in _texts(event.args)
        if _is_personal(field)
    ]
    return sorted(dict.fromkeys(found), key=lambda each: not each.the_callers)[:MOST]


def wanted(typed: str) -> dict[str, str]:
    """The values to look for, each with the telephone number that it stands for, if that is known."""
    numbers = {f"tel:{spelling}": number for spelling, number in phone_numbers.spellings(typed).items()}
    return numbers | {as_text(typed): ""}


def names_the_caller(field: str) -> bool:
    """Whether a field of this name says who called, at whichever end of the line they were."""
    return any(_is_the_callers(field, end) for end in ("from", "to")) or bool(_A_PERSONS_OWN.search(_words(field)))


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Every value inside `value`, with a name like "customer.phones.0"."""
    if isinstance(value, dict | list):
        for name, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(part, f"{path[-LONGEST:]}.{name}" if path else str(name))
    else:
        yield path, value


def _texts(document: Any) -> Iterator[tuple[str, str]]:
    for field, value in leaves(document):
        text = str(int(value)) if type(value) is float and value.is_integer() else str(value)
        if type(value) in (str, int, float) and 0 < len(text) <= LONGEST:
            yield field[-LONGEST:], text


def _spelt(field: str, value: str) -> str:
    """Only a telephone number has other spellings. Customer 1234567 is not customer 81234567."""
    is_a_number = phone_numbers.is_international(value) or _HOLDS_A_NUMBER.search(_words(field))
    spelling = phone_numbers.spelling(value) if is_a_number else None
    return f"tel:{spelling}" if spelling else as_text(value)


def as_text(value: str) -> str:
    return "text:" + " ".join(value.casefold().split())


@lru_cache(maxsize=4096)
def _words(field: str) -> str:
    return " ".join(words_of(field))


@lru_cache(maxsize=4096)
def _is_personal(field: str) -> bool:
    return bool(_PERSONAL.search(_words(field)))


@lru_cache(maxsize=4096)
def _is_the_callers(field: str, callers_end: str) -> bool:
    if _SOMEONE_ELSES.search(_words(field)):
        return False
    owner, _, name = field.rpartition(".")
    last = _words(name)
    if owner and _A_WAY_TO_REACH.fullmatch(last):  # "clinic.phone" stands in every caller's call
        return bool(_ABOUT_THE_CALLER.search(_words(owner)))
    return last in (callers_end, f"{callers_end} number") or any(map(_CALLERS.search, (_words(field), last)))
