"""A call, or a page of calls, inside the envelope of whatever passed it on, like {"success": true, "data": ...}."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from evaluations.core.call import CallRecord
from evaluations.sources.shared.arguments import decoded
from evaluations.sources.shared.payloads import NotACall
from evaluations.sources.shared.unread import unknown_fields
from scenarios_app.spec.base import BadInput, Path, Problem

KEYS = ("data", "body", "payload", "result", "response", "json", "record", "call", "conversation", "report", "detail")
PAGE_KEYS = ("calls", "conversations", "items", "results", "records", *KEYS)
DEEPEST = 3


class Wrapped(NamedTuple):
    """Stands in for the reader of the call at `at`."""

    reader: Any
    call: Any
    at: Path

    def read(self, document: Any) -> CallRecord:
        try:
            return self.reader.read(self.call)
        except NotACall:
            raise
        except BadInput as error:
            raise BadInput([Problem(self.at + path, message) for path, message in error.problems]) from None


def paged(document: Any, at: Path = ()) -> Iterator[tuple[Path, Any]]:
    """The records of the lists in which an API gives its calls, each with its place."""
    if not isinstance(document, dict) or len(at) >= DEEPEST:
        return
    for key in filter(document.get, PAGE_KEYS):
        inner = decoded(document[key])
        if isinstance(inner, list):
            yield from (((*at, key, n), record) for n, record in enumerate(inner))
        else:
            yield from paged(inner, (*at, key))


def unwrapped(document: Any, reader_of: Callable[[Any], Any], at: Path = ()) -> Wrapped | None:
    """None unless it holds just one call, and no tool calls beside it that would be lost."""
    if not isinstance(document, dict) or "role" in document or len(at) >= DEEPEST:
        return None
    found = []
    for key in KEYS:
        inner = decoded(document.get(key))
        if isinstance(inner, dict | list) and (reader := reader_of(inner)):
            found.append(Wrapped(reader, inner, (*at, key)))
        elif deeper := unwrapped(inner, reader_of, (*at, key)):
            found.append(deeper)
    return found[0] if len(found) == 1 and not unknown_fields(document, KEYS, words=False) else None
