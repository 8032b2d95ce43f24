"""How an expected value is compared with an actual one, and the matchers that authors can ask for."""

import json
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cache, lru_cache, partial, reduce
from operator import getitem
from typing import Annotated, Any

import re2
from pydantic import AfterValidator

from scenarios_app.spec.base import Path, Problem, faults, suggestion
from scenarios_app.spec.dates import relative_date
from scenarios_app.spec.pairing import pair
from scenarios_app.spec.pattern_sets import pattern_options, texts_matching

MATCHERS = ("$one_of", "$pattern", "$range", "$date", "$any", "$unordered")
LONGEST_SHOWN = 400
FEW_CANDIDATES = 10
PLACEHOLDER = re.compile(r"\{\{\s*([\w-]+)\s*\}\}")
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")  # a leading zero makes it a code: "007" is not 7
_DATE_OR_TIME = re.compile(
    r"(?P<day>\d{4}-\d\d-\d\d)?[t ]?"
    r"(?:(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)? ?(?:(?P<half>[ap])\.?m\.?|z"
    r"|[+-]\d\d:?\d\d)?)?"
)


def as_number(value: Any) -> Decimal | None:
    if isinstance(value, bool):
        return None
    if isinstance(value, int | float):
        return Decimal(str(value))
    return Decimal(value) if isinstance(value, str) and _NUMBER.fullmatch(value.strip()) else None


def canonical(value: Any) -> Any:
    """A hashable form that is equal exactly when two plain values count as equal."""
    if isinstance(value, str):
        return _remembered_text(value) if len(value) < 100 else _canonical_text(value)
    if type(value) is int:  # it equals the Decimal, and hashes alike
        return value
    if (number := as_number(value)) is not None:
        return number
    if isinstance(value, dict):
        return frozenset((key, canonical(part)) for key, part in value.items())
    return tuple(map(canonical, value)) if isinstance(value, list) else (type(value), value)


def _canonical_text(text: str) -> Any:
    number = as_number(text)
    return unicodedata.normalize("NFC", text.strip().casefold()) if number is None else number


# Every look-up in a large table goes over the same cells again.
_remembered_text = lru_cache(maxsize=2**16)(_canonical_text)


@lru_cache(maxsize=512)
def compiled(pattern: str) -> Any:
    """A user's pattern, in an engine that runs in linear time."""
    try:
        return re2.compile(pattern, pattern_options())
    except re2.error as error:
        raise ValueError(f"This pattern cannot be used: {error.args[0].decode()}") from None


def matcher_of(expected: Any) -> tuple[str | None, Any]:
    if isinstance(expected, dict) and len(expected) == 1 and (name := next(iter(expected))) in MATCHERS:
        return name, expected[name]
    return None, None


def matches(expected: Any, actual: Any) -> bool:
    """Is `expected` a subset of `actual`? Relative dates must have been resolved."""
    if isinstance(expected, list):
        return isinstance(actual, list) and len(expected) == len(actual) and all(map(matches, expected, actual))
    if not isinstance(expected, dict):
        return (type(expected) is type(actual) and expected == actual) or canonical(expected) == canonical(actual)
    match matcher_of(expected):
        case "$one_of", choices:
            return any(matches(choice, actual) for choice in choices)
        case "$pattern", pattern:
            return isinstance(actual, str | int | float) and bool(compiled(pattern).fullmatch(str(actual).strip()))
        case "$range", bounds:
            return at_most(bounds.get("min", actual), actual) and at_most(actual, bounds.get("max", actual))
        case "$any", _:
            return actual not in (None, "", [], {})
        case "$unordered", entries:
            if not (isinstance(actual, list) and len(actual) == len(entries)):
                return False
            choosiest_first = sorted(candidates(entries, actual), key=len)  # few then have to give up their match
            return len(pair(choosiest_first)) == len(entries)
    return isinstance(actual, dict) and all(key in actual and matches(expected[key], actual[key]) for key in expected)


def candidates(expected: Sequence[Any], actual: Sequence[Any]) -> list[list[int]]:
    """For each expected value, the positions of the actual values that match it.

    The actual values are indexed by the parts that are asked for, so long lists are not compared pair by pair.
    """
    index = _Index(actual, expected)
    known: dict[str, list[int]] = {}
    found = []
    for wanted in expected:
        parts = dict(_parts(wanted, ()))
        plain = {path: part for path, part in parts.items() if _is_plain(part)}
        alike = index.having(plain)
        if len(plain) < len(parts):
            if (key := repr(wanted)) not in known:
                known[key] = [number for number in index.narrowed(alike, parts) if matches(wanted, actual[number])]
            alike = known[key]
        found.append(alike)
    return found


