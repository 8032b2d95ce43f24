"""How a Pipecat bot says that it routes its tools: by a post to the trial's address, which shows that it can."""

import asyncio
from typing import Any

from evaluations.connectors.base import ToolAnswer, ToolEnvelope, ToolRequest
from evaluations.connectors.production_tools import refusal

ROUTED = "voiceproof_routed"  # the key that asks for the post, and the last part of its address
SECONDS = 10
DANGER = (
    "The call was ended, because the bot did not say that it routes its tools to the test, and could run them for real."
)
MEND = "Add route_tools to its code, give it the same test secret, and see that it can reach VOICEPROOF_URL"


class Routing(ToolEnvelope):
    def __init__(self) -> None:
        self._confirmed = asyncio.Event()

    def requests(self, name: str, body: str) -> list[ToolRequest]:
        if name != ROUTED:
            return super().requests(name, body)
        self._confirmed.set()
        return []

    def reply(self, answers: list[ToolAnswer]) -> Any:
        return super().reply(answers) if answers else {}

    async def require(self) -> None:
        try:
            await asyncio.wait_for(self._confirmed.wait(), SECONDS)
        except TimeoutError:
            raise refusal(DANGER, MEND) from None
