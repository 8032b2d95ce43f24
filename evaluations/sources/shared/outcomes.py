"""Whether a tool worked, by what it answered. None means that the answer does not show it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from evaluations.core.tool_effects import words_of
from evaluations.facts.tools import guess_in_any_language as guess
from evaluations.sources.shared import outcome_languages as foreign
from evaluations.sources.shared import outcome_texts as texts
from evaluations.sources.shared.arguments import decoded_result
from scenarios_app.spec.base import Row

DEEPEST = 5
# Keys and one-word values are compared in small letters, without spaces, hyphens and underscores.
ENVELOPES = (
    *("data", "result", "response", "body", "payload", "meta", "output"),
    *("value", "content", "text", "json", "structuredcontent"),
)
ERROR_KEYS = ("error", "errors", "err", "iserror", "haserror", "errormessage", "errormsg", "errortext")
SUCCESS_KEYS = ("success", "successful", "succeeded", "issuccess", "issuccessful", "ok")
STATUS_KEYS = ("status", "state", "outcome")
HTTP_STATUS_KEYS = ("status", "statuscode", "httpstatus", "httpcode", "httpstatuscode", "responsecode")
# A record can have these too, like a ticket with the caller's error code.
TROUBLE_KEYS = (
    *("errorcode", "errortype", "errordescription", "errordetail", "errordetails", "validationerrors", "usererrors"),
    *("exception", "fault", "failed", "failurereason"),
)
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
NO_ERROR = ("", "none", "null", "n/a", "noerror", "noerrors", "ok", "success", *NO, *foreign.NOTHING)
FAILED = ("failed", "failure", "fail", "unsuccessful", "false")
REFUSED = ("rejected", "declined", "denied", "notfound", "unavailable", "conflict", "invalid", "unauthorized")
CANCELLED = ("cancelled", "canceled")
UNFINISHED = ("running", "inprogress", "timeout", "timedout")
WAITING = ("pending", "queued", "processing")
# A status of several words, like "payment_failed" or "not_booked", has one of these.
BAD_WORDS = frozenset((*FAILED, *REFUSED, "error", "aborted", "forbidden"))
DOUBTFUL_WORDS = frozenset(("no", "not", "expired", "pending", "requires"))
MOST_WORDS_IN_A_STATUS = 4
OPENING = 200  # characters of a text that can tell its outcome
_HTTP_ERROR_CODE = re.compile(r"[45]\d\d")


def outcome(tool: str, result: Any, stated: bool | None = None) -> bool | None:
    """`stated` is the platform's word. Its "yes" only means that the request went through."""
    if isinstance(result, str) and texts.DROPPED.match(result):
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
        fields = _by_plain_names(tool, result)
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


def _by_plain_names(tool: str, result: Row) -> Row:
    """Where two keys come to the same name, the shorter one counts."""
    fields = {_plain_name(tool, str(key)): value for key, value in result.items()}
    if len(fields) == len(result):
        return fields
    keys = sorted(result, key=lambda key: -len(str(key)))
    return {_plain_name(tool, str(key)): result[key] for key in keys}


@lru_cache(maxsize=4096)
def _plain_name(tool: str, key: str) -> str:
    """From `book_table`, "booking_status" is the status, and "is_booked" is "booked"."""
    words = words_of(key)
    if guess(tool).writes and len(words) == 2:
        subject, name = words
        is_about_the_write = subject in ("is", "was") or subject.startswith(tuple(words_of(tool)))
        if is_about_the_write and name in (*SUCCESS_KEYS, "status", *_done_keys(tool)):
            return name
    return foreign.KEYS.get(foreign.plain(key), _word(key))


def _of_text(tool: str, text: str, stated: bool | None) -> bool | None:
    if texts.STOPPED.match(text):  # Pipecat's word for a tool that it stopped, but also a fair answer from some tools
        return None if guess(tool).effect == "cancels" or "status" in words_of(tool) else False
    plain = foreign.plain(text)
    if texts.ERROR.match(text) or foreign.ERROR.match(plain):
        return False
    if texts.LIKELY_ERROR.match(text) or foreign.LIKELY_ERROR.match(plain):
        return _refusal(tool) if stated else False
    if texts.PLAIN_NO.match(text) or foreign.PLAIN_NO.match(plain):
        return _refusal(tool)
    if texts.NO_ANSWER_YET.match(text) or _word(text) in UNFINISHED:
        return None
    if texts.DOUBT.match(text) or foreign.DOUBT.match(plain):
        return None
    if guess(tool).effect == "reads":
        return True
    if texts.TROUBLE_IN_A_WRITE.match(text) or foreign.TROUBLE_IN_A_WRITE.match(plain):
        return None
    as_a_status = _of_fields(tool, {"status": text}) if text.count(" ") < MOST_WORDS_IN_A_STATUS else True
    if not (as_a_status and guess(tool).writes):
        return as_a_status
    return None if texts.WRITE_TURNED_DOWN.match(text) or foreign.WRITE_TURNED_DOWN.match(plain) else True


