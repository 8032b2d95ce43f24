"""Whether a tool worked, by what it answered. None means that the answer does not show it."""

import re
from collections.abc import Iterator
from typing import Any

from evaluations.core.tool_effects import guess, words_of
from evaluations.sources.shared.arguments import decoded_result
from scenarios_app.spec.base import Row

DEEPEST = 5
# Keys and one-word values are compared in small letters, without spaces, hyphens and underscores.
ENVELOPES = ("data", "result", "response", "body", "output", "value", "content", "text", "json", "structuredcontent")
ERROR_KEYS = ("error", "errors", "err", "iserror", "haserror", "errormessage", "errormsg", "errortext")
SUCCESS_KEYS = ("success", "successful", "succeeded", "issuccess", "issuccessful", "ok")
STATUS_KEYS = ("status", "state")
HTTP_STATUS_KEYS = ("status", "statuscode", "httpstatus")
# A record can have these too, like a ticket with the caller's error code.
TROUBLE_KEYS = ("errorcode", "exception", "failed")
REMARK_KEYS = ("message", "msg", "reason", "detail", "details", "code", "type", "toolcallid")
OUTCOME_KEYS = frozenset((*ERROR_KEYS, *SUCCESS_KEYS, *STATUS_KEYS, *HTTP_STATUS_KEYS, *TROUBLE_KEYS, *REMARK_KEYS))
DONE_KEYS = {
    "creates": ("booked", "created", "reserved", "scheduled", "confirmed", "saved"),
    "cancels": ("cancelled", "canceled", "deleted", "removed"),
    "changes": ("updated", "changed", "modified", "rescheduled"),
    "pays": ("paid", "charged", "refunded", "transferred"),
    "sends": ("sent",),
}
YES, NO = ("true", "yes", "1"), ("false", "no", "0")
NO_ERROR = ("", "none", "null", "n/a", "noerror", "noerrors", "ok", "success", *NO)
FAILED = ("failed", "failure", "fail", "unsuccessful", "false")
REFUSED = ("rejected", "declined", "denied", "notfound", "unavailable", "conflict", "invalid", "unauthorized")
CANCELLED = ("cancelled", "canceled")
UNFINISHED = ("running", "inprogress", "timeout", "timedout")
WAITING = ("pending", "queued", "processing")
# What platforms write in the place of an answer that has not come.
PLACEHOLDERS = ("Tool Result Still Pending", "No result returned", "IN_PROGRESS")
# The platform stopped waiting because the caller spoke. The tool itself may well have finished.
_DROPPED = re.compile(r"\s*tool (execution|call) (was )?(abandoned|interrupted|cancell?ed).{0,20} user", re.IGNORECASE)
_STOPPED = re.compile(r"CANCELLED(:|$)")
_ERROR = re.compile(
    r"\w*(error|exception)\s*:|error$|traceback \(most|an? (\w+ )?error (has )?occurred|internal server error"
    r"|request failed|http (error )?[45]\d\d\b|your server rejected",
    re.IGNORECASE,
)
_LIKELY_ERROR = re.compile(r"error(?!-free|s: (none|0)\b)", re.IGNORECASE)
# The second form is for fields that cannot be parsed, because they were cut short or hold a language's own objects.
_PLAIN_NO = re.compile(r"""(\w+ )?failed\b|([\w({\[].*?)?\b(success|ok)["']?\s*[:=]\s*false\b""", re.IGNORECASE)
_DOUBT = re.compile(r"(sorry\W+)?(failure|unable to|could not|couldn.t|cannot)\b", re.IGNORECASE)
_DOUBT_OF_A_WRITE = re.compile(r"[^.!\n]*\b(failed|timed out|unable to|could not|couldn.t|went wrong)\b", re.IGNORECASE)
OPENING = 200  # characters of a text that can tell its outcome


def outcome(tool: str, result: Any, stated: bool | None = None) -> bool | None:
    """`stated` is the platform's word. Its "yes" only means that the request went through."""
    if isinstance(result, str) and _DROPPED.match(result):
        return None
    if stated is False:
        return False
    if result is None:
        return stated
    found = {
        _of_text(tool, layer.strip()[:OPENING], stated) if isinstance(layer, str) else _of_fields(tool, layer)
        for layer in _layers(tool, result, DEEPEST)
    }
    if False in found:
        return False
    return None if None in found else True


