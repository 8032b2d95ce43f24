"""YAML, read as the JSON that it stands for.

PyYAML only parses. Its own loaders follow YAML 1.1, in which 20:00 is 1200 and `no` is false, keep the last of two
equal keys, and expand aliases without limit.
"""

import math
import re
from collections.abc import Iterator
from typing import Any

import yaml

from scenarios_app.spec.base import BadInput
from scenarios_app.spec.limits import MAX_LEVELS, MAX_WRITTEN_OUT

# The line of each entry, by the id of its list or object and then by its index or key.
Lines = dict[int, dict[str | int, int]]

MAX_VALUES = 1_000_000
CORE_TAG = "tag:yaml.org,2002:"
TAG_TYPES = {"null": (type(None),), "bool": (bool,), "int": (int,), "float": (int, float)}
WORDS = {
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
}
# With a leading zero or plus sign, digits are a code or a phone number, and as a number they would lose it.
INTEGER = re.compile(r"-?(0|[1-9][0-9]*)")
DECIMAL = re.compile(r"-?((0|[1-9][0-9]*)(\.[0-9]+)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
NO_BREAK_SPACE = re.compile(r"(^ *-?|:)\xa0", re.MULTILINE)


def yaml_documents(text: str) -> tuple[list[Any], Lines]:
    """Each document that is not empty."""
    reader = _Reader(yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    try:
        return reader.documents(), reader.lines
    except yaml.MarkedYAMLError as error:
        raise BadInput(_syntax_fault(error, text)) from None
    except yaml.reader.ReaderError as error:
        line = _line_at(text, text.find(chr(error.character)))
        raise BadInput(f"Line {line} has a control character, which YAML does not allow. Remove it.") from None


def _syntax_fault(error: yaml.MarkedYAMLError, text: str) -> str:
    cause = str(error.problem)
    if error.problem_mark:
        cause += f" at line {error.problem_mark.line + 1} column {error.problem_mark.column + 1}"
    if error.context and error.context_mark:
        cause += f", {error.context} that begins at line {error.context_mark.line + 1}"
    mend = "Indent with spaces, and put text that has a colon or a symbol in quotes."
    if found := NO_BREAK_SPACE.search(text):
        mend = f"Line {_line_at(text, found.end())} has a no-break space, as from a web page. Type a plain one."
    return f"This is not valid YAML: {cause}. {mend}"


def _line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def _line(event: Any) -> int:
    return event.start_mark.line + 1


def _fault(event: yaml.Event, message: str) -> BadInput:
    return BadInput(f"Line {_line(event)}: {message}")


class _Reader:
    """An alias counts as all that it stands for, so a file that would grow too large is refused before it does."""

    def __init__(self, events: Iterator[yaml.Event]) -> None:
        self.lines: Lines = {}
        self._events = events
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._values = self._characters = 0

    def documents(self) -> list[Any]:
        found = []
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                self._anchors.clear()
                found.append(self._value(next(self._events), 1))
        return [document for document in found if document is not None]

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._aliased(event)
        values, characters = self._values, self._characters
        if isinstance(event, yaml.ScalarEvent):
            self._count(event, 1, len(event.value))
            value = _scalar(event)
        else:
            self._count(event, 1, 0)
            value = self._collection(event, depth)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._values - values, self._characters - characters)
        return value

    def _aliased(self, event: yaml.AliasEvent) -> Any:
        if event.anchor not in self._anchors:
            raise _fault(event, f"*{event.anchor} names no finished anchor above it. If it is text, put it in quotes.")
        value, values, characters = self._anchors[event.anchor]
        self._count(event, values, characters)
        return value

    def _count(self, event: yaml.Event, values: int, characters: int) -> None:
        self._values += values
        self._characters += characters
        if self._values > MAX_VALUES or self._characters > MAX_WRITTEN_OUT:
            limits = f"{MAX_VALUES:,} values or {MAX_WRITTEN_OUT // 1024**2} MB"
            raise _fault(event, f"With every alias written out, the file is over the limit of {limits}. Split it.")

    def _collection(self, start: Any, depth: int) -> Any:
        if depth > MAX_LEVELS:
            raise _fault(start, f"This is nested more than {MAX_LEVELS} levels deep. Flatten it.")
        is_list = isinstance(start, yaml.SequenceStartEvent)
        if start.tag not in (None, "!", CORE_TAG + ("seq" if is_list else "map")):
            raise _unknown_tag(start)
        collection, lines = self._list(depth) if is_list else self._object(depth)
        self.lines[id(collection)] = lines
        return collection

    def _entries(self) -> Iterator[yaml.Event]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _list(self, depth: int) -> tuple[Any, dict[str | int, int]]:
        items: list[Any] = []
        lines: dict[str | int, int] = {}
        for event in self._entries():
            lines[len(items)] = _line(event)
            items.append(self._value(event, depth + 1))
        return items, lines

    def _object(self, depth: int) -> tuple[Any, dict[str | int, int]]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        lines: dict[str | int, int] = {}
        for event in self._entries():
            if not isinstance(event, yaml.ScalarEvent):
                raise _fault(event, 'A key must be text. Put a value that begins with a blank in quotes: "{{size}}".')
            key = event.value
            if key in lines:
                raise _fault(event, f'The key "{key[:80]}" is already at line {lines[key]}. Keep one.')
            lines[key] = _line(event)
            self._count(event, 0, len(key))
            value = self._value(next(self._events), depth + 1)
            if key == "<<" and not event.style:
                merged = _merged(event, value)
            else:
                own[key] = value
        return merged | own, lines


def _merged(event: yaml.Event, value: Any) -> dict[str, Any]:
    """What `<<` brings in. Of several objects, the first wins."""
    merged: dict[str, Any] = {}
    for each in reversed(value) if isinstance(value, list) else [value]:
        if not isinstance(each, dict):
            raise _fault(event, "<< takes an object, or a list of objects.")
        merged |= each
    return merged


def _scalar(event: yaml.ScalarEvent) -> Any:
    if event.tag is None:
        return event.value if event.style else _plain(event)
    if event.tag in ("!", CORE_TAG + "str"):
        return event.value
    if type(value := _plain(event)) not in TAG_TYPES.get(event.tag.removeprefix(CORE_TAG), ()):
        raise _unknown_tag(event)
    return value


def _plain(event: yaml.ScalarEvent) -> Any:
    text = event.value
    if not DECIMAL.fullmatch(text):
        return WORDS.get(text, text)
    if math.isinf(number := float(text)):
        raise _fault(event, "This number is too large. If it is text, put it in quotes.")
    return int(text) if INTEGER.fullmatch(text) else number


def _unknown_tag(event: Any) -> BadInput:
    tag = event.tag.replace(CORE_TAG, "!!")[:80]
    return _fault(event, f"The tag {tag} cannot be used here. If it is text, put it in quotes.")
