"""Tool results, and whether they show that the tool worked."""

import re
from typing import Any

from evaluations.importers.arguments import json_inside
from scenarios_app.spec.base import Row

# What Vapi writes in the place of an answer that never came.
PLACEHOLDERS = ("Tool Result Still Pending", "No result returned")
_FAILURE = re.compile(r"\s*(error\b|your server rejected)", re.IGNORECASE)
_DOUBT = re.compile(r"\s*(failed|failure|unable to|could not|couldn.t|cannot)\b", re.IGNORECASE)


def tool_result(key: str | None, at_ms: int | None, raw: Any, stated: bool | None = None) -> Row:
    """`stated` is the vendor's word on success, which may only mean that the tool's server answered."""
    result = _decoded(raw)
    if stated is False:
        ok: bool | None = False
    elif _is_error(result):
        ok = None if stated else False
    elif _is_doubtful(result) or (result is None and not stated):
        ok = None
    else:
        ok = True
    return {"type": "tool_result", "id": key, "at_ms": at_ms, "ok": ok, "result": result}


def _decoded(raw: Any) -> Any:
    if isinstance(raw, str) and raw.lstrip().startswith(("{", "[")):
        try:
            return json_inside(raw)
        except ValueError:
            pass
    return raw


def _is_error(result: Any) -> bool:
    if isinstance(result, dict):
        return any(result.get(key) for key in ("error", "errors", "isError", "is_error"))
    return isinstance(result, str) and bool(_FAILURE.match(result))


def _is_doubtful(result: Any) -> bool:
    """A plain "no" may be a refused write, or the right answer to a question."""
    if isinstance(result, dict):
        refused = result.get("success") is False or result.get("ok") is False
        return refused or str(result.get("status")).lower() in ("error", "failed", "failure")
    return isinstance(result, str) and bool(result.startswith(PLACEHOLDERS) or _DOUBT.match(result))
