"""A service outside the agent's judgement let us down. This is never the agent's failure."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from scenarios_app.spec.wording import quoted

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
OUT_OF_CREDIT = ("insufficient_quota", "spend_limit_reached", "credit balance")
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
        self.message, self.kind, self.retry_after = message, kind, retry_after


class NoReply(Outage):
    """The request was taken, and nothing came back in time."""


def from_status(who: str, status: int, body: Any, headers: Mapping[str, str], secrets: Iterable[str | None]) -> Outage:
    said = message_in(body)
    for secret in filter(None, secrets):
        said = said.replace(secret, "[key]")
    message = f"{who} answered {status}" + (f": {quoted(said.rstrip('.'), 300)}." if said else ".")
    if status in MENDS or (status in (400, 429) and any(sign in str(body) for sign in OUT_OF_CREDIT)):
        return Outage(f"{message} {MENDS.get(status, MENDS[402])}", "setup")
    if 300 <= status < 400:
        return Outage(f"{who} answered with a redirect, which is not followed. Give the final address.", "setup")
    if status in (429, 529):
        return Outage(message, "busy", retry_after=_seconds(headers.get("retry-after")))
    if status in (408, 409) or status >= 500:
        return Outage(
            message, "unavailable" if status == 503 else "lost", retry_after=_seconds(headers.get("retry-after"))
        )
    return Outage(message, "rejected")


def from_event(who: str, details: Any, key: str | None) -> Outage:
    """An error on a socket has no status, so its own words must say what kind it is."""
    said, signs = message_in(details).replace(key or "\0", "[key]"), str(details).lower()
    message = f"{who} reported an error" + (f": {quoted(said.rstrip('.'), 300)}." if said else ".")
    if any(sign in signs for sign in (*OUT_OF_CREDIT, "api key", "api_key", "model_not_found")):
        return Outage(f"{message} Check the key, the model's name and the account's billing.", "setup")
    if any(sign in signs for sign in ("rate_limit", "resource_exhausted", "quota", "overloaded")):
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


def _seconds(header: str | None) -> float | None:
    try:
        return max(0.0, float(header or ""))
    except ValueError:
        return None
