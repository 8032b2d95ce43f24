"""What every request to an OpenAI-compatible chat endpoint needs, whether it is to an agent or to a model of ours."""

import re
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from evaluations.net import outage
from scenarios_app.spec.base import Row

PATH = "/chat/completions"


def completions_url(url: str) -> str:
    address = urlsplit(url)
    return address._replace(path=address.path.rstrip("/").removesuffix(PATH) + PATH).geturl()


def unless_an_error(body: Any, who: str, key: str | None) -> Any:
    """A server that has already answered 200 can report a fault only in the body."""
    for place in (body, *(body.get("choices") or ())):
        if error := place.get("error") or (place.get("object") == "error" and place):
            raise outage.from_event(who, error, key)
    return body


class Fallback(NamedTuple):
    """A change to a request, for a server that rejects it in words that fit `complaint`."""

    complaint: str
    change: Callable[[Row], Row]


def leaving_out(key: str, complaint: str = "") -> Fallback:
    """From the request, and from each of its messages."""

    def kept(fields: Row) -> Row:
        return {name: value for name, value in fields.items() if name != key}

    def change(request: Row) -> Row:
        return kept(request) | {"messages": [kept(message) for message in request["messages"]]}

    return Fallback(complaint or rf"\b{key}\b", change)


class Fallbacks:
    """Some servers need what others refuse. The changes that made a request work are made to later ones at once."""

    def __init__(self, possible: Sequence[Fallback]) -> None:
        self._possible = possible
        self._needed: set[Fallback] = set()

    async def send(self, request: Row, post: Callable[[Row], Awaitable[Any]], who: str) -> Any:
        used = set(self._needed)
        while True:
            changed = self._changed(request, used)
            try:
                reply = await post(changed)
            except outage.Outage as error:
                fallback = self._answer_to(error.message.removeprefix(who), changed, used)
                if error.kind != "rejected" or not fallback:
                    raise
                used.add(fallback)
            else:
                self._needed |= used
                return reply

    def _changed(self, request: Row, used: set[Fallback]) -> Row:
        for fallback in self._possible:
            if fallback in used:
                request = fallback.change(request)
        return request

    def _answer_to(self, complaint: str, request: Row, used: set[Fallback]) -> Fallback | None:
        for fallback in self._possible:
            is_named = re.search(fallback.complaint, complaint, re.IGNORECASE)
            if is_named and fallback not in used and fallback.change(request) != request:
                return fallback
        return None
