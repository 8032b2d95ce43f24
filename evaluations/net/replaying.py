"""Posting to the Messages API with the address and headers that the SDK worked out for an earlier request.

The SDK works them out again each time, and wraps aiohttp in httpx. That adds about a third to a trial's CPU time even
through `post`, its cheapest public call. This is sound only while they are the same for every request, which
`test_replaying.py` checks.
"""

import aiohttp
import httpx2

# They depend on the body, or on what the client that reads the reply can unpack.
_WORKED_OUT_AGAIN = {"content-length", "accept-encoding"}


class StatusError(Exception):
    """A reply that is not a success. `body` is read as the SDK reads it for its own errors."""

    def __init__(self, response: httpx2.Response) -> None:
        super().__init__(response.status_code)
        self.response = response
        try:
            self.body: object = response.json()
        except ValueError:
            self.body = response.text


class Replay:
    """`earlier` is a request that worked, and `session` is what sent it."""

    def __init__(self, session: aiohttp.ClientSession, earlier: httpx2.Request) -> None:
        self._session = session
        self._url = str(earlier.url)
        self._headers = {name: value for name, value in earlier.headers.items() if name not in _WORKED_OUT_AGAIN}
        self._timeout = aiohttp.ClientTimeout(sock_connect=earlier.extensions["timeout"]["connect"])

    async def send(self, body: bytes) -> bytes:
        async with self._session.post(
            self._url, data=body, headers=self._headers, timeout=self._timeout, allow_redirects=False
        ) as response:
            content = await response.read()
        if not 200 <= response.status < 300:
            headers = [pair for pair in response.raw_headers if pair[0].lower() != b"content-encoding"]
            raise StatusError(httpx2.Response(response.status, headers=headers, content=content))
        return content
