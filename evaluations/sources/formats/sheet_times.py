"""The date, start and end columns of a transcript sheet: when a call began, and its turns as offsets from that."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from itertools import pairwise
from statistics import median
from typing import Any, Literal, NamedTuple

from dateutil import parser

from scenarios_app.spec.base import BadInput
from scenarios_app.spec.cells import DAY_AND_MONTH, Habits, read_cell, text_of
from scenarios_app.spec.fields import TypedField

MINUTE, HOUR, DAY = 60, 3600, 86_400
EPOCH = 10**9
LONG_PAUSE = 2 * MINUTE
BLANKS = ("", "-", "–", "—", "n/a", "na", "null", "none", "nan", "#n/a")
FORMS = "Write seconds like 12.5, an offset like 00:01:05, or a timestamp like 2026-10-14 18:00:05."
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,3}):([0-5]\d(?:[.,]\d+)?)(?: ?([ap])\.?m\.?)?")
_UNIT = re.compile(r"(.*?[\d.,]) ?(ms|s|secs?|seconds?)?")
_NUMBER = TypedField(name="time", type="number")
_DATE = TypedField(name="date", type="date")
_YEAR = re.compile(r"\d{4}[/.-]\d\d?[/.-]\d|[a-z]{3}\W.*\d\d|^\d{10}", re.IGNORECASE)


class Column(NamedTuple):
    heading: str
    unit: Literal["ms", "s"] | None
    habits: Habits


class Time(NamedTuple):
    """A "bare" number has no unit. A "short" clock, like 14:05, is minutes and seconds or hours and minutes."""

    seconds: float
    kind: Literal["bare", "offset", "short", "clock", "date"]
    row: int


class Times(NamedTuple):
    spans: list[tuple[int | None, int | None]]
    started_at: datetime | None = None
    step_ms: int = 0
    time_of_day: float = 0


def read_time(cell: Any, column: Column, row: int) -> Time | None:
    text = " ".join(text_of(cell).lower().split()).strip("[]")
    if text in BLANKS:
        return None
    if isinstance(cell, time):
        cell = datetime.combine(datetime.min, cell) - datetime.min
    if isinstance(cell, timedelta):
        return Time(cell.total_seconds(), "clock", row)
    try:
        if len(text) > 100:
            raise ValueError
        if clock := _CLOCK.fullmatch(text):
            return _clock(clock, row)
        if isinstance(cell, datetime) or ":" in text:
            return _timestamp(cell, column, row)
        return _number(cell, text, column, row)
    except (ValueError, OverflowError):
        raise BadInput(f'Row {row}: "{text[:60]}" under "{column.heading}" is not a time. {FORMS}') from None


def holds_a_date(cell: Any) -> bool:
    text = text_of(cell)[:100]
    return bool(DAY_AND_MONTH.search(text) or _YEAR.search(text))


def read_date(cell: Any, column: Column, row: int) -> datetime | None:
    """A cell about the whole call, with or without the time of day."""
    text = text_of(cell)
    if text.lower() in BLANKS:
        return None
    if ":" not in text and not re.match(r"\d{10}", text):
        _has_day_first(text, column, row)
        with suppress(ValueError, TypeError):  # a day like "tomorrow" is no date of a call
            return datetime.fromisoformat(read_cell(_DATE, cell, column.habits)).replace(tzinfo=UTC)
    elif (moment := read_time(cell, column, row)) and moment.kind == "date":
        return datetime.fromtimestamp(moment.seconds, UTC)
    raise BadInput(f'Row {row}: "{text[:60]}" under "{column.heading}" is not a date. Write it like 2026-10-14.')


def offsets(spans: list[tuple[Time | None, Time | None]]) -> Times:
    """One call's times. Where their meaning is in doubt they are refused, since latency is graded from them."""
    times = [time for span in spans for time in span if time]
    starts = [start for start, _ in spans if start]
    if not starts:
        return Times([(None, None)] * len(spans))
    _require_one_meaning(times, starts)
    first = min(starts)
    of_day = first.kind == "clock" and max(starts).seconds >= HOUR and (first.seconds >= HOUR or _wraps(starts))

    def seconds(time: Time) -> float:
        is_past_midnight = of_day and time.seconds < starts[0].seconds - DAY / 2
        return time.seconds + DAY if is_past_midnight else time.seconds

    origin = min(map(seconds, starts)) if of_day or first.kind == "date" else 0
    for start, end in spans:
        if start and end and seconds(end) < seconds(start):
            raise BadInput(f"Row {start.row}: the turn ends before it starts. Correct its times.")
    if late := next((time for time in times if seconds(time) - origin > DAY), None):
        raise BadInput(f"Row {late.row} is over a day into the call. Correct its time, or add a call_id column.")

    def offset(time: Time | None) -> int | None:
        return max(0, round((seconds(time) - origin) * 1000)) if time else None

    step = next((s for s in (MINUTE, 1) if all(t.seconds % s == 0 for t in times)), 0)
    began = datetime.fromtimestamp(origin, UTC) if first.kind == "date" else None
    return Times([(offset(start), offset(end)) for start, end in spans], began, step * 1000, origin * of_day)


