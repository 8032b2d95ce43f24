"""Posting to the Messages API with the address and headers that the SDK worked out for an earlier request.

The SDK works them out again each time, which adds 15 to 25% to a trial's CPU time even through `post`, its cheapest
public call. This is sound only while they are the same for every request, which `test_replaying.py` checks.
"""

from typing import Any

import httpx2


class StatusError(Exception):
    """A reply that is not a success. `body` is read as the SDK reads it for its own errors."""

    def __init__(self, response: httpx2.Response) -> None:
        super().__init__(response.status_code)
        self.response = response
        try:
            self.body: Any = response.json()
        except ValueError:
            self.body = response.text


class Replay:
    """`earlier` is a request that worked, and `http` is the client that sent it."""

    def __init__(self, http: httpx2.AsyncClient, earlier: httpx2.Request) -> None:
        self._http = http
        self._url = earlier.url
        self._extensions = earlier.extensions
        self._headers = [(name, value) for name, value in earlier.headers.raw if name.lower() != b"content-length"]

    async def send(self, body: bytes) -> httpx2.Response:
        request = httpx2.Request("POST", self._url, headers=self._headers, content=body, extensions=self._extensions)
        response = await self._http.send(request)
        if not response.is_success:
            raise StatusError(response)
        return response
