"""Fetching an address that came in a payload. Anyone may have written it, so it must not reach a private host."""

import asyncio
import socket
from collections.abc import Collection

import aiohttp
from aiohttp.abc import ResolveResult
from aiohttp.helpers import is_ip_address
from yarl import URL

from evaluations.net.outage import Outage
from evaluations.net.outbound import CONNECT_SECONDS, as_outages, name_of, read
from evaluations.net.reach import ANY_PUBLIC, may_reach
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.files import MEGABYTE

LIMIT = 256 * MEGABYTE
SECONDS = 120
MOST_REDIRECTS = 5


def _refusal(host: str) -> BadInput:
    return BadInput(f"Recordings are not fetched from {host}. An admin can add it to VOICEPROOF_RECORDING_HOSTS.")


class _Resolver(aiohttp.ThreadedResolver):
    """The addresses that are checked are the very ones connected to."""

    def __init__(self, allowed: Collection[str]) -> None:
        super().__init__()
        self._allowed = allowed

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        if not all(may_reach(host, each["host"], self._allowed) for each in found):
            raise _refusal(host)
        return found


async def download(address: str, allowed: Collection[str]) -> bytes:
    connector = aiohttp.TCPConnector(resolver=_Resolver(allowed))
    timeout = aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS)
    async with aiohttp.ClientSession(connector=connector, timeout=timeout, auto_decompress=False) as session:
        url = _checked(address, None, allowed)
        with as_outages(address, SECONDS):
            async with asyncio.timeout(SECONDS):
                for _ in range(MOST_REDIRECTS + 1):
                    async with session.get(
                        url, allow_redirects=False, headers={"Accept-Encoding": "identity"}
                    ) as reply:
                        if reply.status == 200:
                            return await read(reply, address, LIMIT)
                        if not (300 <= reply.status < 400 and "Location" in reply.headers):
                            raise Outage(
                                f"{name_of(address)} answered {reply.status}. The link may have expired.", "lost"
                            )
                        url = _checked(reply.headers["Location"], url, allowed)
    raise BadInput(f"{name_of(address)} redirects more than {MOST_REDIRECTS} times.")


def _checked(address: str, base: URL | None, allowed: Collection[str]) -> URL:
    """A numeric host never goes to the resolver. A signed address must be sent exactly as it was written."""
    try:
        url = (base or URL()).join(URL(address, encoded=True))
        host = url.raw_host or ""
        if url.scheme not in ("http", "https") or not host:
            raise BadInput("Only a recording with an http or https address can be fetched.")
        if not (may_reach(host, host, allowed) if is_ip_address(host) else ANY_PUBLIC in allowed or host in allowed):
            raise _refusal(host)
    except ValueError:
        raise BadInput("The recording's address cannot be read.") from None
    return url