def _wraps(starts: list[Time]) -> bool:
    return starts[0].seconds - starts[-1].seconds > DAY / 2


def _require_one_meaning(times: list[Time], starts: list[Time]) -> None:
    first, last = min(starts), max(starts)
    if odd := next((time for time in times if (time.kind == "date") != (times[0].kind == "date")), None):
        raise BadInput(f"Row {odd.row}: timestamps and offsets are mixed. Write all of a call's times one way.")
    gaps = [later - earlier for earlier, later in pairwise(sorted({time.seconds for time in times}))]
    if last.kind == "bare" and gaps and not 0.01 < median(gaps) < LONG_PAUSE:
        raise BadInput(
            f"Row {last.row}: {last.seconds:g} does not look like seconds. "
            'Put the unit in the heading, like "start_ms" or "start_seconds", or format the cells as times.'
        )
    # A spreadsheet reads 0:05 as five minutes past midnight.
    whole_minutes = last.kind == "clock" and gaps and all(time.seconds % MINUTE == 0 for time in times)
    if (first.kind == "short" and first.seconds >= 5 * MINUTE) or (whole_minutes and first.seconds < HOUR):
        raise BadInput(f"Row {last.row}: the time could be hours and minutes, or minutes and seconds. {FORMS}")


def _clock(clock: re.Match[str], row: int) -> Time:
    hours, minutes, seconds = int(clock[1] or 0), int(clock[2]), float(clock[3].replace(",", "."))
    if clock[4]:
        hours, minutes, seconds = (hours, minutes, seconds) if clock[1] else (minutes, int(seconds), 0)
        hours %= 12
        if clock[4] == "p":
            hours += 12
    total = hours * HOUR + minutes * MINUTE + seconds
    if clock[1] or clock[4]:
        return Time(total, "clock", row)
    return Time(total, "short" if clock[3].isdecimal() else "offset", row)


def _has_day_first(text: str, column: Column, row: int) -> bool:
    try:
        return column.habits.has_day_first(text)
    except ValueError as error:
        raise BadInput(f'Row {row}, under "{column.heading}": {error}.') from None


def _timestamp(cell: Any, column: Column, row: int) -> Time:
    if not isinstance(cell, datetime):
        text = text_of(cell)[:60].strip("[]")
        day_first = _has_day_first(text, column, row)
        cell = parser.parse(text, default=datetime.min, dayfirst=day_first, tzinfos=lambda _, offset: offset)
    if not 1971 <= cell.year < 9999:
        raise ValueError
    return Time(cell.replace(tzinfo=cell.tzinfo or UTC).timestamp(), "date", row)


def _number(cell: Any, text: str, column: Column, row: int) -> Time:
    if not (number := _UNIT.fullmatch(text)):
        raise ValueError
    unit, habits = number[2] or column.unit, column.habits
    if unit != "ms" and (marks := re.findall("[.,]", text)):  # 1.234 is seconds to the millisecond, not 20 minutes
        habits = Habits(decimal_mark=marks[-1])
    elif habits.decimal_mark is None and re.fullmatch(r"\d+[.,]\d{3}", number[1]):  # and 1.234 ms is never a start
        habits = Habits(decimal_mark="," if "." in text else ".")
    value = float(read_cell(_NUMBER, number[1] if isinstance(cell, str) else cell, habits))
    seconds = value / 1000 if unit == "ms" or value > EPOCH * 100 else value
    if not 0 <= seconds < EPOCH * 100:
        raise ValueError
    if seconds > EPOCH:
        return Time(seconds, "date", row)
    return Time(seconds, "offset" if unit else "bare", row)
