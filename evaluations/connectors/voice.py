"""What a live call asks of every voice connector, and what it offers them."""

import base64
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from typing import Any, Protocol

from evaluations.connectors.base import Answer, Brief, Endpoint, Line, Request
from evaluations.core.cost import Usage
from evaluations.net.outage import Outage, Withheld, code_in, from_event
from evaluations.net.outbound import Socket
from scenarios_app.spec.base import Row

# These refuse a request that had nothing left to act on, so nothing is lost.
HARMLESS_ERRORS = ("response_cancel_not_active", "input_audio_buffer_commit_empty")
FINAL_ERRORS = ("session_expired",)


class Phone(Protocol):
    """Our end of the call. `reply` is any name that tells one of the agent's replies from the next."""

    def play(self, pcm: bytes, reply: str = "") -> None:
        """Queue audio behind what is already waiting."""

    def caption(self, text: str, reply: str = "") -> None: ...

    def clear(self, unfinished: str | None = None) -> dict[str, int]:
        """Drop what has not played. Returns the milliseconds that were heard of each reply that this cut short."""

    def when_played(self, callback: Callable[[], object]) -> None: ...

    async def use(self, request: Request) -> Answer: ...

    def start(self, work: Coroutine[Any, Any, object]) -> None:
        """Run `work` beside the call, for as long as that lasts."""


class VoiceSession(ABC):
    """One call over one socket. A subclass is all that a protocol needs. Audio is 16-bit mono PCM."""

    hears_at: int
    speaks_at: int
    has_captions = True
    streams_silence = False
    bills_by_the_minute = False
    # A model API never hangs up, and one that sends nothing at all is down. A team's own bot may do either.
    is_teams_own = False

    def __init__(self, endpoint: Endpoint, brief: Brief, line: Line, phone: Phone) -> None:
        self.agent, self.key, self.http = endpoint.agent, endpoint.key, endpoint.http
        self.brief, self.line, self.phone = brief, line, phone
        self.socket: Socket
        self.is_working = False  # the provider has said that more is on its way
        self.billed_seconds: float | None = None
        self.usage_gap: str | None = None  # why the usage is only a lower bound
        self.setback: Outage | None = None  # the call went on, but what the agent left undone may be due to this
        self._is_set_up = False

    async def dial(self) -> None:
        url, headers = self.address()
        self.socket = await self.http.socket(url, headers, self.key)
        try:
            await self.set_up()
        except BaseException:
            await self.socket.close()
            raise
        self._is_set_up = True

    @abstractmethod
    def address(self) -> tuple[str, dict[str, str]]: ...

    @abstractmethod
    async def set_up(self) -> None: ...

    @abstractmethod
    async def send(self, pcm: bytes) -> None:
        """20 ms of the caller's side."""

    @abstractmethod
    def receive(self, message: Row) -> None: ...

    def shows_life(self, message: Row) -> bool:
        """Does this show that the model itself is at work, so that a silence is its choice?"""
        return True

    async def hang_up(self) -> None:  # noqa: B027
        """Last words, for a protocol that has any. The socket is closed afterwards."""

    def usage(self) -> list[Usage]:
        return []

    def error(self, details: Row) -> Outage:
        return from_event(self.socket.name, details, self.key)

    def note_error(self, details: Row) -> None:
        """A session outlives most errors. One that refuses its settings, its key or its reply ends the call."""
        error, code = self.error(details), code_in(details)
        if code in HARMLESS_ERRORS:
            return
        if not self._is_set_up or error.kind == "setup" or code in FINAL_ERRORS or isinstance(error, Withheld):
            raise error
        self.setback = error

    def note_unspoken_text(self) -> None:
        self.setback = Outage(f"{self.socket.name} answered in text, which a caller cannot hear.", "lost")

    def bearer(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    async def wait_for(self, is_awaited: Callable[[Row], bool]) -> None:
        while True:
            self.receive(message := await self.socket.receive())
            if is_awaited(message):
                return


class VoiceConnector(Endpoint):
    session_class: type[VoiceSession]

    def open(self, brief: Brief, line: Line, phone: Phone) -> VoiceSession:
        return self.session_class(self, brief, line, phone)


def encoded(audio: bytes) -> str:
    return base64.b64encode(audio).decode()


def decoded(text: str) -> bytes:
    """Either alphabet, with or without padding, as Google's JSON allows."""
    return base64.b64decode(f"{text}==", b"-_")
