"""Values as people type them, in a form or a spreadsheet: "8pm", "14 Oct 2026", "1,172.50", "yes"."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

from dateutil import parser

from scenarios_app.spec.base import BadInput
from scenarios_app.spec.dates import relative_date
from scenarios_app.spec.fields import NESTED_TYPES, FieldType, TypedField
from scenarios_app.spec.files import json_document
from scenarios_app.spec.values import as_number, hour_of_day

YES, NO = ("true", "yes", "y", "1", "x"), ("false", "no", "n", "0")
_NUMERIC_DATE = re.compile(r"(\d\d?)[./-](\d\d?)[./-](\d{4}|\d\d)(?:[ T]0?0:00(?::00)?)?")
DAY_AND_MONTH = re.compile(r"(?<![\d./:-])(\d\d?)(?:[./-] ?(\d\d?)[./-] ?(?:\d{4}|\d\d)| (\d\d?) \d{4})(?!\d)")
_SERIAL = re.compile(r"[2-6]\d{4}")  # how a spreadsheet counts days, when a cell has lost its format
_CLOCK = re.compile(r"(\d\d?)(?:[:.h](\d\d))?(?::00)? ?(?:([ap])\.?m\.?)?")
_DECORATION = re.compile(r"[\s$€£'’]|^\+")
_EITHER_WAY = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Habits:
    """How one column writes dates and numbers. None where its cells do not show it."""

    day_first: bool | None = None
    decimal_mark: str | None = "."
    mixes_orders: bool = False

    @classmethod
    def of(cls, cells: Iterable[Any], decimal_mark: str | None) -> "Habits":
        orders, marks = set(), set()
        for text in (cell.strip() for cell in cells if isinstance(cell, str)):
            if parts := _day_and_month(text):
                if min(parts) <= 12 < max(parts) <= 31:
                    orders.add(parts[0] > 12)
            elif re.fullmatch(r"-?[\d.,]*[.,]\d+", text := _DECORATION.sub("", text)) and not _EITHER_WAY.fullmatch(
                text
            ):
                last = max(".,", key=text.rfind)
                marks.add(last if text.count(last) == 1 else ".,".replace(last, ""))
        day_first = next(iter(orders)) if len(orders) == 1 else None
        return cls(day_first, marks.pop() if len(marks) == 1 else decimal_mark, len(orders) > 1)

    def has_day_first(self, text: str) -> bool:
        """For a date in this column, with or without a time. Raises ValueError where the column leaves it in doubt."""
        parts = _day_and_month(text)
        if not parts or parts[0] == parts[1]:
            return False
        if self.mixes_orders:
            raise ValueError(
                f"{text} is in a column where some dates have the day first and some the month. "
                "Write them like 2026-10-14"
            )
        if max(parts) > 12:
            return parts[0] > 12
        if self.day_first is not None:
            return self.day_first
        if re.search(r"\d\. ?\d\d?\.", text):  # only day-first countries write dates with dots
            return True
        raise ValueError(f"{text} could have the day or the month first. Write it like 2026-10-14")


def _day_and_month(text: str) -> tuple[int, int] | None:
    """In the order in which they are written."""
    found = DAY_AND_MONTH.search(text[:100])
    return (int(found[1]), int(found[2] or found[3])) if found else None


def text_of(cell: Any) -> str:
    """A spreadsheet's own numbers, dates and times, as they would be typed."""
    if isinstance(cell, datetime):
        return cell.date().isoformat() if cell.time() == time() else cell.isoformat(" ")
    if isinstance(cell, timedelta):
        cell = (datetime.min + cell % timedelta(days=1)).time()
    if isinstance(cell, time):
        return cell.isoformat("auto" if cell.second else "minutes")
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else unicodedata.normalize("NFC", str(cell)).replace("\r\n", "\n").strip()


def read_cell(field: TypedField, cell: Any, habits: Habits | None = None) -> Any:
    """The value in the field's type. A day such as "tomorrow" stays relative. Raises ValueError with the mend."""
    text = text_of(cell)
    habits = habits or Habits()
    match field.type:
        case "boolean":
            if text.lower() in YES:
                return field.typed(True)
            return field.typed(False if text.lower() in NO else text)
        case "integer" | "number":
            return field.typed(_number(text, habits) if isinstance(cell, str) else cell)
        case "time":
            return field.typed(_time(text))
        case "date":
            return _date(field, text, habits)
        case "list" | "object" | "any":
            return field.typed(_nested(field, text, habits))
    return text


