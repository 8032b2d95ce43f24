"""The calls and chats that a run has left on a platform."""

import asyncio
import logging

from evaluations.connectors.hosted.client import NotFound, PlatformClient, segment
from evaluations.net.outage import Outage

logger = logging.getLogger(__name__)


class Leftovers:
    def __init__(self, client: PlatformClient) -> None:
        self._client = client
        self._paths: list[str] = []

    def add(self, route: str, its_id: str) -> None:
        """`route` is the path at which things of its kind are deleted."""
        self._paths.append(f"{route}/{segment(its_id)}")

    async def remove_all(self) -> None:
        await asyncio.gather(*map(self._remove, self._paths))

    async def _remove(self, path: str) -> None:
        try:
            await self._client.request("DELETE", path)
        except NotFound:
            pass
        except Outage as outage:
            logger.warning("A test's %s is still on %s. %s", path, self._client.label, outage.message)
