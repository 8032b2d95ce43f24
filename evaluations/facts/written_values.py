"""The dates, times, amounts and counts in a write's arguments and result."""

import json
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from evaluations.core.timeline import ToolUse
from evaluations.core.tool_effects import words_of
from evaluations.facts.writes import Writes
from evaluations.language.stated_values import Kind, Sentence, hours_meant_by
from evaluations.language.value_words import groups_in

MOST_FIELDS = 300
LONGEST_TEXT = 200
DEEPEST = 8
_NOT_HOW_MANY = {"number", "no", "room", "seat", "ticket", "item", "guest", "passenger", "age", "ages"}
_STARTS = {"start", "from", "in", "checkin", "pickup", "arrival", "outbound"}
_ENDS = {"end", "to", "until", "out", "checkout", "dropoff", "return"}
_NUMBER = re.compile(r"-?\d{1,15}(\.\d{1,20})?")
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(?::\d\d(?:\.\d+)?)? ?(Z|UTC|[+-]\d\d:?\d\d)?")
_CLOCK = re.compile(r"([01]\d|2[0-3]):?([0-5]\d)(?::\d\d)?")


class Written(NamedTuple):
    """`readings` is empty if the value cannot be read. A moment `is_in_utc` may have been said in local time."""

    kind: Kind
    readings: frozenset[Any]
    use: ToolUse
    name: str
    value: Any
    is_an_argument: bool
    is_in_utc: bool = False

    @property
    def counts(self) -> frozenset[str]:
        return groups_in("counted", words_of(self.name))

    @property
    def about(self) -> frozenset[str]:
        return groups_in("subjects", words_of(self.name))

    @property
    def is_a_start(self) -> bool:
        return not _STARTS.isdisjoint(words_of(self.name))

    @property
    def is_an_end(self) -> bool:
        return not _ENDS.isdisjoint(words_of(self.name))

    @property
    def field(self) -> tuple[str, ...]:
        """The same for `time` and `new_time`."""
        return (self.kind, *(word for word in words_of(self.name) if word not in ("new", "confirmed", "booked")))


def written_by(uses: Sequence[ToolUse], writes: Writes) -> list[Written]:
    """A result has the last word over the arguments, and a change over what was written before it."""
    found: list[Written] = []
    language = writes.evidence.language
    for use in uses:
        arguments = list(_values_in(use.call.args, use, language, is_an_argument=True))
        result = list(_values_in(_parsed(use.result.result if use.result else None), use, language))
        if writes.effect_of(use.name) == "changes":
            changed = {each.field for each in arguments}
            found = [each for each in found if each.field not in changed or each.use.name == use.name]
        found += [_as_adjusted(each, result) for each in arguments] + result
    return found


def _as_adjusted(argument: Written, result: list[Written]) -> Written:
    """An amount in a result may have fees in it, so it does not replace the one that was asked for."""
    same = [each for each in result if each.field == argument.field]
    is_adjusted = len(same) == 1 and same[0].readings and not same[0].is_in_utc and argument.kind != "amount"
    return same[0]._replace(is_an_argument=True) if is_adjusted else argument


def _parsed(result: Any) -> Any:
    try:
        return json.loads(result) if isinstance(result, str) else result
    except (ValueError, RecursionError):
        return result


def _values_in(document: Any, use: ToolUse, language: str, *, is_an_argument: bool = False) -> Iterator[Written]:
    for name, value in islice(_fields(document, "", 0), MOST_FIELDS):
        moment = _MOMENT.fullmatch(value) if isinstance(value, str) else None
        is_in_utc = bool(moment and moment[3] and not moment[3].strip("ZUTC+-0:"))
        for kind, readings in _read_moment(moment) if moment else _read(words_of(name), value, language):
            yield Written(kind, readings, use, name, value, is_an_argument, is_in_utc)


def _fields(value: Any, name: str, depth: int) -> Iterator[tuple[str, Any]]:
    if depth > DEEPEST or groups_in("named", words_of(name)) & {"former", "bookkeeping"}:
        return
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _fields(inner, name if key == "value" else str(key), depth + 1)
    elif isinstance(value, list):
        if groups_in("counted", words_of(name)) - {"items"}:
            yield name, len(value)
        for inner in value:
            yield from _fields(inner, name, depth + 1)
    elif value not in (None, "") and not isinstance(value, bool):
        yield name, value


def _read_moment(moment: re.Match[str]) -> Iterator[tuple[Kind, frozenset[Any]]]:
    yield from _read([], moment[1], "en")
    if moment[2] != "00:00":  # how many systems write a day alone
        yield from _read(["time"], moment[2], "en")


def _read(name: Sequence[str], value: Any, language: str) -> Iterator[tuple[Kind, frozenset[Any]]]:
    text, named = str(value).strip(), groups_in("named", name)
    if (clock := _CLOCK.fullmatch(text)) and (":" in text or "time" in named):
        yield "time", frozenset({(int(clock[1]), int(clock[2]))})
    elif _NUMBER.fullmatch(text):
        yield from _read_number(name, abs(Decimal(text)))
    elif len(text) <= LONGEST_TEXT:
        # Free text, like a note, is no record of when or how much, unless it is all that a tool returned.
        is_read = (
            named or not name or name[-1] in ("message", "when", "start", "slot", "datetime") or text[:4].isdigit()
        )
        readers = dict.fromkeys([language, "en"]) if is_read else {}
        found = next(filter(None, (list(Sentence(text, each).values()) for each in readers)), [])
        yield from ((each.kind, each.readings) for each in found if each.kind not in ("count", "hour_or_count"))
        if not found:
            yield from _unread(named)


def _read_number(name: Sequence[str], number: Decimal) -> Iterator[tuple[Kind, frozenset[Any]]]:
    named, counts = groups_in("named", name), groups_in("counted", name)
    is_a_count = counts and (not named or [word for word in name if groups_in("named", [word])] == ["total"])
    if is_a_count and name[-1] not in _NOT_HOW_MANY:
        yield "count", frozenset({number})
    elif "amount" in named:
        # Payment systems count in cents, and do not always say so.
        may_be_cents = number >= 100 and number == number.to_integral_value()
        in_cents = {number / 100} if may_be_cents or "cents" in name else set()
        yield "amount", frozenset(in_cents if "cents" in name else {number, *in_cents})
    elif "time" in named and number <= 24:
        yield "time", hours_meant_by(int(number))
    else:
        yield from _unread(named)


def _unread(named: frozenset[str]) -> Iterator[tuple[Kind, frozenset[Any]]]:
    kinds: tuple[Kind, ...] = ("date", "time", "amount")
    yield from ((kind, frozenset()) for kind in kinds if kind in named)
