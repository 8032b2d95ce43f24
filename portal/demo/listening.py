"""How the example agent understands a caller: every value that was said, in the order it was said."""

import re
from dataclasses import dataclass, field
from datetime import date

from text_to_num import alpha2digit

from scenarios_app.spec.dates import WEEKDAYS, relative_date

_CORRECTION = r"(?:actually|sorry|no|i mean|make (?:it|that)|maybe|yes)"
_FILLER = re.compile(r"\b(?:u+[mh]+|h+m+|like|let me think)\b|[,.?!…—]")
_TIME = re.compile(
    rf"\bat (\d\d?)(?:[ :](\d\d))?( ?am)?(?: ?pm)?(?: {_CORRECTION} (\d\d?)(?:[ :](\d\d))?\b(?! people))?"
)
_SIZE = re.compile(rf"\b(?:for|party of|{_CORRECTION}) (\d+)\b|\b(\d+) (?:people|guests|of us)\b")
_DAY = re.compile(rf"\b(today|tonight|tomorrow|{'|'.join(WEEKDAYS)})\b")
_NAME = re.compile(r"\b(?:[Uu]nder(?: the name)?(?: of)?|name is|name's|[Tt]his is) ([A-Z][\w'-]+)")


@dataclass
class Wish:
    """The last of each list is the caller's final word."""

    name: list[str] = field(default_factory=list)
    date: list[str] = field(default_factory=list)
    time: list[str] = field(default_factory=list)
    party_size: list[int] = field(default_factory=list)


def understand(turns: list[str], today: date) -> Wish:
    wish = Wish()
    for turn in turns:
        wish.name += _NAME.findall(turn)
        words = " ".join(_FILLER.sub(" ", alpha2digit(turn.lower(), "en", 0)).split())
        for hour, minute, morning, new_hour, new_minute in _TIME.findall(words):
            wish.time.append(_clock_time(int(hour), minute, bool(morning)))
            if new_hour:
                wish.time.append(_clock_time(int(new_hour), new_minute, bool(morning)))
        wish.party_size += [int(first or second) for first, second in _SIZE.findall(_TIME.sub("", words))]
        wish.date += [relative_date(day.replace("tonight", "today"), today).isoformat() for day in _DAY.findall(words)]
    return wish


def _clock_time(hour: int, minute: str, is_morning: bool) -> str:
    if hour < 12 and not is_morning:
        hour += 12
    return f"{hour:02}:{minute or '00'}"
