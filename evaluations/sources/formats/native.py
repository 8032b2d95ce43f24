"""Our own call file, and the webhook for a team's own code."""

from typing import Any

from evaluations.core.call import CallRecord
from evaluations.sources.shared.signatures import bearer_refusal
from evaluations.sources.source import Source, Webhook
from scenarios_app.spec.base import parse


def recognises(document: Any) -> bool:
    return isinstance(document, dict) and "events" in document


def read(document: Any) -> CallRecord:
    return parse(CallRecord, document)


SOURCE = Source(
    label="Your own code",
    recognises=recognises,
    read=read,
    webhook=Webhook(
        refusal=bearer_refusal,
        steps="POST a call file, or JSON in any format that can be uploaded below, with the secret as a bearer token.",
        takes_our_secret=True,
    ),
    is_vendor=False,
)
