"""One service's models, asked in the same way for every role: throttled, tried again, and priced."""

import json
from collections.abc import Callable
from decimal import Decimal
from functools import cached_property
from typing import TypeVar

from evaluations.core.cost import Usage
from evaluations.core.pricing import FREE, Prices, is_self_hosted
from evaluations.language_models.choice import CLAUDE, ModelChoice
from evaluations.language_models.exchange import CHARACTERS_A_TOKEN, Api, Reply
from evaluations.net.outage import NoReply, Outage, Unfinished
from evaluations.net.throttle import Throttle
from scenarios_app.spec.base import Row

Answer = TypeVar("Answer")


class ModelClient:
    """`unreported_usd` adds up an estimate for each reply that came with no usage, so that a cap can still be kept."""

    def __init__(self, choice: ModelChoice, prices: Prices, concurrency: int = 1, *, has_worked: bool = False) -> None:
        self.choice = choice
        self.unreported_usd = Decimal(0)
        self._prices = prices
        self._throttle = Throttle(concurrency, has_worked=has_worked, queues=bool(choice.url))
        self._broken: dict[str, str] = {}  # by model, since a wrong key or name need not be tried for every call

    @cached_property
    def api(self) -> Api:
        if self.choice.api == CLAUDE:
            from evaluations.language_models.claude_api import ClaudeApi

            return ClaudeApi(self.choice)
        from evaluations.language_models.chat_api import ChatApi

        return ChatApi(self.choice)

    @property
    def why_unusable(self) -> str:
        return self.choice.fault or self.api.why_unusable

    async def aclose(self) -> None:
        if "api" in vars(self):
            await self.api.close()

    def priced(self, usage: Usage) -> Usage:
        """A model on the team's own server is free until it is given a price."""
        if self.choice.fault:
            return usage
        usage = self._prices.priced(usage, self.api.address)
        if not usage.rates and self.choice.url and is_self_hosted(usage.model, self.choice.url):
            return usage.model_copy(update={"rates": FREE})
        return usage

    async def ask(
        self,
        request: Row,
        read: Callable[[Reply], Answer],
        on_spend: Callable[[Usage], None],
        seconds: float,
        *,
        later_seconds: float = 0,
        may_repeat: Callable[[Outage], bool] = lambda _: True,
        on_timeout: Callable[[], None] = lambda: None,
    ) -> Answer:
        """`read` can raise an `Outage`, to ask again. `on_spend` hears of every reply, since each was paid for.

        `on_timeout` hears of every request that got no reply, and may have been paid for too.
        """
        model = request["model"]

        async def attempt() -> Answer:
            nonlocal seconds
            if fault := self.choice.fault or self._broken.get(model):
                raise Outage(fault, "setup")
            try:
                reply = await self.api.create(request, seconds)
            except NoReply:
                on_timeout()
                seconds = later_seconds or seconds
                raise
            except Unfinished as unfinished:
                on_spend(self._spent(request, unfinished.usage, ""))
                raise
            on_spend(self._spent(request, reply.usage, reply.text))
            return read(reply)

        try:
            return await self._throttle.send(attempt, may_repeat)
        except Outage as outage:
            if outage.kind == "setup":
                self._broken[model] = outage.message
            raise

    def _spent(self, request: Row, reported: Usage | None, text: str) -> Usage:
        """With no usage the cost is unknown, unless the model is free."""
        if reported:
            return self.priced(reported)
        likely = Usage(
            model=request["model"],
            input_tokens=len(json.dumps(request)) // CHARACTERS_A_TOKEN,
            output_tokens=len(text) // CHARACTERS_A_TOKEN,
        )
        usd = self.priced(likely).usd
        self.unreported_usd += usd or 0
        return Usage(model=likely.model, rates=FREE if usd == 0 else None)
