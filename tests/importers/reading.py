"""Reading a payload the way a webhook body is read: with no help from a file name."""

import io
import json

from evaluations.importers.files import iter_calls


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


def said(call):
    return [(e.speaker, e.text, e.start_ms, e.end_ms) for e in call.events if e.type == "speech"]


def kinds(call):
    return [event.type for event in call.events]


def causes(call):
    return [event.cause for event in call.events if event.type == "error"]
