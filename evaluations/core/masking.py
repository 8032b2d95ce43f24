"""Stand-ins for personal details. The same detail always gets the same one, so that words and tool calls still "
"agree."""

import re
from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import Any

from evaluations.core.actions import words_of

NAMES = ["Alfa", "Bravo", "Delta", "Echo", "Foxtrot", "Golf", "Kilo", "Lima", "Sierra", "Tango", "Yankee", "Zulu"]
DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_OWNERS = {
    "",
    "first",
    "last",
    "full",
    "middle",
    "given",
    "family",
    "sur",
    "customer",
    "caller",
    "guest",
    "patient",
    "user",
    "member",
    "contact",
    "account",
    "holder",
    "passenger",
    "client",
}
_NUMBERS = {"phone", "mobile", "ssn", "card", "cvv", "pin", "zip", "zipcode", "last4", "iban", "passport"}
_FIXED = {
    "address": "1 Example Street",
    "street": "1 Example Street",
    "postcode": "AB1 2CD",
    "dob": "1980-01-01",
    "birth": "1980-01-01",
    "birthdate": "1980-01-01",
    "birthday": "1980-01-01",
    "password": "example",
}
_WORD = rf"(?:{'|'.join(DIGITS)}|oh|double|triple)"
_EMAIL = r"[\w.+-]{1,64}(?:@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}| at [\w-]{1,63}(?: dot \w{1,20}){1,3})"
_NUMBER = (
    rf"(?!\d{{4}}-\d\d-\d\d(?!\d))(?<![-:])\d(?:[ ().-]{{0,2}}\d){{6,40}}|{_WORD}(?:[ ,-]{{1,2}}{_WORD}\b){{3,40}}"
)
_NAMED = re.compile(
    r"\b(?i:name is|name's|this is|under|under the name|mrs?\.?|ms\.?|dr\.?) ([A-Z][\w'-]+(?: [A-Z][\w'-]+)?)"
)


class Mask:
    """It finds details by their shape, by the fields that hold them, and after words like "my name is"."""

    def __init__(self, said: Iterable[str], data: Any) -> None:
        self._known: dict[str, str] = {}
        self._numbers: dict[str, str] = {}
        self._emails: dict[str, str] = {}
        self._names = cycle(NAMES)
        for name in (name for text in said for name in _NAMED.findall(text)):
            self._learn_name(name)
        for key, value in _fields(data):
            self._learn(words_of(key), value)
        known = "|".join(re.escape(text) for text in sorted(self._known, key=len, reverse=True)) or r"\b\B"
        self._details = re.compile(rf"(?<!\w)(?:(?P<email>{_EMAIL})|(?P<known>(?:{known})(?!\w))|{_NUMBER})", re.I)

    def _learn_name(self, name: str) -> None:
        for word in re.findall(r"\w[\w'-]+", name):
            if word.lower() not in self._known:
                self._known[word.lower()] = next(self._names)

    def _learn(self, key: list[str], value: str) -> None:
        if "@" in value or len(value) < 2:
            return
        if fixed := next((_FIXED[word] for word in key if word in _FIXED), None):
            self._known[value.lower()] = fixed
        elif _NUMBERS & set(key) and sum(map(str.isdecimal, value)) > 2:
            self._known[value.lower()] = self._number(value)
        elif (whole := "".join(key)).endswith("name") and whole.removesuffix("name") in _OWNERS:
            self._learn_name(value)

    def _number(self, text: str) -> str:
        """As long as the original, and written as it was."""
        parts = re.split(rf"(\d|\b{_WORD}\b)", text, flags=re.I)
        real = "".join(
            str(DIGITS.index(part.lower())) if part.lower() in DIGITS else part.lower().replace("oh", "0")
            for part in parts[1::2]
        )
        made = self._numbers.setdefault(real, str(len(self._numbers) + 1).rjust(len(parts) // 2, "5"))
        parts[1::2] = [
            new if old.isdecimal() else DIGITS[int(new)] for old, new in zip(parts[1::2], made, strict=False)
        ]
        return "".join(parts)

    def _stand_in(self, found: re.Match[str]) -> str:
        if found["email"]:
            address = found[0].lower().replace(" at ", "@").replace(" dot ", ".")
            return self._emails.setdefault(address, f"caller{len(self._emails) + 1}@example.com")
        return self._known.get(found[0].lower(), NAMES[0]) if found["known"] else self._number(found[0])

    def __call__(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self(key): self(part) for key, part in value.items()}
        if isinstance(value, list):
            return [self(part) for part in value]
        if type(value) is int:
            return int(masked) if (masked := self(str(value))).removeprefix("-").isdecimal() else masked
        return self._details.sub(self._stand_in, value) if isinstance(value, str) else value


def _fields(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, part in value.items():
            yield from _fields(part, f"address {name}" if key == "address" and name.startswith("line") else name)
    elif isinstance(value, list):
        for part in value:
            yield from _fields(part, key)
    elif type(value) in (str, int):
        yield key, str(value).strip()
