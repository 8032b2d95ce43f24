"""The part of a voice session that is the same for every protocol of JSON messages over one WebSocket."""

import base64
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from evaluations.connectors.voice import VoiceSession
from evaluations.net import outage
from scenarios_app.spec.base import Row

if TYPE_CHECKING:
    from evaluations.net.outbound import Socket


class SocketSession(VoiceSession):
    socket: "Socket"
    is_set_up = False

    @abstractmethod
    def handshake(self) -> tuple[str, dict[str, str]]:
        """The address to open, and the headers to send."""

    @abstractmethod
    async def set_up(self) -> None:
        """The protocol's first messages. It returns when the agent is ready for audio."""

    @abstractmethod
    def receive(self, message: Row) -> None: ...

    def shows_life(self, message: Row) -> bool:
        """Does this show that the model itself is at work, so that a silence is its choice?"""
        return True

    async def connect(self) -> None:
        url, headers = self.handshake()
        self.socket = await self.connector.http.socket(url, headers, self.connector.key)
        self.name = self.socket.name
        try:
            with self._reading():
                await self.set_up()
        except BaseException:
            await self.socket.close()
            raise
        self.is_set_up = True

    async def listen(self) -> None:
        from evaluations.net.outbound import Closed

        with suppress(Closed), self._reading():
            while True:
                message = await self.socket.receive()
                if self.shows_life(message):
                    self.phone.note_life()
                self.receive(message)

    async def close(self) -> None:
        await self.socket.close()

    async def wait_for(self, is_awaited: Callable[[Row], bool]) -> None:
        with self._reading():
            while True:
                message = await self.socket.receive()
                self.receive(message)
                if is_awaited(message):
                    return

    def error(self, details: Row) -> outage.Outage:
        return outage.from_event(self.name, details, self.connector.key)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise outage.unreadable(self.name, f"a message is not of its protocol: {type(error).__name__}") from None


def encoded(audio: bytes) -> str:
    return base64.b64encode(audio).decode()


def decoded(text: str) -> bytes:
    """Either alphabet of base64, with or without padding."""
    return base64.b64decode(f"{text}==", b"-_")