def _is_plain(value: Any) -> bool:
    return not isinstance(value, dict | list)


def _parts(wanted: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    """The plain values in `wanted`, and whatever in it asks for more than those do."""
    is_object = isinstance(wanted, dict) and not matcher_of(wanted)[0]
    if not (is_object and wanted):
        yield path, wanted
    if is_object or isinstance(wanted, list):
        for key, part in wanted.items() if is_object else enumerate(wanted):
            yield from _parts(part, (*path, key))


class _Index:
    """Finds the positions of values by their parts."""

    def __init__(self, values: Sequence[Any], expected: Sequence[Any]) -> None:
        self._by_form = cache(partial(_indexed, values))
        self._in_order = cache(partial(_ranked, values))
        self._by_pattern = cache(partial(_by_pattern, values, expected))

    def having(self, plain: dict[Path, Any]) -> list[int]:
        return self._by_form(tuple(plain)).get(tuple(map(canonical, plain.values())), [])

    def narrowed(self, numbers: list[int], parts: dict[Path, Any]) -> list[int]:
        """The shortest list that still holds every match: `numbers`, or those that one of the matchers allows."""
        for path, part in parts.items():
            if len(numbers) <= FEW_CANDIDATES:
                break
            match matcher_of(part):
                case "$one_of", choices if all(map(_is_plain, choices)):
                    numbers = min(numbers, [n for choice in choices for n in self.having({path: choice})], key=len)
                case "$range", bounds:
                    numbers = min(numbers, self._near(path, bounds), key=len)
                case "$pattern", pattern:
                    numbers = min(numbers, self._by_pattern(path).get(pattern, numbers), key=len)
        return sorted(set(numbers))

    def _near(self, path: Path, bounds: dict[str, Any]) -> list[int]:
        ranks, numbers = self._in_order(path)
        low, high = _rank(bounds.get("min")), _rank(bounds.get("max"))
        return numbers[bisect_left(ranks, low) if low else 0 : bisect_right(ranks, high) if high else None]


def _parts_at(values: Sequence[Any], paths: Sequence[Path]) -> Iterator[tuple[int, list[Any]]]:
    for number, value in enumerate(values):
        with suppress(LookupError, TypeError):  # it lacks one of the parts
            yield number, [reduce(getitem, path, value) for path in paths]


def _indexed(values: Sequence[Any], paths: Sequence[Path]) -> dict[Any, list[int]]:
    index: dict[Any, list[int]] = {}
    for number, parts in _parts_at(values, paths):
        index.setdefault(tuple(map(canonical, parts)), []).append(number)
    return index


def _by_pattern(values: Sequence[Any], expected: Sequence[Any], path: Path) -> dict[str, list[int]]:
    matchers = (matcher_of(part) for _, (part,) in _parts_at(expected, [path]))
    patterns = list(dict.fromkeys(setting for name, setting in matchers if name == "$pattern"))
    if len(patterns) <= FEW_CANDIDATES:
        return {}
    return texts_matching(patterns, {number: str(part).strip() for number, (part,) in _parts_at(values, [path])})


def _ranked(values: Sequence[Any], path: Path) -> tuple[list[Any], list[int]]:
    """The ranks in order, and the position of the value that has each."""
    ranked = sorted((rank, number) for number, (part,) in _parts_at(values, [path]) if (rank := _rank(part)))
    return [rank for rank, _ in ranked], [number for _, number in ranked]


def _rank(value: Any) -> tuple[str, Any] | None:
    """A sort key that `at_most` never contradicts. None for a value that is in no range."""
    if (number := as_number(value)) is not None:
        return "number", number
    if not (when := _in_time(value)):
        return None
    day, time = when
    return ("day", day) if day else ("time", time)


def at_most(low: Any, high: Any) -> bool:
    """Order numbers, ISO dates and 24-hour times. Values of different kinds are not in order."""
    if (first := as_number(low)) is not None and (second := as_number(high)) is not None:
        return first <= second
    left, right = _in_time(low), _in_time(high)
    if left is None or right is None or (left[0] is None) != (right[0] is None):
        return False
    return (
        left[0] <= right[0]
        if left[1] is None or right[1] is None
        else (left[0] or "", left[1]) <= (right[0] or "", right[1])
    )


def _in_time(value: Any) -> tuple[Any, Any] | None:
    """Its date and its time of day, either of which it may lack. Time zones are not compared."""
    found = _DATE_OR_TIME.fullmatch(str(value).strip().lower())
    if not (found and (found["day"] or found["hour"])):
        return None
    if not found["hour"]:
        return found["day"], None
    hour = hour_of_day(int(found["hour"]), found["half"])
    return found["day"], (hour, int(found["minute"]), int(found["second"] or 0))


def hour_of_day(hour: int, half: str | None) -> int:
    """`half` is "a" for a.m., "p" for p.m., or None on the 24-hour clock."""
    if not half:
        return hour
    return hour % 12 + 12 if half == "p" else hour % 12


def with_dates(value: Any, today: date | None) -> Any:
    """`value` with each relative date replaced by the ISO date that it means."""
    name, setting = matcher_of(value)
    if name == "$date" and isinstance(setting, str):
        if today is None:
            raise ValueError(f'"{setting}" needs a date to count from. Set today\'s date')
        return relative_date(setting, today).isoformat()
    if isinstance(value, dict):
        return {key: with_dates(part, today) for key, part in value.items()}
    return [with_dates(part, today) for part in value] if isinstance(value, list) else value


def show(value: Any) -> str:
    """A value or a matcher as it reads in a sentence."""
    match matcher_of(value):
        case "$one_of", choices:
            return " or ".join(map(show, choices))
        case "$pattern", pattern:
            return f"matching {pattern}"
        case "$range", {"min": low, "max": high}:
            return f"from {show(low)} to {show(high)}"
        case "$range", bounds:
            return f"at least {show(bounds['min'])}" if "min" in bounds else f"at most {show(bounds['max'])}"
        case "$date", phrase:
            return str(phrase)
        case "$any", _:
            return "filled in"
        case "$unordered", entries:
            return f"{show(entries)} in any order"
    if isinstance(value, list):
        return f"[{_shortened(map(show, value), len(value))}]"
    if isinstance(value, dict):
        fields = (f"{show(name)} {show(part)}" for name, part in value.items())
        return f"({_shortened(fields, len(value))})"
    text = value if isinstance(value, str) and value.strip() else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 160 else f"{text[:160]}…"


def _shortened(parts: Iterator[str], total: int) -> str:
    shown: list[str] = []
    for part in parts:
        shown.append(part)
        if sum(map(len, shown)) > LONGEST_SHOWN and len(shown) < total:
            return f"{', '.join(shown)} and {total - len(shown):,} more"
    return ", ".join(shown)


def show_fields(fields: dict[str, Any]) -> str:
    return ", ".join(f"{name} {show(value)}" for name, value in fields.items())


def _matcher_fault(name: str, setting: Any) -> str | None:
    if name == "$one_of" and not (isinstance(setting, list) and setting):
        return "List at least one value."
    if name == "$unordered" and not isinstance(setting, list):
        return "List the entries, written […]."
    if name == "$any" and setting is not True:
        return 'Write {"$any": true}.'
    if name == "$range":
        if not (isinstance(setting, dict) and setting and set(setting) <= {"min", "max"}):
            return "Give a lowest value (min), a highest value (max) or both."
        ends = [setting[end] for end in ("min", "max") if end in setting]
        if not any(matcher_of(end)[0] == "$date" or PLACEHOLDER.search(str(end)) for end in ends):
            return None if at_most(ends[0], ends[-1]) else "Use numbers, dates or times, with the lowest first."
    if name in ("$pattern", "$date"):
        if not (isinstance(setting, str) and setting):
            return "Fill this in, as text."
        try:
            if not PLACEHOLDER.search(setting):
                compiled(setting) if name == "$pattern" else relative_date(setting, date(2000, 1, 1))
        except ValueError as error:
            return f"{error}."
    return None


def matcher_problems(value: Any, path: Path) -> Iterator[Problem]:
    name, setting = matcher_of(value)
    if name and (fault := _matcher_fault(name, setting)):
        yield Problem(path, fault)
    elif isinstance(value, dict) and not name and (odd := next((key for key in value if key[:1] == "$"), None)):
        mend = "It must be the only key." if odd in MATCHERS else suggestion(odd, MATCHERS)
        yield Problem(path, f'"{odd}" cannot be used as a matcher here. {mend}')
    elif isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from matcher_problems(part, (*path, key))


def _checked(value: Any) -> Any:
    if problems := list(matcher_problems(value, ())):
        raise faults(*problems)
    return value


Wanted = Annotated[Any, AfterValidator(_checked)]
WantedFields = Annotated[dict[str, Any], AfterValidator(_checked)]
