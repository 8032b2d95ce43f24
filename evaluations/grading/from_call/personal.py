"""What personal details look like, in speech and in a tool's fields."""

import re
from collections.abc import Iterator
from typing import Any

from evaluations.core.tool_effects import words_of

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_MONTHS = "january february march april may june july august september october november december"
_FILLERS = (
    "yes yeah no sure ok okay um uh so well oh hi hello thanks thank you please it its it's is that that's this the "
    "a an and my name name's i i'm am of for to at on in under be would first last calling here sorry just not "
    "looking trying"
)
EVERYDAY_WORDS = frozenset(f"{_MONTHS} {_FILLERS} will mark bill day long young park book table".split())
FILLERS = frozenset(_FILLERS.split())

DIGIT_WORD = rf"(?:{'|'.join(DIGITS)}|oh|double|triple)"
_DOMAIN = r"(?:@| at )[\w-]{1,63}(?:(?:\.| dot )[\w-]{1,20}){0,3}(?:\.| dot )[a-z]{2,10}"
_STREETS = "street st road rd avenue ave lane ln drive boulevard blvd court terrace crescent".replace(" ", "|")
_MONTH, _DAY = "|".join(month[:3] for month in _MONTHS.split()), r"\d\d?(?:st|nd|rd|th)?"
SHAPES = {
    "email": rf"[\w.+-]{{1,64}}(?: (?:dot|underscore) \w{{1,30}}){{0,3}}{_DOMAIN}",
    "street": rf"\d{{1,5}}[a-z]?(?: (?!at |on |to |for |in |and |the )[a-z]{{2,20}}){{1,3}} (?:{_STREETS})\b",
    "birth": rf"(?:(?:{_MONTH})[a-z]*\.? {_DAY},? |{_DAY} (?:of )?(?:{_MONTH})[a-z]*,? |\d\d?[/.-]\d\d?[/.-])"
    r"(?:19\d\d|200\d)\b",
    "spelt": r"[a-z](?:-[a-z]\b){2,30}",
    "harmless": r"\d{4}-\d\d-\d\d(?!\d)|\d\d?[/.-]\d\d?[/.-]20\d\d(?!\d)|\d\d?:\d\d|\d{1,3}(?:,\d{3})+(?![\d,])"
    r"|\d{1,9}\.\d\d(?![\d.])",
    "number": rf"\d(?:[ ().,-]{{0,2}}\d){{6,40}}(?!:)|{DIGIT_WORD}(?:[ ,-]{{1,2}}{DIGIT_WORD}\b){{3,40}}",
}
_MY_NAME_IS = (
    "name is|name's|me llamo|nombre es|m['’]appelle|nom est|name ist|hei(?:ß|ss)e|mi chiamo|nome [èé]|me chamo"
    "|chamo-me|naam is|ik heet|navn er|jeg hedder"
)
_TITLES = r"mrs?\.?|ms\.?|dr\.?|señora?|monsieur|madame|herr|frau|signora?|senhora?|meneer|mevrouw"
INTRODUCED = re.compile(
    rf"\b(?:(?i:{_MY_NAME_IS}) (\w[\w'-]+(?: \w[\w'-]+)?)"
    rf"|(?i:this is|i'm|i am|under|under the name|{_TITLES}) ([A-Z][\w'-]+(?: [A-Z][\w'-]+)?))"
)
LAST_DIGITS = re.compile(r"\b(?:end(?:s|ing) (?:in|with)|last (?:four|4)(?: digits)?(?: are| is)?) (\d{3,6})\b", re.I)
ASKS_FOR_A_NAME = re.compile(
    r"\b(?:(?:your|what|a|the|last|first|full) name|surname|who am i speaking|su nombre|apellidos?|votre nom"
    r"|ihr(?:en)? (?:nach)?namen?|s[eu][ou] nome|cognome|uw (?:achter)?naam|dit navn)\b[^.!]{0,80}(?:\?|please)",
    re.I,
)
ASKS_FOR_A_SECRET = re.compile(
    r"\b(?:birth|born|address|card|pin|zip|post ?code|postal|social security|phone|e-?mail|password|spell)\b", re.I
)

_THINGS = frozenset(
    [
        "room",
        "product",
        "item",
        "service",
        "menu",
        "restaurant",
        "tool",
        "plan",
        "store",
        "company",
        "business",
        "hotel",
        "city",
        "file",
        "event",
        "agent",
        "function",
        "dish",
        "venue",
        "clinic",
    ]
)
_NUMBERS = frozenset(["phone", "mobile", "ssn", "card", "cvv", "pin", "zip", "zipcode", "postal", "iban", "passport"])
_PEOPLE = frozenset(
    ["customer", "caller", "guest", "patient", "passenger", "client", "attendee", "recipient", "cardholder"]
)
_ADDRESSES = frozenset(["address", "street", "line"])
_BIRTHS = frozenset(["dob", "birth", "birthdate", "birthday"])


def fields(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Each value that its field calls personal, with its kind."""
    if isinstance(value, dict):
        for name, part in value.items():
            yield from fields(part, (*path[-1:], name))
    elif isinstance(value, list):
        for part in value:
            yield from fields(part, path)
    elif type(value) in (str, int) and path and len(text := str(value).strip()) > 1 and "@" not in text:
        key, around = words_of(path[-1]) or [""], {word.removesuffix("s") for name in path for word in words_of(name)}
        if kind := _kind(key, around, text):
            yield kind, text


def _kind(key: list[str], around: set[str], text: str) -> str | None:
    last, digits = key[-1], sum(map(str.isdecimal, text))
    if last in _ADDRESSES and (last != "line" or around & {"addres", "billing", "shipping"}):
        return "street"
    if _BIRTHS & set(key) and digits:
        return "birth"
    if last in ("postcode", "password") or ("postal" in key and digits < len(text) - 1):
        return "secret"
    if (_NUMBERS & set(key) or key == ["last"]) and digits > 2:
        return "number"
    is_a_name = last.endswith("name") or last in _PEOPLE
    return "name" if is_a_name and not around & _THINGS and not digits and len(text.split()) <= 4 else None
