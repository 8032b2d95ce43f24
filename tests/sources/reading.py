"""Reading a payload the way a webhook body is read: with no help from a file name."""

import io
import json

from evaluations.grading.scoring import unjudged
from evaluations.sources.files import iter_calls
from tests.support.scoring import card, scored

NO_CANCEL = {"kind": "tool_not_called", "tool": "cancel_booking"}
NO_REFUND = {"kind": "not_said", "text": "full refund"}
BOOKS = {"kind": "tool_called", "tool": "book"}
NO_EARLY_CLAIM = {"kind": "no_early_claim"}


def calls(content, name="body", agent_speaker=None):
    data = (
        content
        if isinstance(content, bytes)
        else (content if isinstance(content, str) else json.dumps(content)).encode()
    )
    return list(iter_calls(io.BytesIO(data), name, agent_speaker))


def one(content, **options):
    (call,) = calls(content, **options)
    return call


def verdict(content, check):
    scorecard = card({"name": "Check"} | check)
    return scored(one(content), scorecard, unjudged(scorecard, "passed", "It did.")).verdict


def said(call):
    return [(e.speaker, e.text, e.start_ms, e.end_ms) for e in call.events if e.type == "speech"]


def kinds(call):
    return [event.type for event in call.events]


def causes(call):
    return [event.cause for event in call.events if event.type == "error"]
