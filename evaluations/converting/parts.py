"""Another tool's document, which remembers what has been read of it, so that the rest can be listed."""

from collections.abc import Iterator
from typing import Any

from scenarios_app.spec.base import Row

LONGEST_KEY = 80


class Part:
    """A value in a document. One that is missing or of another type reads as empty, and stays unread.

    Looking at `value` does not count as reading.
    """

    def __init__(self, value: Any) -> None:
        self.value = value
        self._is_read = False
        self._children: dict[str | int, Part] = {}

    def __bool__(self) -> bool:
        return self.value not in (None, "", [], {})

    def __getitem__(self, key: str) -> "Part":
        return self._child(key) if self.has(key) else Part(None)

    def has(self, *keys: str) -> bool:
        """Is it an object with any of these keys?"""
        return isinstance(self.value, dict) and any(key in self.value for key in keys)

    def members(self) -> dict[str, "Part"]:
        return {key: self._child(key) for key in self.value} if isinstance(self.value, dict) else {}

    def entries(self) -> list["Part"]:
        """A value that stands alone is taken for a list of one."""
        if isinstance(self.value, list):
            return [self._child(index) for index in range(len(self.value))]
        return [self] if self else []

    def take(self) -> Any:
        self._is_read = True
        return self.value

    def text(self) -> str:
        return str(self.take()).strip() if type(self.value) in (str, int, float) else ""

    def texts(self) -> list[str]:
        return [text for entry in self.entries() if (text := entry.text())]

    def flag(self) -> bool:
        return self.take() if isinstance(self.value, bool) else False

    def row(self) -> Row:
        return dict(self.take()) if isinstance(self.value, dict) else {}

    def skip(self, *keys: str) -> None:
        """For keys that say nothing about behaviour, such as ids, dates of saving and places on a canvas."""
        for key in keys:
            self[key].take()

    def unread(self, place: str = "") -> Iterator[str]:
        """The places of the largest parts that hold something and were not read, such as `tools[].url`."""
        if self._is_read or _is_empty(self.value):
            return
        if place and not self._is_partly_read():
            yield place
        elif isinstance(self.value, list):
            for entry in self.entries():
                yield from entry.unread(f"{place}[]")
        else:
            for key, member in self.members().items():
                shown = "".join(filter(str.isprintable, str(key)[:LONGEST_KEY])) or '""'
                yield from member.unread(f"{place}.{shown}" if place else shown)

    def _child(self, key: str | int) -> "Part":
        if key not in self._children:
            self._children[key] = Part(self.value[key])
        return self._children[key]

    def _is_partly_read(self) -> bool:
        return self._is_read or any(child._is_partly_read() for child in self._children.values())


def _is_empty(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_empty, value.values() if isinstance(value, dict) else value))
    return value in (None, "")


def not_carried_over(part: Part, place: str = "") -> list[str]:
    """Only keys are named, since a value may be a secret."""
    return [f"Not carried over: {each}" for each in dict.fromkeys(part.unread(place))]