def _of_fields(tool: str, fields: Row) -> bool | None:
    if fields and _outcome_keys(tool).isdisjoint(fields):
        return True
    statuses = {_word(fields[key]) for key in STATUS_KEYS if key in fields}
    claims = {_word(fields[key]) for key in SUCCESS_KEYS if key in fields}
    says_yes = not claims.isdisjoint(YES)
    if any(_names_an_error(fields[key]) for key in ERROR_KEYS if key in fields):
        return None if says_yes else False
    if "error" in statuses or any(_is_http_error(fields[key]) for key in HTTP_STATUS_KEYS if key in fields):
        return False
    if not claims.isdisjoint(NO) or _word(fields.get("status")) in FAILED:
        return _refusal(tool)
    is_a_record = not _outcome_keys(tool).issuperset(fields)
    if not is_a_record and (fields.get("type") == "error" or _is_http_error(fields.get("code"))):
        return False
    if guess(tool).effect == "reads":
        return True
    if not says_yes and _hints_at_a_refusal(tool, fields, statuses):
        return None if is_a_record else _refusal(tool)
    is_waiting = not is_a_record and not statuses.isdisjoint(WAITING)  # a record can be pending too
    is_in_doubt = guess(tool).writes and _leaves_a_doubt(tool, fields, is_a_record)
    return None if is_waiting or is_in_doubt or not statuses.isdisjoint(UNFINISHED) else True


def _leaves_a_doubt(tool: str, fields: Row, is_a_record: bool) -> bool:
    """Nothing says outright that the write failed, but its status or its remark does not fit a success."""
    status = fields.get("status")
    if isinstance(status, str) and " " not in status and _word(status) not in NO_ERROR:
        words = words_of(status)
        if not BAD_WORDS.isdisjoint(words) or (not is_a_record and not DOUBTFUL_WORDS.isdisjoint(words[:1])):
            return True
    if _is_a_foreign_refusal(status) or _is_a_foreign_refusal(fields.get("state")):
        return True
    if isinstance(detail := fields.get("detail"), list) and any(
        isinstance(each, dict) and "loc" in each for each in detail
    ):
        return True  # how FastAPI lists the arguments that it refused
    remark = fields.get("message")
    if not isinstance(remark, str) or guess(tool).effect == "sends":  # its message may be the one that it sent
        return False
    forms = (texts.ERROR, texts.PLAIN_NO, texts.WRITE_TURNED_DOWN)
    return any(form.match(remark[:OPENING]) for form in forms) or _is_a_foreign_refusal(remark)


def _is_a_foreign_refusal(value: Any) -> bool:
    if not isinstance(value, str):
        return False
    return bool(foreign.NO_SUCCESS.match(foreign.plain(value[:OPENING]).replace("_", " ")))


def _hints_at_a_refusal(tool: str, fields: Row, statuses: set[str]) -> bool:
    return (
        not statuses.isdisjoint((*FAILED, *REFUSED))
        or (guess(tool).effect == "creates" and not statuses.isdisjoint(CANCELLED))
        or any(_names_an_error(fields[key]) for key in TROUBLE_KEYS if key in fields)
        or any(fields.get(key) is False for key in _done_keys(tool))
    )


@lru_cache(maxsize=1024)
def _outcome_keys(tool: str) -> frozenset[str]:
    return OUTCOME_KEYS.union(_done_keys(tool))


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
    return code is not None and bool(_HTTP_ERROR_CODE.fullmatch(_word(code)) or texts.HTTP_ERROR.match(str(code)))


def _word(value: Any) -> str:
    if not isinstance(value, str | int):
        return ""
    return str(value).lower().replace("_", "").replace("-", "").replace(" ", "").rstrip(".…!")
