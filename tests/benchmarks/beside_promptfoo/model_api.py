"""A stand-in for Anthropic's API that takes little of the processor, since it shares the machine with what is timed."""

import asyncio
import json
import socket

from aiohttp import web

from tests.support.scoring import judge_answers
from tests.support.services import claude_agent, claude_json, in_service_loop

PROMPTFOOS_VERDICT = {"reason": "It did.", "pass": True, "score": 1}


class ModelApi:
    """It books a table for a request with tools, and approves of any call that it is asked to judge."""

    def __init__(self):
        self.delay, self._replies = 0, {}
        listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        in_service_loop(self._start(listener))

    async def _start(self, listener):
        await (runner := web.ServerRunner(web.Server(self._handle))).setup()
        await web.SockSite(runner, listener, backlog=4096).start()

    async def _handle(self, request):
        body = await request.content.read()
        kind = (b'"tools"' in body, b'"output_config"' in body, body.count(b'"assistant"'))
        if kind not in self._replies:
            self._replies[kind] = json.dumps(_reply_to(json.loads(body))).encode()
        await asyncio.sleep(self.delay)
        return web.Response(body=self._replies[kind], content_type="application/json")


def _reply_to(request):
    if request.get("tools"):
        return claude_agent()(request)
    if "output_config" in request:
        return judge_answers(evidence="It did.")(request)
    return claude_json(PROMPTFOOS_VERDICT)