def _nested(field: TypedField, text: str, habits: Habits) -> Any:
    """JSON, or a list of plain values with commas, semicolons or new lines between them."""
    if text.startswith(("[", "{")):
        try:
            return json_document(text.encode(), "")
        except BadInput as error:
            raise ValueError(f"{field.name}: {str(error).rstrip('.')}") from None
    if field.type != "list":
        return text
    separator = next((mark for mark in "\n;" if mark in text), ",")
    entries = text.split(separator)
    return [read_cell(field.part(index), entry, habits) for index, entry in enumerate(entries) if entry.strip()]


def guess_type(heading: str, cells: list[Any]) -> FieldType:
    """For a column that the table does not have yet. Codes with leading zeros and phone numbers stay text."""
    texts = [unicodedata.normalize("NFKC", text).lower() for text in map(text_of, cells) if text]
    if nested := _nested_type(texts):
        return nested
    looks: dict[FieldType, Callable[[str], Any]] = {
        "boolean": lambda text: text in ("true", "false", "yes", "no"),
        "date": lambda text: (
            _NUMERIC_DATE.fullmatch(text)
            or (_SERIAL.fullmatch(text) and re.search(r"date|day\b", heading.lower()))
            or (not text.isdecimal() and _written_date(text))
        ),
        "time": lambda text: ":" in text and _CLOCK.fullmatch(text),
        "integer": lambda text: re.fullmatch(r"[-−]?(0|[1-9]\d{0,8})", text),
        "number": lambda text: (
            not re.match(r"\+|0\d|\d{10}|[\d ]* \d+$", text) and as_number(_number(text, Habits())) is not None
        ),
    }
    return next((kind for kind, fits in looks.items() if texts and all(len(t) < 40 and fits(t) for t in texts)), "text")


def _nested_type(texts: list[str]) -> FieldType | None:
    try:
        kinds = {type(json_document(text.encode(), "")) if text.startswith(("[", "{")) else str for text in texts}
    except BadInput:
        return None
    return next((name for name, kind in NESTED_TYPES.items() if kinds == {kind}), None)


def _number(text: str, habits: Habits) -> str:
    if len(text) > 100:  # no number that can be stored
        return text
    digits = _DECORATION.sub("", unicodedata.normalize("NFKC", text).replace("−", "-"))
    if re.fullmatch(r"-?\d([.,]\d+)?[eE][+-]\d\d?", digits):
        return f"{Decimal(digits.replace(',', '.')):f}"
    digits = re.sub(r"^\((.*)\)$|^([\d.,]+)-$", r"-\1\2", digits)
    mark = habits.decimal_mark if _EITHER_WAY.fullmatch(digits) else Habits.of([digits], ".").decimal_mark
    if mark is None:
        plain = re.sub("[.,]", "", digits)
        raise ValueError(f"{text} could be {plain} or a number with three decimals. Write it without a thousands mark")
    whole, point, decimals = digits.partition(mark)
    if re.fullmatch(r"-?\d{1,3}([.,]\d\d)*([.,]\d{3})+", whole):
        whole = re.sub("[.,]", "", whole)
    number = re.sub(r"^(-?)0*(?=\d)", r"\1", f"{whole or 0}{'.' if point else ''}{decimals}")
    return number if digits and re.fullmatch(r"-?\d+(\.\d+)?", number) else text


def _time(text: str) -> str:
    clock = _CLOCK.fullmatch(text.lower().replace("\u202f", " "))
    if not clock or not (clock[2] or clock[3]) or (clock[3] and not 1 <= int(clock[1]) <= 12):
        return text
    hour = hour_of_day(int(clock[1]), clock[3])
    return f"{hour:02}:{clock[2] or '00'}"


def _date(field: TypedField, text: str, habits: Habits) -> Any:
    if _day_and_month(text):
        return field.typed(_written_date(text, habits.has_day_first(text)) or text)
    if _SERIAL.fullmatch(text):
        return (date(1899, 12, 30) + timedelta(days=int(text))).isoformat()
    if written := _written_date(text):
        return written
    try:
        relative_date(text, date(2000, 1, 1))
    except ValueError:
        raise ValueError(f"{field.name} must be a date like 2026-10-14, or a day like tomorrow, not {text}") from None
    return {"$date": text.lower()}


@lru_cache(maxsize=4096)  # a column repeats its dates, and the parser is slow
def _written_date(text: str, day_first: bool = False) -> str | None:
    """Parsing against two different defaults shows whether the text gave a whole date."""
    if len(text) > 40 or not (re.search(r"\d{4}|\d[ -][a-zA-Z]{3}[ -]\d\d", text) or _NUMERIC_DATE.fullmatch(text)):
        return None
    try:
        days = {
            parser.parse(text, default=datetime(year, year % 9, year % 9), dayfirst=day_first).date()
            for year in (2000, 2004)
        }
    except (ValueError, OverflowError):
        return None
    return days.pop().isoformat() if len(days) == 1 else None
