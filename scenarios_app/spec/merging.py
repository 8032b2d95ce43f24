"""Putting together two people's edits of one thing, given what both started from."""

import json
from typing import Any, NamedTuple

from scenarios_app.spec.base import Path

ABSENT: Any = object()
# Lists in documents that are sets of ticks, and those that count positions in a list beside them.
SETS = ("tags", "disfluency")
POSITIONS_IN = {"interrupting_turns": "turns"}
# Lists whose entries are written as their text alone when they set nothing else, and the key of that text.
TEXT_KEYS = {"turns": "say", "criteria": "text", "expect": "text"}
LONGEST_SHOWN = 2000


class Clash(NamedTuple):
    """Both changed the same part, differently."""

    path: Path
    mine: Any
    theirs: Any


def merge(base: Any, mine: Any, theirs: Any) -> tuple[Any, list[Clash]]:
    """Everything that either changed. Where they clash it holds mine."""
    merger = _Merger()
    return merger.values((), base, mine, theirs), merger.clashes


def in_words(value: Any, separator: str = "\n") -> str:
    """One side of a clash, for someone who does not read JSON."""
    if value is ABSENT or value in (None, "", [], {}):
        return "(nothing)"
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, dict):
        text = separator.join(f"{key}: {in_words(part, ', ')}" for key, part in value.items())
    elif isinstance(value, list):
        text = separator.join(in_words(part, ", ") for part in value)
    else:
        text = str(value)
    return text if len(text) <= LONGEST_SHOWN else f"{text[:LONGEST_SHOWN]}…"


class _Merger:
    def __init__(self) -> None:
        self.clashes: list[Clash] = []

    def values(self, path: Path, base: Any, mine: Any, theirs: Any) -> Any:
        if theirs in (base, mine):
            return mine
        if mine == base:
            return theirs
        if all(isinstance(side, set) for side in (base, mine, theirs)):
            return (mine & theirs) | (mine - base) | (theirs - base)
        if path and path[-1] in SETS:
            ticks: list[Any] = [[] if side is ABSENT else side for side in (base, mine, theirs)]
            if all(map(_is_words, ticks)):
                kept = self.values(path, *map(set, ticks))
                return [tick for tick in dict.fromkeys(ticks[1] + ticks[2]) if tick in kept]
        if len(path) > 1 and path[-2] in TEXT_KEYS and any(isinstance(side, dict) for side in (base, mine, theirs)):
            base, mine, theirs = (_in_full(side, TEXT_KEYS[str(path[-2])]) for side in (base, mine, theirs))
        if base is ABSENT and type(mine) is type(theirs):
            base = type(mine)()  # a document leaves out what is empty
        if all(map(_has_parts, (base, mine, theirs))):
            return self._objects(path, base, mine, theirs)
        if all(isinstance(side, list) for side in (base, mine, theirs)):
            return self._lists(path, base, mine, theirs)
        return self._clash(path, mine, theirs)

    def _clash(self, path: Path, mine: Any, theirs: Any) -> Any:
        if mine != theirs:
            self.clashes.append(Clash(path, mine, theirs))
        return mine

    def _objects(self, path: Path, base: dict[str, Any], mine: dict[str, Any], theirs: dict[str, Any]) -> Any:
        tied = _shifted(base, mine, theirs) | _shifted(base, theirs, mine)
        merged = {}
        for key in mine | theirs:
            old, my, their = (side.get(key, ABSENT) for side in (base, mine, theirs))
            at = (*path, key)
            merged[key] = self._clash(at, my, their) if key in tied else self.values(at, old, my, their)
        return {key: value for key, value in merged.items() if value is not ABSENT}

    def _lists(self, path: Path, base: list[Any], mine: list[Any], theirs: list[Any]) -> Any:
        if all(map(_is_named, (base, mine, theirs))):
            old, my, their = ({entry["name"]: entry for entry in side} for side in (base, mine, theirs))
            merged = self._objects(path, old, my, their)
            order = their | my if _keeps_order(old, my) else my | their
            return [merged[name] for name in order if name in merged]
        if _is_edited_in_place(base, mine) and _is_edited_in_place(base, theirs):
            entries = enumerate(zip(base, mine, theirs, strict=True))
            return [self.values((*path, position), *sides) for position, sides in entries]
        first, second = sorted((_edit_of(base, mine), _edit_of(base, theirs)), key=lambda edit: edit[:2])
        if first.end > second.start or first.start == second.start:
            return self._clash(path, mine, theirs)
        between = base[first.end : second.start]
        return [*base[: first.start], *first.entries, *between, *second.entries, *base[second.end :]]


def _is_words(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(entry, str) for entry in value)


def _in_full(entry: Any, text_key: str) -> Any:
    return {text_key: entry} if isinstance(entry, str) else entry


def _has_parts(value: Any) -> bool:
    """A matcher, like {"$one_of": …}, is one value."""
    return isinstance(value, dict) and not any(key.startswith("$") for key in value)


def _is_named(entries: list[Any]) -> bool:
    names = [entry.get("name") if isinstance(entry, dict) else None for entry in entries]
    return _is_words(names) and len(set(names)) == len(names)


def _keeps_order(base: dict[str, Any], side: dict[str, Any]) -> bool:
    kept = [name for name in base if name in side]
    return list(side)[: len(kept)] == kept


def _is_edited_in_place(base: list[Any], side: list[Any]) -> bool:
    """Whether nothing was added, removed or moved."""
    if len(base) != len(side):
        return False
    changed = [(json.dumps(old), json.dumps(new)) for old, new in zip(base, side, strict=True) if old != new]
    return {old for old, _ in changed}.isdisjoint(new for _, new in changed)


def _shifted(base: dict[str, Any], one: dict[str, Any], other: dict[str, Any]) -> set[str]:
    """The keys of positions that one has changed, and of the list whose entries the other has moved."""
    keys = set()
    for positions, entries in POSITIONS_IN.items():
        if one.get(positions) != base.get(positions):
            lists = base.get(entries, []), other.get(entries, [])
            if all(isinstance(each, list) for each in lists) and not _is_edited_in_place(*lists):
                keys |= {positions, entries}
    return keys


class _Edit(NamedTuple):
    start: int
    end: int
    entries: list[Any]


def _edit_of(base: list[Any], side: list[Any]) -> _Edit:
    """The one stretch of `base` that covers all of a side's changes, and what replaces it."""
    shorter, head, tail = min(len(base), len(side)), 0, 0
    while head < shorter and base[head] == side[head]:
        head += 1
    while head + tail < shorter and base[-1 - tail] == side[-1 - tail]:
        tail += 1
    return _Edit(head, len(base) - tail, side[head : len(side) - tail])
