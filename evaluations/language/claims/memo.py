"""Remembering what was worked out for a word."""

from collections.abc import Callable, Hashable
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")
MOST_REMEMBERED = 50_000


class _Memo(dict[Key, Value]):
    def __init__(self, work_out: Callable[[Key], Value]) -> None:
        self._work_out = work_out

    def __missing__(self, key: Key) -> Value:
        if len(self) >= MOST_REMEMBERED:
            self.clear()
        value = self[key] = self._work_out(key)
        return value


def remembered(work_out: Callable[[Key], Value]) -> Callable[[Key], Value]:
    """Like `lru_cache`, whose keeping of order takes longer than the look-up, and this is done for every word."""
    return _Memo(work_out).__getitem__
