"""The tool calls that a platform has posted to one trial. That one never came is not the agent's fault."""

import asyncio
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress

from evaluations.net.outage import Outage
from scenarios_app.spec.wording import listed

UNAWAITED_TOOL_SECONDS = 10


class Deliveries:
    def __init__(self, platform: str, redirected: Collection[str]) -> None:
        self._platform, self._redirected = platform, redirected
        self._delivered: Counter[str] = Counter()
        self._news = asyncio.Event()

    def note(self, names: Iterable[str]) -> None:
        self._delivered.update(names)
        self._news.set()

    async def require(self, names: Iterable[str], seconds: float = 0) -> None:
        """`names` are all the calls that the platform says were made."""
        made = Counter(name for name in names if name in self._redirected)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while made - self._delivered:
                    self._news.clear()
                    await self._news.wait()
        if lost := made - self._delivered:
            raise Outage(
                f"{self._platform}'s call of {listed(list(lost), 'and')} never reached this test. "
                "Check that the portal's /tools/ address can be reached from the internet.",
                "lost",
            )
