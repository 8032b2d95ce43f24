"""Dates written relative to a scenario's today."""

import re
from datetime import date, timedelta

WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
MONTHS = [
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
]
NAMED_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1, "the day after tomorrow": 2, "day after tomorrow": 2}


def relative_date(phrase: str, today: date) -> date:
    words = " ".join(phrase.lower().split())
    if re.fullmatch(r"\d{4}-\d\d-\d\d", words):
        return date.fromisoformat(words)
    if words in NAMED_DAYS:
        days = NAMED_DAYS[words]
    elif (weekday := words.removeprefix("next ")) in WEEKDAYS:
        days = (WEEKDAYS.index(weekday) - today.weekday() - 1) % 7 + 1
    elif ahead := re.fullmatch(r"in (\d{1,4}) (day|week)s?", words):
        days = int(ahead[1]) * (7 if ahead[2] == "week" else 1)
    elif ago := re.fullmatch(r"(\d{1,4}) days? ago", words):
        days = -int(ago[1])
    else:
        raise ValueError(f'"{phrase}" is not a day. Write today, tomorrow, next friday, in 3 days or 2 days ago')
    return today + timedelta(days=days)
