"""The one HTTP and WebSocket client for everything but Anthropic's API."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import aiohttp
from pydantic_core import to_json

from evaluations.net import outage
from evaluations.net.outage import NoReply, Outage
from evaluations.net.reach import guarded_socket
from scenarios_app.spec.addresses import with_key
from scenarios_app.spec.files import MEGABYTE, json_value

REPLY_LIMIT = 20 * MEGABYTE
CONNECT_SECONDS = 5
PING_SECONDS = 15
CLOSE_SECONDS = 1
CLEAN_CLOSES = (0, 1000, 1005)  # aiohttp gives 0 for a close that names no code
REFUSALS = (1007, 1008)


def name_of(url: str) -> str:
    """An address for messages. Its query is left out, since that can hold a key."""
    return urlsplit(url)._replace(query="", fragment="").geturl()


class Closed(Outage):
    """The other side closed the socket in good order."""


class Socket:
    """JSON messages, in text or binary frames. Some protocols keep binary frames for bare audio."""

    def __init__(self, connection: aiohttp.ClientWebSocketResponse, url: str, key: str | None) -> None:
        self._connection = connection
        self._key = key
        self.name = name_of(url)

    async def send(self, message: Any) -> None:
        await self._send(to_json(message), aiohttp.WSMsgType.TEXT)

    async def send_audio(self, audio: bytes) -> None:
        await self._send(audio, aiohttp.WSMsgType.BINARY)

    async def receive(self) -> dict[str, Any]:
        message = await self.receive_audio_or_message()
        return self._message(message) if isinstance(message, bytes) else message

    async def receive_audio_or_message(self) -> bytes | dict[str, Any]:
        frame = await self._connection.receive()
        if frame.type == aiohttp.WSMsgType.BINARY:
            return bytes(frame.data)
        if frame.type == aiohttp.WSMsgType.TEXT:
            return self._message(frame.data.encode())
        if frame.type != aiohttp.WSMsgType.CLOSE:
            raise Outage(f"The connection to {self.name} dropped.", "lost")
        if frame.data in CLEAN_CLOSES:
            raise Closed(f"{self.name} closed the connection.", "lost")
        reason = f"The connection was closed with code {frame.data}. {frame.extra or ''}"
        kind = "invalid" if frame.data in REFUSALS else ""
        raise outage.from_event(self.name, {"message": reason, "kind": kind}, self._key)

    async def close(self) -> None:
        await self._connection.close()

    async def _send(self, data: bytes, kind: aiohttp.WSMsgType) -> None:
        # Whoever receives will learn why it broke.
        with suppress(ConnectionError):
            await self._connection.send_frame(data, kind)

    def _message(self, data: bytes) -> dict[str, Any]:
        message = decoded(data, self.name)
        if not isinstance(message, dict):
            raise outage.unreadable(self.name, "it is not a JSON object")
        return message


class Http:
    """Made inside the event loop. It keeps no cookies, so one trial never carries anything into the next."""

    def __init__(self) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=2, socket_factory=guarded_socket),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
        )
        self._sockets = aiohttp.ClientSession(
            connector=self._session.connector,
            connector_owner=False,
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=self._session.timeout,
            middlewares=[_refuse_redirects],
        )

    async def close(self) -> None:
        await self._sockets.close()
        await self._session.close()

    async def json(self, url: str, body: Any, key: str | None, seconds: float) -> Any:
        """POST `body`, or GET when it is None. Anything but a 2xx with JSON or no content is an `Outage`."""
        async with self.request(url, body, key, seconds) as response:
            await self.raise_for_status(response, url, key)
            return decoded(await read(response, url) or b"null", url)

    async def events(self, url: str, body: Any, key: str | None, seconds: float) -> AsyncGenerator[bytes, None]:
        """The data lines of a stream of server-sent events."""
        async with self.request(url, body, key, seconds) as response:
            await self.raise_for_status(response, url, key)
            async for line in response.content:
                if response.content.total_bytes > REPLY_LIMIT:
                    raise _too_large(url)
                if line.startswith(b"data:"):
                    yield line[5:].strip()

    @asynccontextmanager
    async def request(
        self, url: str, body: Any, key: str | None, seconds: float
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        headers = {"content-type": "application/json"}
        if key:
            headers["authorization"] = f"Bearer {key}"
        method = "GET" if body is None else "POST"
        data = body if body is None or isinstance(body, bytes) else to_json(body)
        with as_outages(url, seconds):
            async with (
                asyncio.timeout(seconds),
                self._session.request(
                    method, with_key(url, key), data=data, headers=headers, allow_redirects=False
                ) as response,
            ):
                yield response

    async def socket(self, url: str, headers: dict[str, str], key: str | None) -> Socket:
        with as_outages(url, CONNECT_SECONDS):
            try:
                connection = await self._sockets.ws_connect(
                    with_key(url, key),
                    headers=headers,
                    heartbeat=PING_SECONDS,
                    max_msg_size=REPLY_LIMIT,
                    timeout=aiohttp.ClientWSTimeout(ws_close=CLOSE_SECONDS),
                )
            except aiohttp.WSServerHandshakeError as error:
                if error.status < 300:
                    raise outage.unreadable(name_of(url), "it is not a WebSocket") from None
                raise outage.from_status(name_of(url), error.status, "", error.headers or {}, [key]) from None
        return Socket(connection, url, key)

    @staticmethod
    async def raise_for_status(response: aiohttp.ClientResponse, url: str, key: str | None) -> None:
        if not 200 <= response.status < 300:
            secrets = [key, *(value for _, value in parse_qsl(urlsplit(url).query) if len(value) > 7)]
            raise outage.from_status(
                name_of(url), response.status, await body_of(response, url), response.headers, secrets
            )


@contextmanager
def as_outages(url: str, seconds: float) -> Iterator[None]:
    try:
        yield
    except aiohttp.ClientConnectorError as error:
        raise outage.unreachable(name_of(url), _cause(error.os_error)) from None
    except (aiohttp.ConnectionTimeoutError, aiohttp.InvalidURL) as error:
        raise outage.unreachable(name_of(url), type(error).__name__) from None
    except TimeoutError:
        raise NoReply(f"{name_of(url)} did not reply within {seconds:g} s.", "lost") from None
    except (aiohttp.ClientError, aiohttp.http.HttpProcessingError) as error:
        raise Outage(f"The connection to {name_of(url)} broke ({type(error).__name__}).", "lost") from None


def _cause(error: OSError) -> str:
    """asyncio's own words for a refused connection are a Python tuple."""
    return (
        "the connection was refused"
        if isinstance(error, ConnectionRefusedError)
        else error.strerror or type(error).__name__
    )


async def _refuse_redirects(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp follows a handshake's redirects, and would take the key along."""
    response = await send(request)
    if 300 <= response.status < 400:
        response.close()
        raise outage.from_status(name_of(str(request.url)), response.status, "", {}, [])
    return response


async def read(response: aiohttp.ClientResponse, url: str, limit: int = REPLY_LIMIT) -> bytes:
    data = bytearray()
    async for chunk in response.content.iter_any():
        data += chunk
        if len(data) > limit:
            raise _too_large(url, limit)
    return bytes(data)


async def body_of(response: aiohttp.ClientResponse, url: str) -> Any:
    """JSON where it is JSON, and otherwise text."""
    data = await read(response, url)
    try:
        return decoded(data, url)
    except Outage:
        return data.decode(errors="replace")


def decoded(data: bytes, url: str) -> Any:
    try:
        return json_value(data.decode(), unique_keys=False)
    except ValueError:
        raise outage.unreadable(name_of(url), "it is not JSON") from None


def _too_large(url: str, limit: int = REPLY_LIMIT) -> Outage:
    return outage.unreadable(name_of(url), f"it is over {limit // MEGABYTE} MB")
