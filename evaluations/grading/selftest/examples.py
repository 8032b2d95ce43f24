"""Concrete values that meet an expectation, and values that miss it."""

import random
import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import islice
from typing import Any

from rstr.xeger import Xeger

from scenarios_app.spec.fields import TypedField
from scenarios_app.spec.schemas import outline
from scenarios_app.spec.values import matcher_of, matches

LONGEST_PATTERN = 1000
MOST_DRAWS = 500_000
MOST_LEVELS = 4
STEPS = (1, -1, 5, -5, 400, -400)
EXCLUSIVE_BOUNDS = {"exclusiveMinimum": 1, "exclusiveMaximum": -1}
MOST_ENTRIES = 5
FORMATTED = {
    "date-time": "2026-10-14T19:00:00Z",
    "time": "19:00:00Z",
    "email": "a@example.com",
    "uri": "https://example.com",
}


class _Dice(random.Random):
    """Gives up on a pattern whose examples would take long to make, such as one with repeats inside repeats."""

    left = MOST_DRAWS

    def choice(self, options: Any) -> Any:
        self._spend(len(options))
        return super().choice(options)

    def randint(self, least: int, most: int) -> int:
        self._spend(10 * (1 + (times := super().randint(least, most))))
        return times

    def _spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            raise ValueError


def meeting(wanted: Any) -> list[Any]:
    """Empty where any value will do."""
    match matcher_of(wanted):
        case "$one_of", choices:
            return [value for choice in choices for value in meeting(choice)]
        case "$range", bounds:
            return list(bounds.values())
        case "$pattern", pattern:
            return matching(pattern)
        case "$any", _:
            return []
        case "$unordered", entries:
            return [filled_in(entries)]
    return [filled_in(wanted)]


def filled_in(wanted: Any) -> Any:
    """`wanted` with a value in place of each matcher, however deep."""
    if matcher_of(wanted)[0]:
        return next(iter(meeting(wanted)), "example")
    if isinstance(wanted, dict):
        return {key: filled_in(part) for key, part in wanted.items()}
    return [filled_in(part) for part in wanted] if isinstance(wanted, list) else wanted


def matching(pattern: str) -> list[str]:
    # The generator lists every character of a range, each time that it needs one.
    if len(pattern) > LONGEST_PATTERN or sum(map(ord, re.findall("(?<=-).", pattern))) > MOST_DRAWS:
        return []
    # Nested open repeats would make the example grow exponentially.
    bounded = re.sub(r"(?<!\\)(?<=[\w.)\]])[*+](?![^\[]*\])", "{1,3}", pattern)
    if len(re.findall(r"\)\{", bounded)) > 3:
        return []
    generator = Xeger(_Dice(0))
    try:
        texts = [generator.xeger(bounded).strip() for _ in range(8)]
    except (re.error, KeyError, ValueError, IndexError, OverflowError, RecursionError):
        return []
    return [text for text in texts if matches({"$pattern": pattern}, text)][:3]


def choices_of(field: TypedField) -> list[Any]:
    schema = outline(field.shape)
    listed = [schema["const"]] if "const" in schema else schema.get("enum", [])
    return getattr(field, "choices", None) or [choice for choice in listed if choice is not None]


def ordinary(field: TypedField, today: date, levels: int = MOST_LEVELS) -> list[Any]:
    """Values that the field's type and schema allow, as far as plain rules can tell."""
    schema = outline(field.shape)
    if choices := choices_of(field):
        return choices
    if field.type in ("list", "object"):
        size = min(max(schema.get("minItems", 1), 1), MOST_ENTRIES) if levels else 0
        return [completed({} if field.type == "object" else [{"$any": True}] * size, field, today, levels)]
    if field.type in ("integer", "number"):
        bounds = [schema[key] for key in ("minimum", "maximum", "multipleOf") if key in schema]
        inside = [schema[key] + step for key, step in EXCLUSIVE_BOUNDS.items() if key in schema]
        values = [2, 1, 100, *bounds, *inside]
    elif field.type == "boolean":
        values = [True, False]
    elif field.type in ("date", "time"):
        values = [(today + timedelta(days=1)).isoformat() if field.type == "date" else "19:00"]
    else:
        sized = "example".ljust(min(schema.get("minLength", 0), LONGEST_PATTERN), "x")[: schema.get("maxLength")]
        values = [sized, *matching(schema.get("pattern", "")), FORMATTED.get(schema.get("format", ""), "example")]
    allowed = [value for value in values if _is_allowed(field, value)]
    return allowed or values


def _is_allowed(field: TypedField, value: Any) -> bool:
    try:
        return not field.schema_faults(value)
    except ValueError:  # a part of a schema can refer to what is outside it
        return True


def completed(wanted: Any, field: TypedField, today: date, levels: int = MOST_LEVELS) -> Any:
    """A value that meets `wanted`, with whatever the schema requires that `wanted` leaves out."""
    matcher, setting = matcher_of(wanted)
    if matcher in ("$unordered", "$one_of"):
        return completed(setting if matcher == "$unordered" else setting[0], field, today, levels)
    if matcher:
        return (meeting(wanted) or ordinary(field, today, max(levels, 0)))[0]
    if isinstance(wanted, list):
        return [completed(entry, field.part(index), today, levels - 1) for index, entry in enumerate(wanted)]
    if not isinstance(wanted, dict):
        return field.typed(wanted) if wanted is not None and field.type != "any" else wanted
    required = outline(field.shape).get("required", []) if levels > 0 else []
    asked = {key: {"$any": True} for key in required} | wanted
    return {key: completed(part, field.part(key), today, levels - 1) for key, part in asked.items()}


def near_misses(field: TypedField, value: Any) -> Iterator[Any]:
    """Other values of the right type, nearest first."""
    value = field.typed(value)
    if choices := choices_of(field):
        yield from (choice for choice in choices if not matches(choice, value))
    elif isinstance(value, list | dict):
        yield from _with_a_part_wrong(field, value)
    elif isinstance(value, bool):
        yield not value
    elif field.type == "date":
        day = date.fromisoformat(value).toordinal()
        yield from (date.fromordinal(min(max(day + step, 1), 3_000_000)).isoformat() for step in STEPS)
    elif field.type == "time":
        moment = datetime.fromisoformat(f"2000-06-01T{value}")
        yield from (f"{moment + timedelta(hours=step):%H:%M}" for step in STEPS)
    elif isinstance(value, str):
        yield from (f"{value}x", "?")
    elif value is not None:
        yield from (value + step for step in STEPS)


def _with_a_part_wrong(field: TypedField, value: list[Any] | dict[str, Any]) -> Iterator[Any]:
    parts: list[tuple[Any, Any]] = list(value.items() if isinstance(value, dict) else enumerate(value))
    for key, part in parts[:MOST_ENTRIES]:
        for miss in islice(near_misses(field.part(key), part), MOST_ENTRIES) if part is not None else ():
            wrong = value.copy()
            wrong[key] = miss
            yield wrong
    if isinstance(value, list) and value:
        yield value[:-1]
