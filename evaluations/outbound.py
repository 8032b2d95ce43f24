"""The one HTTP client for everything but Anthropic's API."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import aiohttp
import jiter
from pydantic_core import to_json

from evaluations import outage
from evaluations.outage import NoReply, Outage
from scenarios_app.spec.files import MEGABYTE

REPLY_LIMIT = 20 * MEGABYTE
CONNECT_SECONDS = 5


def name_of(url: str) -> str:
    """An address for messages. Its query is left out, since that can hold a key."""
    return urlsplit(url)._replace(query="", fragment="").geturl()


class Http:
    """Made inside the event loop. It keeps no cookies, so one trial never carries anything into the next."""

    def __init__(self) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=2),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
        )

    async def close(self) -> None:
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
        headers = {"content-type": "application/json", **({"authorization": f"Bearer {key}"} if key else {})}
        method, data = ("GET", None) if body is None else ("POST", body if isinstance(body, bytes) else to_json(body))
        try:
            async with (
                asyncio.timeout(seconds),
                self._session.request(method, url, data=data, headers=headers, allow_redirects=False) as response,
            ):
                yield response
        except aiohttp.ClientConnectorError as error:
            raise outage.unreachable(name_of(url), error.os_error.strerror or type(error).__name__) from None
        except (aiohttp.ConnectionTimeoutError, aiohttp.InvalidURL) as error:
            raise outage.unreachable(name_of(url), type(error).__name__) from None
        except TimeoutError:
            raise NoReply(f"{name_of(url)} did not reply within {seconds:g} s.", "lost") from None
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError) as error:
            raise Outage(f"The connection to {name_of(url)} broke ({type(error).__name__}).", "lost") from None

    @staticmethod
    async def raise_for_status(response: aiohttp.ClientResponse, url: str, key: str | None) -> None:
        if not 200 <= response.status < 300:
            secrets = [key, *(value for _, value in parse_qsl(urlsplit(url).query) if len(value) > 7)]
            raise outage.from_status(
                name_of(url), response.status, await body_of(response, url), response.headers, secrets
            )


async def read(response: aiohttp.ClientResponse, url: str) -> bytes:
    data = bytearray()
    async for chunk in response.content.iter_any():
        data += chunk
        if len(data) > REPLY_LIMIT:
            raise _too_large(url)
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
        return jiter.from_json(data, allow_inf_nan=False)
    except ValueError:
        raise outage.unreadable(name_of(url), "it is not JSON") from None


def _too_large(url: str) -> Outage:
    return outage.unreadable(name_of(url), f"it is over {REPLY_LIMIT // MEGABYTE} MB")
