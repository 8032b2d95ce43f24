"""The types of columns and tool arguments."""

import re
from datetime import date, time
from typing import Any, Literal

from scenarios_app.spec.base import Name, Spec
from scenarios_app.spec.values import as_number, show

FieldType = Literal["text", "integer", "number", "boolean", "date", "time"]
TYPE_HINTS = {
    "text": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "date": "a date like 2026-10-14",
    "time": "a 24-hour time like 20:00",
}
LARGEST_NUMBER = 10**18


class TypedField(Spec):
    name: Name
    type: FieldType = "text"

    def typed(self, value: Any) -> Any:
        """`value` in this field's own type. It accepts only what the grader would also call equal."""
        number = as_number(value)
        try:
            if self.type == "text" and type(value) in (str, int, float):
                return str(value)
            if self.type == "boolean" and isinstance(value, bool):
                return value
            if self.type in ("integer", "number") and number is not None and abs(number) < LARGEST_NUMBER:
                if number == int(number):
                    return int(number)
                if self.type == "number":
                    return float(number)
            if self.type == "date" and re.fullmatch(r"\d{4}-\d\d-\d\d", text := str(value).strip()):
                return date.fromisoformat(text).isoformat()
            if self.type == "time" and re.fullmatch(r"\d\d:\d\d", text := str(value).strip()):
                return time.fromisoformat(text).isoformat("minutes")
        except ValueError:
            pass
        raise ValueError(f"{self.name} must be {TYPE_HINTS[self.type]}, not {show(value)}")
