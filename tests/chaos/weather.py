"""The model API, which can turn bad, and which keeps its own count of what it would bill."""

import asyncio
from collections import Counter

from aiohttp import web

from tests.support.scoring import judge_answers
from tests.support.services import claude_agent, error

LATENCY = 0.25


class ModelApi:
    def __init__(self):
        self.mood, self.billed = "well", Counter()
        self.unanswered = 0
        self._answers = {"judge": judge_answers(), "agent": claude_agent()}

    async def answer(self, body, request):
        who = "judge" if "output_config" in body else "agent"
        await asyncio.sleep(LATENCY)
        match self.mood:
            case "429" | "529":
                return error(int(self.mood), retry_after="1")
            case "garbage":
                return web.Response(body=b'{"content": [{"type": "te\xff', content_type="application/json")
            case "hang-up":
                request.transport.abort()
                return web.Response()
            case "bill the judge and stall" if who == "judge":
                self.billed[who] += 1
                self.unanswered += 1
                await asyncio.Event().wait()
            case "silence":
                await asyncio.Event().wait()
        self.billed[who] += 1
        return self._answers[who](body)
