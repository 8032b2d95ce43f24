"""Single requests to a platform's API. It is apart from the client because drawing a form must not load aiohttp."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import aiohttp
from pydantic_core import to_json

from evaluations.connectors.hosted.client import NotFound
from evaluations.net import downloads, outbound
from evaluations.net.outage import from_status
from evaluations.net.reach import guarded_socket


class Transport:
    def __init__(self, label: str, key: str, headers: Mapping[str, str]) -> None:
        self._label, self._key = label, key
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=2, socket_factory=guarded_socket),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers=headers,
        )

    async def close(self) -> None:
        await self._session.close()

    async def json(self, method: str, url: str, body: Any, query: Mapping[str, Any], seconds: float) -> Any:
        data = await self._send(method, url, body, query, seconds, outbound.REPLY_LIMIT)
        return outbound.decoded(data or b"null", url)

    async def file(self, url: str) -> bytes:
        return await self._send("GET", url, None, {}, downloads.SECONDS, downloads.LIMIT)

    async def _send(
        self, method: str, url: str, body: Any, query: Mapping[str, Any], seconds: float, limit: int
    ) -> bytes:
        with outbound.as_outages(url, seconds):
            async with self._session.request(
                method,
                url,
                params={name: str(value) for name, value in query.items() if value is not None},
                data=None if body is None else to_json(body),
                headers={} if body is None else {"content-type": "application/json"},
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=seconds, sock_connect=outbound.CONNECT_SECONDS),
            ) as response:
                if response.status == 404:
                    path = urlsplit(url).path
                    raise NotFound(f"{self._label} has nothing at {path}. Check the id and the address.", "setup")
                if not 200 <= response.status < 300:
                    said = await outbound.body_of(response, url)
                    raise from_status(self._label, response.status, said, response.headers, [self._key])
                return await outbound.read(response, url, limit)
