"""Reaching a connected platform with its stored key."""

from collections.abc import Callable
from functools import partial

from evaluations.connectors.hosted.catalogue import require_platform
from evaluations.connectors.hosted.client import PlatformClient
from evaluations.models import PlatformAccount
from scenarios_app import vault
from scenarios_app.spec.base import BadInput

ClientMaker = Callable[[], PlatformClient]


def stored_key(account: PlatformAccount) -> str | None:
    return vault.reveal(account, [account.audience]).get(account.audience)


def client_maker(account: PlatformAccount, key: str | None = None) -> ClientMaker:
    """A client is made inside an event loop, where the database cannot be used. `key` replaces the stored one."""
    client_class = require_platform(account.platform).client_class
    if not (key := key or stored_key(account)):
        raise BadInput(f"No key for {account} is stored. An admin can enter one under Platforms.")
    return partial(client_class, account.address, key)
