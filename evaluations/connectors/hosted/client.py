"""A hosted platform's REST API. Every request goes through `request`, which waits when the platform says to."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from datetime import datetime
from typing import Any, ClassVar, NamedTuple, Self
from urllib.parse import quote

from evaluations.core.call import CallRecord
from evaluations.net import outage
from evaluations.net.outage import Outage
from evaluations.net.throttle import Throttle
from evaluations.sources.catalogue import SOURCES
from evaluations.sources.shared.limits import within_limits
from scenarios_app.spec.base import Row

REQUESTS_AT_ONCE = 16
SECONDS = 30


class ListedAgent(NamedTuple):
    id: str
    name: str


class ListedCall(NamedTuple):
    """`started_at` is the time by which the platform filters its list. `has_ended` means that its record is ready."""

    id: str
    started_at: datetime
    has_ended: bool


class CallPage(NamedTuple):
    calls: list[ListedCall]
    next_cursor: str | None = None


class NotFound(Outage):
    """The platform has no such thing, or not yet."""


def segment(name: str) -> str:
    """An id as one part of a path."""
    return quote(name, safe="")


class PlatformClient(ABC):
    """Made inside the event loop. Every method raises an `Outage` when the platform lets us down."""

    name: ClassVar[str]  # that of the source that reads its calls
    label: ClassVar[str]
    key_hint: ClassVar[str]  # where an admin finds the key
    preparation: ClassVar[str] = ""  # what an agent needs before its first test

    def __init__(self, address: str, key: str | None) -> None:
        from evaluations.connectors.hosted.transport import Transport

        self.address, self.key = address.rstrip("/"), key or ""
        self._throttle = Throttle(REQUESTS_AT_ONCE)
        self._transport = Transport(self.label, self.key, self.headers())

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._transport.close()

    @abstractmethod
    async def agents(self) -> list[ListedAgent]:
        """All of them, over as many pages as that takes. A wrong key is found out here."""

    @abstractmethod
    async def agent(self, agent_id: str) -> Row:
        """The agent's document with its prompt and every tool in it, as `converting` takes it."""

    @abstractmethod
    async def calls(self, agent_id: str, since: datetime, cursor: str | None = None) -> CallPage:
        """One page of the calls that started at `since` or later, newest first. Pages may overlap."""

    @abstractmethod
    async def call(self, call_id: str) -> Row:
        """The document that the platform's source reads."""

    def read(self, document: Row) -> CallRecord:
        """Raises `NotACall` for a call whose record is not ready, and `BadInput` for one that is damaged."""
        return within_limits(SOURCES[self.name].read(document))

    def holds_recording(self, document: Row) -> bool:
        """Whether `recording` would give one, for a platform whose documents have no address for it."""
        return False

    async def recording(self, call_id: str) -> bytes:
        raise NotFound(f"{self.label} gives no recording by a call's id.", "setup")

    def headers(self) -> dict[str, str]:
        return {"authorization": f"Bearer {self.key}"}

    async def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        query: Mapping[str, Any] | None = None,
        *,
        only_reads: bool = False,
        seconds: float = SECONDS,
    ) -> Any:
        """The reply's JSON. A POST that may have been taken is not sent again, unless it `only_reads`."""
        can_repeat = only_reads or method in ("GET", "DELETE")
        return await self._throttle.send(
            lambda: self.request_once(method, path, body, query, seconds=seconds),
            lambda error: can_repeat or error.kind in outage.NOT_TAKEN,
        )

    async def request_once(
        self,
        method: str,
        path: str,
        body: Any = None,
        query: Mapping[str, Any] | None = None,
        *,
        seconds: float = SECONDS,
    ) -> Any:
        """For a session's `reply` and `connect`, which the trial itself tries again."""
        return await self._transport.json(method, self.address + path, body, query or {}, seconds)

    async def download(self, path: str) -> bytes:
        return await self._throttle.send(lambda: self._transport.file(self.address + path), lambda _: True)
