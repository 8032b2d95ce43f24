"""Acme's record of a finished call, and the webhook that posts it."""

import hmac
from typing import Any, Literal

from pydantic import Field

from voiceproof.plugins import CallRecord, NotACall, Posted, Record, Source, Spec, Webhook, assemble, parse, speech

SPEAKERS = {"bot": "agent", "guest": "caller"}


class Line(Record):
    who: Literal["bot", "guest"]
    words: str
    at_ms: int | None = None


class AcmeCall(Record):
    acme_call_id: str
    state: str
    lines: list[Line] = []
    error: str | None = None


class Settings(Spec):
    signature_header: str = Field("X-Acme-Signature", description="As it is set in Acme.")


def recognises(document: Any) -> bool:
    return isinstance(document, dict) and "acme_call_id" in document


def read(document: Any) -> CallRecord:
    call = parse(AcmeCall, document)
    if call.state != "ended":
        raise NotACall.but("an Acme call that is still under way")
    events = []
    for line in call.lines:
        events += speech(SPEAKERS[line.who], line.words, line.at_ms)
    # Acme does not log tools. Saying so leaves the checks on tools undecided, where they would otherwise fail.
    return assemble(events, {"id": call.acme_call_id, "tools_recorded": False}, failure=call.error)


def refusal(posted: Posted) -> str | None:
    given = posted.headers.get(posted.settings.signature_header.lower(), "")
    expected = hmac.digest(posted.secret, posted.body, "sha256").hex()
    if hmac.compare_digest(given.encode(), expected.encode()):
        return None
    return "The signature is missing or wrong. Check that Acme has the same secret."


SOURCE = Source(
    label="Acme",
    recognises=recognises,
    read=read,
    webhook=Webhook(
        refusal=refusal,
        steps="Add this address as a webhook in Acme, and paste here the secret that Acme then shows.",
        settings=Settings,
    ),
)