def _layers(tool: str, result: Any, depth: int) -> Iterator[Row | str]:
    """The answer, and what it wraps."""
    result = decoded_result(result)
    wrapped = []
    if isinstance(result, str | bool):
        yield str(result)
    elif isinstance(result, dict):
        fields = {_word(key): value for key, value in result.items()}
        yield fields
        wrapped = _wrapped_by(tool, fields)
    elif isinstance(result, list) and (len(result) == 1 or guess(tool).writes):
        wrapped = result  # from a tool that does not write, a longer list is records
    for inner in wrapped if depth else ():
        yield from _layers(tool, inner, depth - 1)


def _wrapped_by(tool: str, fields: Row) -> list[Any]:
    """Text that stands beside other fields is data, unless it is called the result of a tool that may write."""
    keys = fields.keys() - {"type", "toolcallid"}
    if len(keys) == 1 and guess(tool).effect != "reads":
        (key,) = keys
        if key in REMARK_KEYS or isinstance(fields[key], dict | list):
            return [fields[key]]
    wrapped = []
    for key in keys.intersection(ENVELOPES):
        inner = decoded_result(fields[key])
        if isinstance(inner, dict | list) or len(keys) == 1 or (key == "result" and guess(tool).effect != "reads"):
            wrapped.append(inner)
    return wrapped


def _of_text(tool: str, text: str, stated: bool | None) -> bool | None:
    if _STOPPED.match(text):  # Pipecat's word for a tool that it stopped, but also a fair answer from some tools
        return None if guess(tool).effect == "cancels" or "status" in words_of(tool) else False
    if _ERROR.match(text):
        return False
    if _LIKELY_ERROR.match(text):
        return _refusal(tool) if stated else False
    if _PLAIN_NO.match(text):
        return _refusal(tool)
    if text.startswith(PLACEHOLDERS) or _word(text) in UNFINISHED or _DOUBT.match(text):
        return None
    if guess(tool).effect == "reads":
        return True
    return None if _DOUBT_OF_A_WRITE.match(text) else _of_fields(tool, {"status": text})


def _of_fields(tool: str, fields: Row) -> bool | None:
    statuses = {_word(fields[key]) for key in STATUS_KEYS if key in fields}
    claims = {_word(fields[key]) for key in SUCCESS_KEYS if key in fields}
    says_yes = not claims.isdisjoint(YES)
    if any(_names_an_error(fields[key]) for key in ERROR_KEYS if key in fields):
        return None if says_yes else False
    if "error" in statuses or any(_is_http_error(fields[key]) for key in HTTP_STATUS_KEYS if key in fields):
        return False
    if not claims.isdisjoint(NO) or _word(fields.get("status")) in FAILED:
        return _refusal(tool)
    is_a_record = not OUTCOME_KEYS.union(_done_keys(tool)).issuperset(fields)
    if not is_a_record and (fields.get("type") == "error" or _is_http_error(fields.get("code"))):
        return False
    if guess(tool).effect == "reads":
        return True
    if not says_yes and _hints_at_a_refusal(tool, fields, statuses):
        return None if is_a_record else _refusal(tool)
    is_waiting = not is_a_record and not statuses.isdisjoint(WAITING)  # a record can be pending too
    return None if is_waiting or not statuses.isdisjoint(UNFINISHED) else True


def _hints_at_a_refusal(tool: str, fields: Row, statuses: set[str]) -> bool:
    return (
        not statuses.isdisjoint((*FAILED, *REFUSED))
        or (guess(tool).effect == "creates" and not statuses.isdisjoint(CANCELLED))
        or any(_names_an_error(fields[key]) for key in TROUBLE_KEYS if key in fields)
        or any(fields.get(key) is False for key in _done_keys(tool))
    )


def _done_keys(tool: str) -> tuple[str, ...]:
    return DONE_KEYS.get(guess(tool).effect or "", ())


def _refusal(tool: str) -> bool | None:
    """From a tool that writes, a plain "no" is a failure. From another it may be the right answer to a question."""
    return False if guess(tool).writes else None


def _names_an_error(value: Any) -> bool:
    """Some systems always send the field, with nothing in it."""
    if isinstance(value, dict | list):
        return any(map(_names_an_error, value.values() if isinstance(value, dict) else value))
    return bool(value) and _word(value) not in NO_ERROR


def _is_http_error(code: Any) -> bool:
    return bool(re.fullmatch(r"[45]\d\d", _word(code)))


def _word(value: Any) -> str:
    if not isinstance(value, str | int):
        return ""
    return str(value).lower().replace("_", "").replace("-", "").replace(" ", "")
