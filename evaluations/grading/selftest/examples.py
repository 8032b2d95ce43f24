"""Concrete values that meet an expectation, and values that miss it."""

import random
import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Any

from rstr.xeger import Xeger

from scenarios_app.spec.tools import Parameter
from scenarios_app.spec.values import as_number, matcher_of, matches

LONGEST_PATTERN = 1000
MOST_DRAWS = 500_000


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
    return [wanted]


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


def ordinary(parameter: Parameter, today: date) -> list[Any]:
    plain: dict[str, list[Any]] = {
        "text": ["example"],
        "boolean": [True, False],
        "date": [(today + timedelta(days=1)).isoformat()],
        "time": ["19:00"],
    }
    return parameter.choices or plain.get(parameter.type, [2, 1, 100])


def near_misses(parameter: Parameter, value: Any) -> Iterator[Any]:
    """Other values of the right type, nearest first."""
    value = parameter.typed(value)
    if parameter.choices:
        yield from (choice for choice in parameter.choices if not matches(choice, value))
    elif parameter.type == "boolean":
        yield not value
    elif parameter.type == "text":
        yield from (f"{value}x", "?")
    for step in (1, -1, 5, -5, 400, -400) if not parameter.choices else ():
        if parameter.type == "date":
            yield date.fromordinal(min(max(date.fromisoformat(value).toordinal() + step, 1), 3_000_000)).isoformat()
        elif parameter.type == "time":
            yield f"{datetime.fromisoformat(f'2000-06-01T{value}') + timedelta(hours=step):%H:%M}"
        elif parameter.type != "text" and as_number(value) is not None:
            yield value + step
