"""A platform's client, for code that uses the database between its requests."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from evaluations.agents.platform_access import client_maker
from evaluations.connectors.hosted.client import PlatformClient
from evaluations.models import PlatformAccount


class Reached(NamedTuple):
    client: PlatformClient
    loop: asyncio.Runner


@contextmanager
def reached(account: PlatformAccount, key: str = "") -> Iterator[Reached]:
    """With the account's stored key, unless another is to be tried."""
    make_client = client_maker(account, key)

    async def make() -> PlatformClient:
        return make_client()

    with asyncio.Runner() as loop:
        client = loop.run(make())
        try:
            yield Reached(client, loop)
        finally:
            loop.run(client.__aexit__())
