"""Our own call file."""

from typing import Any

from evaluations.core.call import CallRecord
from scenarios_app.spec.base import parse


def recognises(document: Any) -> bool:
    return isinstance(document, dict) and "events" in document


def read(document: Any) -> CallRecord:
    return parse(CallRecord, document)
