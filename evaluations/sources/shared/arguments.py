"""Tool arguments and results, which providers send as JSON inside a string and models sometimes garble."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

from scenarios_app.spec.files import json_value
from scenarios_app.spec.limits import MAX_LEVELS, has_too_many_values, is_too_deep

LONGEST_REPR = 100_000
_REPR = re.compile(r"\s*[\[{][\s\[{]*'")


def json_inside(text: str) -> Any:
    """Raises ValueError for JSON that is garbled, or that could not be stored and opened again."""
    if has_too_many_values(text):
        raise ValueError
    value = json_value(text, unique_keys=False)
    if text.count("{") + text.count("[") > MAX_LEVELS and is_too_deep(value):
        raise ValueError
    return value


def decoded(raw: Any) -> Any:
    """The object or list that a string holds, and anything else as it is."""
    if isinstance(raw, str) and raw.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return json_inside(raw)
    return raw


def decoded_result(raw: Any) -> Any:
    """Tools also answer with JSON that was encoded twice, and Python frameworks log str() of what one returned."""
    if isinstance(raw, str) and raw.startswith('"'):
        with suppress(ValueError):
            raw = json_inside(raw)
    if isinstance(raw, str) and len(raw) <= LONGEST_REPR and _REPR.match(raw):
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return json_inside(json.dumps(ast.literal_eval(raw.strip())))
    return decoded(raw)


def tool_arguments(raw: Any) -> dict[str, Any]:
    """The fields of a tool call event that hold `raw`, whether or not it can be read."""
    parsed = raw
    if raw is None or (isinstance(raw, str) and not raw.strip()):
        parsed = {}
    elif isinstance(raw, str):
        try:
            parsed = json_inside(raw)
        except ValueError:
            parsed = None
    if isinstance(parsed, dict):
        return {"args": parsed}
    return {"unreadable_args": raw if isinstance(raw, str) else json.dumps(raw)}
