"""A platform's client, for code that uses the database between its requests."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from evaluations.connectors.hosted.catalogue import require_platform
from evaluations.connectors.hosted.client import PlatformClient
from evaluations.models import PlatformAccount
from scenarios_app import vault
from scenarios_app.spec.base import BadInput


class Reached(NamedTuple):
    client: PlatformClient
    loop: asyncio.Runner


@contextmanager
def reached(account: PlatformAccount, key: str = "") -> Iterator[Reached]:
    """With the account's stored key, unless another is to be tried."""
    client_class = require_platform(account.platform).client_class
    key = key or vault.reveal(account, [account.audience]).get(account.audience, "")
    if not key:
        raise BadInput(f"No key for {account} is stored. An admin can enter one under Platforms.")

    async def make() -> PlatformClient:
        return client_class(account.address, key)

    with asyncio.Runner() as loop:
        client = loop.run(make())
        try:
            yield Reached(client, loop)
        finally:
            loop.run(client.__aexit__())
