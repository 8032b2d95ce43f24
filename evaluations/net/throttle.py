"""Requests to one service: as many at once as it will take, retried while that can help."""

import asyncio
import random
import time
from collections import deque
from collections.abc import Awaitable, Callable
from typing import TypeVar

from evaluations.net.outage import SETUP_IF_NOTHING_WORKED, NoReply, Outage

Reply = TypeVar("Reply")
ATTEMPTS = 4
ATTEMPTS_WHEN_SILENT = 2
BUSY_SECONDS = 120
LONGEST_WAIT = 60
FIRST_WAIT = 0.2
LASTING = ("rejected", "setup")


class Throttle:
    """The limit doubles until the first 429, halves at each one, and then creeps back up, as TCP's window does.

    A service that `queues` requests never says that it is busy, so its silence halves the limit too.
    """

    def __init__(self, most: int, *, has_worked: bool = False, queues: bool = False) -> None:
        self.most = most
        self.limit = float(min(most, max(4, most // 4)))
        self.has_worked = has_worked
        self._queues = queues
        self._running = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._last_cut = 0.0

    async def send(
        self, request: Callable[[], Awaitable[Reply]], may_repeat: Callable[[Outage], bool] = lambda _: True
    ) -> Reply:
        """`may_repeat` is for services with side effects. Model APIs can always be asked again."""
        failures = 0
        busy = 0
        first = time.monotonic()
        while True:
            await self._enter()
            began = time.monotonic()
            try:
                reply = await request()
            except Outage as outage:
                if outage.kind == "busy":
                    busy += 1
                else:
                    failures += 1
                is_overloaded = outage.kind == "busy" or (self._queues and isinstance(outage, NoReply))
                if is_overloaded and began > self._last_cut:
                    self.limit = max(1.0, min(self.limit, self._running) / 2)
                    self._last_cut = time.monotonic()
                spent = failures >= (ATTEMPTS_WHEN_SILENT if isinstance(outage, NoReply) else ATTEMPTS)
                spent |= outage.kind == "busy" and time.monotonic() - first > BUSY_SECONDS
                if spent or outage.kind in LASTING or not may_repeat(outage):
                    raise self._final(outage) from None
                backoff = FIRST_WAIT * 2 ** min(failures + busy - 1, 5) * random.uniform(0.5, 1)
                # Keeping the place while waiting stops another request from taking it to a busy service.
                await asyncio.sleep(min(max(outage.retry_after or 0, backoff), LONGEST_WAIT))
            else:
                self.has_worked = True
                self.limit = min(self.most, self.limit + (1 / self.limit if self._last_cut else 1))
                return reply
            finally:
                self._leave()

    def _final(self, outage: Outage) -> Outage:
        if outage.kind in SETUP_IF_NOTHING_WORKED and not self.has_worked:
            return Outage(outage.message, "setup")
        return outage

    async def _enter(self) -> None:
        if self._running < int(self.limit) and not self._waiting:
            self._running += 1
            return
        self._waiting.append(turn := asyncio.get_running_loop().create_future())
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self._leave()
            raise

    def _leave(self) -> None:
        self._running -= 1
        while self._waiting and self._running < int(self.limit):
            if not (turn := self._waiting.popleft()).done():
                self._running += 1
                turn.set_result(None)
