"""Patterns, in RE2's syntax, for what other tools compare in their own ways."""

import json
import re
from typing import Any

from scenarios_app.spec.base import Row

_SPECIAL = re.compile(r"[\\.^$*+?()\[\]{}|]")
_WILDCARD = re.compile(r"(\*+|\?|\[[^\]]+\])")


def literally(text: str) -> str:
    """Unlike `re.escape`, this leaves spaces and hyphens readable."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def from_wildcards(wildcards: str) -> str:
    """For `*`, `?` and `[a-z]`, as a shell has them."""
    pieces = []
    for piece in _WILDCARD.split(wildcards):
        if not _WILDCARD.fullmatch(piece):
            pieces.append(literally(piece))
        elif piece.startswith("["):
            pieces.append(piece.replace("[!", "[^", 1))
        else:
            pieces.append("." if piece == "?" else ".*")
    return "".join(pieces)


def for_json(members: Row) -> str:
    """The text of this object, with its keys in any order and any spaces."""
    each = "|".join(rf"{_for_value(key)}\s*:\s*{_for_value(value)}" for key, value in members.items())
    return rf"\{{(\s*({each})\s*,?){{{len(members)}}}\s*\}}"


def _for_value(value: Any) -> str:
    if isinstance(value, dict):
        return for_json(value)
    if isinstance(value, list):
        return r"\[\s*" + r"\s*,\s*".join(map(_for_value, value)) + r"\s*\]"
    if type(value) in (int, float):
        return rf"{int(value)}(\.0+)?" if value == int(value) else f"{literally(str(value))}0*"
    return literally(json.dumps(value, ensure_ascii=False))
