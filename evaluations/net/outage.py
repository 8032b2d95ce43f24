"""A service outside the agent's judgement let us down. This is never the agent's failure."""

import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any, Literal

from scenarios_app.spec.wording import quoted

if TYPE_CHECKING:
    from evaluations.core.cost import Usage

Kind = Literal[
    "busy",  # slow down, and try again
    "unavailable",  # the request was not taken, so it is safe to repeat
    "unreachable",
    "lost",  # the request may have had its effect
    "unreadable",
    "rejected",  # repeating it will not help
    "setup",  # nothing will work until a person mends something
]
NOT_TAKEN = ("busy", "unavailable", "unreachable")
SETUP_IF_NOTHING_WORKED = ("unreachable", "unreadable", "rejected")
OUT_OF_CREDIT = (
    "insufficient_quota",
    "credit balance",
    "credit_balance",
    "spend_limit",
    "usage_limit_exceeded",
    "API usage limits",  # a limit set in Anthropic's console comes as a 400, with only these words to tell it by
)
FILTER_CODES = ("content_filter", "content_policy_violation", "moderation_blocked")
MENDS = {
    401: "Check the key.",
    402: "Check the account's billing.",
    403: "Check the key and what it is allowed to do.",
    404: "Check the address, and the model's name if there is one.",
    405: "Check the address.",
}


class Outage(Exception):
    def __init__(self, message: str, kind: Kind, *, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.kind = kind
        self.retry_after = retry_after


class NoReply(Outage):
    """The request was taken, and nothing came back in time."""


class Unfinished(Outage):
    """A reply was begun, and so is paid for, but is of no use."""

    usage: "Usage | None" = None


class Withheld(Unfinished):
    """A provider's filter stopped the reply. Asking until one gets through would flatter the agent."""

    def __init__(self, who: str, reason: str) -> None:
        super().__init__(f"{who} stopped the agent's reply with its safety filter ({reason}).", "lost")


class NotUnderstood(Unfinished):
    """Part of a reply could hold words or a tool call, and cannot be read. To ask again would hide what it held."""

    def __init__(self, who: str, what: str) -> None:
        super().__init__(f"{who} sent something that Voiceproof cannot read: {what[:200]}.", "lost")


def broken_off(who: str, reason: object) -> Unfinished:
    return Unfinished(f"{who} broke off its reply ({reason}).", "lost")


def from_status(who: str, status: int, body: Any, headers: Mapping[str, str], secrets: Iterable[str | None]) -> Outage:
    if status == 400 and (stopped := _stopped_reply(who, body)):
        return stopped
    said = message_in(body)
    for secret in filter(None, secrets):
        said = said.replace(secret, "[key]")
    message = f"{who} answered {status}" + (f": {quoted(said.rstrip('.'), 300)}." if said else ".")
    if status in MENDS or (status in (400, 429) and _is_out_of_credit(body)):
        return Outage(f"{message} {MENDS.get(status, MENDS[402])}", "setup")
    if 300 <= status < 400:
        return Outage(f"{who} answered with a redirect, which is not followed. Give the final address.", "setup")
    if status in (429, 529):
        return Outage(message, "busy", retry_after=_retry_after(headers))
    if status in (408, 409) or status >= 500:
        return Outage(message, "unavailable" if status == 503 else "lost", retry_after=_retry_after(headers))
    return Outage(message, "rejected")


def from_event(who: str, details: Any, key: str | None) -> Outage:
    """An error on a socket or in a stream has no status, so its own words must say what kind it is."""
    if stopped := _stopped_reply(who, details):
        return stopped
    said = message_in(details).replace(key or "\0", "[key]")
    signs = str(details).lower()
    message = f"{who} reported an error" + (f": {quoted(said.rstrip('.'), 300)}." if said else ".")
    if _is_out_of_credit(details) or any(sign in signs for sign in ("api key", "api_key", "model_not_found")):
        return Outage(f"{message} Check the key, the model's name and the account's billing.", "setup")
    is_busy = any(sign in signs for sign in ("rate_limit", "resource_exhausted", "quota", "overloaded"))
    if is_busy or code_in(details) == "429":
        return Outage(message, "busy")
    return Outage(message, "rejected" if "invalid" in signs else "lost")


def unreachable(who: str, cause: object) -> Outage:
    return Outage(f"{who} could not be reached ({cause}). Check the address.", "unreachable")


def unreadable(who: str, cause: object) -> Outage:
    return Outage(f"{who} sent a reply that could not be read ({cause}). Check the address.", "unreadable")


def message_in(body: Any) -> str:
    while isinstance(body, dict):
        body = body.get("error") or body.get("message") or body.get("detail") or ""
    return "" if str(body or "").lstrip().startswith("<") else str(body or "").strip()


def code_in(body: Any) -> str:
    while isinstance(body, dict) and isinstance(body.get("error"), dict):
        body = body["error"]
    return str(body.get("code") or "") if isinstance(body, dict) else ""


def _stopped_reply(who: str, body: Any) -> Unfinished | None:
    """These come as bad requests, but are about one reply, and say nothing of how the agent is set up."""
    if (code := code_in(body)) in FILTER_CODES:
        return Withheld(who, code)
    return NotUnderstood(who, "a tool call that it could not parse itself") if code == "tool_use_failed" else None


def _is_out_of_credit(body: Any) -> bool:
    text = str(body).lower()
    return any(sign.lower() in text for sign in OUT_OF_CREDIT)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """In seconds, from any of the three forms that the providers' own clients obey."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(ValueError):
            return max(0.0, float(headers.get(name, "")) / per_second)
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    return None
