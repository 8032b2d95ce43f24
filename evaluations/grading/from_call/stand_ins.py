"""Stand-ins for personal details. A detail always gets the same one, so that words and tool calls still agree."""

import re
from collections.abc import Sequence
from itertools import cycle, pairwise, takewhile
from typing import Any

from evaluations.core.call import Speech
from evaluations.core.tool_effects import words_of
from evaluations.grading.from_call import personal
from evaluations.grading.from_call.personal import DIGIT_WORD, DIGITS, EVERYDAY_WORDS, FILLERS

NAMES = ["Alfa", "Bravo", "Delta", "Echo", "Foxtrot", "Golf", "Kilo", "Lima", "Sierra", "Tango", "Yankee", "Zulu"]
STAND_INS = {"street": "1 Example Street", "birth": "1980-01-01", "secret": "AB1 2CD"}
NOT_PERSONAL = frozenset(["date", "time", "timestamp", "at", "amount", "total", "price", "cents", "ms"])
NATIONAL_DIGITS = 10
_WORDS = re.compile(r"[^\W\d][\w'-]+")


class StandIns:
    """`private` holds the caller's answers to questions about themselves, whether or not a detail was found in them."""

    def __init__(self, speech: Sequence[Speech], data: Any) -> None:
        self.private: set[str] = set()
        self._known: dict[str, str] = {}
        self._names: dict[str, str] = {}
        self._numbers: dict[str, str] = {}
        self._emails: dict[str, str] = {}
        self._next_names = cycle(NAMES)
        self._listen(speech)
        for kind, text in personal.fields(data):
            if kind == "name":
                self._learn_name(text)
            else:
                self._known[text.lower()] = STAND_INS.get(kind) or self._number(text)
        known = "|".join(re.escape(text) for text in sorted(self._known, key=len, reverse=True)) or r"\b\B"
        shapes = {"email": "", "known": rf"(?:{known})(?!\w)", **personal.SHAPES}
        self._details = re.compile(rf"(?<!\w)(?:{'|'.join(f'(?P<{n}>{shape})' for n, shape in shapes.items())})", re.I)

    def _listen(self, speech: Sequence[Speech]) -> None:
        asked = ""
        for said in speech:
            for found in personal.INTRODUCED.finditer(said.text):
                named = takewhile(lambda word: word.lower() not in FILLERS, (found[1] or found[2]).split())
                self._learn_name(" ".join(named))
            digits = personal.LAST_DIGITS.findall(said.text)
            if said.speaker == "agent":
                asked = said.text
            elif personal.ASKS_FOR_A_NAME.search(asked):
                self.private.add(said.text)
                words = [word for word in _WORDS.findall(said.text) if word.lower() not in FILLERS]
                self._learn_name(" ".join(words if len(words) <= 3 else filter(str.istitle, words)))
            elif personal.ASKS_FOR_A_SECRET.search(asked):
                self.private.add(said.text)
                digits += re.findall(r"^\D{0,40}(\d{3,6})\D{0,40}$", said.text)
            self._known |= {each: self._number(each) for each in digits}

    def _learn_name(self, name: str) -> None:
        """A name that is also an everyday word, like May, is masked only within the whole name, or as a whole value."""
        words = _WORDS.findall(name.lower())
        for word in words:
            self._names[word] = self._names.get(word) or next(self._next_names)
        self._known |= {word: self._names[word] for word in words if word not in EVERYDAY_WORDS}
        if len(words) > 1:
            self._known[" ".join(words)] = " ".join(self._names[word] for word in words)

    def _number(self, text: str) -> str:
        """As long as the original, and written as it was. A country's code or a leading 0 stays."""
        parts = re.split(rf"(\d|\b{DIGIT_WORD}\b)", text, flags=re.I)
        spoken = [part.lower() for part in parts[1::2]]
        real = "".join(map(_digit_of, spoken))
        prefix = real[:-NATIONAL_DIGITS] if len(real) <= NATIONAL_DIGITS + 2 else ""
        serial = self._numbers.setdefault(real[-7:], str(len(self._numbers) + 1))
        made = prefix + serial.rjust(len(real) - len(prefix), "5")
        parts[1::2] = [new if old.isdecimal() else DIGITS[int(new)] for old, new in zip(spoken, made, strict=False)]
        return "".join(parts)

    def _stand_in(self, found: re.Match[str]) -> str:
        kind, text = found.lastgroup, found[0].lower()
        if kind == "email":
            address = text.replace(" at ", "@").replace(" dot ", ".").replace(" underscore ", "_")
            return self._emails.setdefault(address, f"caller{len(self._emails) + 1}@example.com")
        if kind == "spelt":
            return "-".join(self._names.get(text.replace("-", ""), NAMES[0]).upper())
        if kind == "harmless" or (kind == "number" and _counts_up(text)):
            return found[0]
        return (
            self._number(found[0]) if kind == "number" else STAND_INS.get(kind or "") or self._known.get(text, NAMES[0])
        )

    def __call__(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name if name.isidentifier() else self(name): self(part, name) for name, part in value.items()}
        if isinstance(value, list):
            return [self(part, key) for part in value]
        if type(value) not in (str, int):
            return value
        text = str(value)
        if text.isdecimal() and text not in self._known and NOT_PERSONAL & set(words_of(key)[-1:]):
            return value
        masked = self._names.get(text.lower().rstrip(".")) or self._details.sub(self._stand_in, text)
        return int(masked) if type(value) is int and masked.removeprefix("-").isdecimal() else masked


def _counts_up(text: str) -> bool:
    """Like a list of free hours."""
    numbers = [int(part) for part in re.findall(r"\d+", text)]
    return len(numbers) > 2 and numbers[-1] < 60 and all(one < other for one, other in pairwise(numbers))


def _digit_of(spoken: str) -> str:
    if spoken in DIGITS:
        return str(DIGITS.index(spoken))
    return spoken if spoken.isdecimal() else "0"
