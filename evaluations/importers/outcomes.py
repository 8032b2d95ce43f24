"""Whether a tool worked, by what it answered. None means that the answer does not show it."""

import re
from collections.abc import Iterator
from typing import Any

from evaluations.core.actions import action_of, only_reads, words_of
from evaluations.importers.arguments import decoded
from scenarios_app.spec.base import Row

ENVELOPES = ("data", "result", "response", "body", "output", "value", "content", "text", "json")
DEEPEST = 5
ERROR_KEYS = ("error", "errors", "isError", "is_error", "errorMessage", "error_message")
NO_ERROR = ("none", "null", "false", "0")
SUCCESS_KEYS = ("success", "successful", "ok")
HTTP_STATUS_KEYS = ("status", "statusCode", "status_code")
# What Vapi and Pipecat write in the place of an answer that has not come.
PLACEHOLDERS = ("Tool Result Still Pending", "No result returned", "IN_PROGRESS")
UNDER_WAY = ("running", "in_progress", "in-progress", "in progress")
WAITING = ("pending", "queued", "processing")
# The platform stopped waiting because the caller spoke. The tool itself may well have finished.
_DROPPED = re.compile(r"\s*tool (execution|call) (was )?(abandoned|interrupted|cancell?ed).{0,20} user", re.IGNORECASE)
_CANCELLED = re.compile(r"CANCELLED(:|$)")
_ERROR = re.compile(r"\s*(error\s*(:|$)|your server rejected)", re.IGNORECASE)
_LIKELY_ERROR = re.compile(r"\s*error\b", re.IGNORECASE)
_DOUBT = re.compile(r"\s*(failed|failure|unable to|could not|couldn.t|cannot)\b", re.IGNORECASE)


def outcome(tool: str, result: Any, stated: bool | None = None) -> bool | None:
    """`stated` is the platform's word. Its "yes" only means that the request went through."""
    if isinstance(result, str) and _DROPPED.match(result):
        return None
    if stated is False:
        return False
    if result is None:
        return stated
    found = {
        _of_text(tool, layer, stated) if isinstance(layer, str) else _of_fields(tool, layer)
        for layer in _layers(result, DEEPEST)
    }
    return False if False in found else None if None in found else True


def _layers(result: Any, depth: int) -> Iterator[Row | str]:
    """The answer, and what it wraps. Text that stands beside other fields is data, and says nothing of the outcome."""
    result = decoded(result)
    if isinstance(result, dict | str):
        yield result
    if not depth:
        return
    if isinstance(result, list) and len(result) == 1:
        yield from _layers(result[0], depth - 1)
    elif isinstance(result, dict):
        is_alone = len(result.keys() - {"type"}) == 1
        for inner in (decoded(result[key]) for key in ENVELOPES if key in result):
            if is_alone or not isinstance(inner, str):
                yield from _layers(inner, depth - 1)


def _of_text(tool: str, text: str, stated: bool | None) -> bool | None:
    if _CANCELLED.match(text):  # Pipecat's word for a tool that it stopped, but also a fair answer from some tools
        return None if action_of(tool) == "cancel" or "status" in words_of(tool) else False
    if _ERROR.match(text):
        return False
    if _LIKELY_ERROR.match(text):
        return None if stated else False
    return None if text.startswith(PLACEHOLDERS) or text.lower() in UNDER_WAY or _DOUBT.match(text) else True


def _of_fields(tool: str, fields: Row) -> bool | None:
    status = _word(fields.get("status"))
    claims = {_word(fields.get(key)) for key in SUCCESS_KEYS}
    if any(fields.get(key) and _word(fields[key]) not in NO_ERROR for key in ERROR_KEYS):
        return None if "true" in claims else False
    codes = (fields.get(key) for key in HTTP_STATUS_KEYS)
    if status == "error" or any(type(code) is int and 400 <= code < 600 for code in codes):
        return False
    if "false" in claims or status in ("failed", "failure"):
        # From a tool that writes, a plain "no" is a refusal. From another it may be the right answer to a question.
        return False if action_of(tool) else None
    # A record can be pending too, so that counts only where the answer holds nothing else.
    is_unfinished = status in UNDER_WAY or (status in WAITING and fields.keys() <= {"status", "message"})
    return None if is_unfinished and not only_reads(tool) else True


def _word(value: Any) -> str:
    return str(value).strip().lower() if isinstance(value, str | bool) else ""
