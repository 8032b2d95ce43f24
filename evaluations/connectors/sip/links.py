"""Carrying one call's SIP messages, over UDP or TCP."""

import asyncio
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ClassVar

from aiosipua import SipMessage, SipRequest, SipResponse

from evaluations.connectors.sip.route import Place, Route
from evaluations.net import outage

CONNECT_SECONDS = 2.5
_LENGTH = re.compile(rb"^(?:content-length|l)\s*:\s*(\d{1,5})\s*$", re.IGNORECASE | re.MULTILINE)


class Link(ABC):
    transport: ClassVar[str]
    port: int  # ours

    def __init__(self, route: Route, on_message: Callable[[SipRequest | SipResponse, Place], None]) -> None:
        self.route, self._on_message = route, on_message

    @abstractmethod
    async def open(self) -> None:
        """This does nothing while the link is open."""

    @abstractmethod
    def send(self, message: SipMessage, place: Place) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    def _take(self, data: bytes, source: Place) -> None:
        with suppress(ValueError):  # keep-alives, and whatever else is not SIP
            self._on_message(SipMessage.parse(data), source)


class UdpLink(Link, asyncio.DatagramProtocol):
    transport = "UDP"
    _socket: asyncio.DatagramTransport | None = None

    async def open(self) -> None:
        if not self._socket:
            loop = asyncio.get_running_loop()
            self._socket, _ = await loop.create_datagram_endpoint(lambda: self, (self.route.interface, 0))
            self.port = self._socket.get_extra_info("sockname")[1]

    def datagram_received(self, data: bytes, source: Any) -> None:
        self._take(data, source[:2])

    def send(self, message: SipMessage, place: Place) -> None:
        if self._socket:
            self._socket.sendto(bytes(message), place)

    def close(self) -> None:
        if self._socket:
            self._socket.close()
            self._socket = None


class TcpLink(Link):
    """Everything goes over the one connection, and nothing listens for another."""

    transport = "TCP"
    _writer: asyncio.StreamWriter | None = None

    async def open(self) -> None:
        if self._writer:
            return
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                reader, self._writer = await asyncio.open_connection(*self.route.far_end)
        except OSError as error:
            raise outage.unreachable(self.route.name, error.strerror or "no connection was made in time") from None
        self.port = self._writer.get_extra_info("sockname")[1]
        self._reading = asyncio.create_task(self._read(reader))

    async def _read(self, reader: asyncio.StreamReader) -> None:
        with suppress(OSError, asyncio.IncompleteReadError, asyncio.LimitOverrunError):
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).lstrip()
                length = _LENGTH.search(head)
                body = await reader.readexactly(int(length[1]) if length else 0)
                self._take(head + body, self.route.far_end)
        self.close()

    def send(self, message: SipMessage, place: Place) -> None:
        if self._writer:
            self._writer.write(bytes(message))

    def close(self) -> None:
        if self._writer:
            self._reading.cancel()
            self._writer.close()
            self._writer = None


LINKS: dict[str, type[Link]] = {link.transport: link for link in (UdpLink, TcpLink)}
