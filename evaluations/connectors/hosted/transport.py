"""Single requests to a platform's API. It is apart from the client because drawing a form must not load aiohttp."""

from collections.abc import Mapping
from typing import Any

import aiohttp
from pydantic_core import to_json

from evaluations.net import outbound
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

    async def send(
        self, method: str, url: str, body: Any, query: Mapping[str, Any], seconds: float
    ) -> tuple[bool, Any]:
        """Whether there is anything at `url`, and the reply's JSON."""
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
                    return False, None
                if not 200 <= response.status < 300:
                    said = await outbound.body_of(response, url)
                    raise from_status(self._label, response.status, said, response.headers, [self._key])
                return True, outbound.decoded(await outbound.read(response, url) or b"null", url)
