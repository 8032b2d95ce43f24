"""The base of the loopback stand-ins for hosted platforms."""

import inspect
import json
import re

from aiohttp import web

from tests.support.services import Service

KEY = "the-platforms-own-key"
AGENT_ID = "agent_1"
AGENT_NAME = "Bistro"


class HostedPlatform(Service):
    """It has one agent, which books tables. `faults` holds whatever went wrong on this side.

    A subclass gives `routes`, like {"GET /call/(.+)": self.get_call}. A handler takes the request, its JSON and the
    path's groups, and returns JSON or a response. Those whose patterns are in `keyless` need no key.
    """

    keyless = ()

    def __init__(self):
        self.key, self.page_size = KEY, 100
        self.agents, self.calls = {}, {}  # the platform's own documents, by id
        self.log, self.faults = [], []  # the log has a "METHOD /path" for each request
        self.refusals = []  # responses that the next requests get in place of their own
        super().__init__(None)

    def routes(self):
        raise NotImplementedError

    def add_call(self, call_id, started_at, *, has_ended=True, variables=None):
        """A production call in which a table was booked with a tool. One with the same id is replaced."""
        raise NotImplementedError

    def set_prompt(self, prompt):
        raise NotImplementedError

    def key_in(self, request):
        return request.headers.get("authorization", "").removeprefix("Bearer ")

    def be_busy(self, times=1, seconds=0):
        headers = {"Retry-After": str(seconds)}
        self.refusals += [
            web.json_response({"message": "Slow down"}, status=429, headers=headers) for _ in range(times)
        ]

    def settings(self, connector, **more):
        return {"name": AGENT_NAME, "connector": connector, "url": self.url, "agent_id": AGENT_ID, **more}

    async def _handle(self, request):
        self.log.append(line := f"{request.method} {request.path}")
        if self.refusals:
            return self.refusals.pop(0)
        for pattern, handler in self.routes().items():
            if found := re.fullmatch(pattern, line):
                if pattern not in self.keyless and self.key_in(request) != self.key:
                    return web.json_response({"message": "Invalid key"}, status=401)
                return await self._answer(handler, request, found.groups())
        return not_found()

    async def _answer(self, handler, request, groups):
        try:
            body = json.loads(await request.read()) if request.can_read_body else None
            reply = handler(request, body, *groups)
            reply = await reply if inspect.isawaitable(reply) else reply
        except Exception as error:
            self.faults.append(error)
            return web.json_response({"message": repr(error)}, status=400)
        return reply if isinstance(reply, web.StreamResponse) else web.json_response(reply)


def not_found():
    return web.json_response({"message": "Not found"}, status=404)
