"""Tool arguments, which providers send as JSON inside a string and models sometimes garble."""

import json
from typing import Any

import jiter


def tool_arguments(raw: Any) -> dict[str, Any]:
    """The fields of a tool call event that hold `raw`, whether or not it can be read."""
    parsed = raw
    if raw is None or (isinstance(raw, str) and not raw.strip()):
        parsed = {}
    elif isinstance(raw, str):
        try:
            parsed = jiter.from_json(raw.encode(), allow_inf_nan=False)
        except ValueError:
            parsed = None
    if isinstance(parsed, dict):
        return {"args": parsed}
    return {"unreadable_args": raw if isinstance(raw, str) else json.dumps(raw)}
