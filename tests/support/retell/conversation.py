"""What Retell does with a tool call: it looks for a mock, and otherwise runs the tool, wherever that points."""

import re
import time
import uuid

from aiohttp import ClientSession

from tests.support.retell.documents import invocation, result

INSIDE_RETELL = ("end_call", "press_digit", "extract_dynamic_variable")


class Conversation:
    def __init__(self, platform, version, variables, mocks=()):
        self.platform, self.log, self.began = platform, [], time.time()
        self.mocks = {mock["tool_name"]: mock for mock in mocks if mock["input_match_rule"]["type"] == "any"}
        self.agent = platform.version(version)
        engine = platform.engine_of(self.agent)
        self.variables = engine.get("default_dynamic_variables", {}) | variables
        holders = [engine, *engine.get("states", ()), *platform.components.values()]
        tools = (tool for each in holders for tool in (*each.get("general_tools", ()), *each.get("tools", ())))
        self.tools = {tool["name"]: tool for tool in tools}

    @property
    def seconds(self):
        return time.time() - self.began

    async def begin(self):
        """Returns the entries for the tools that ran before the agent joined."""
        entries = []
        for tool in self.agent.get("pre_session_tools", ()):
            entries += [invocation(tool["name"], tool["name"], {}), result(tool["name"], *await self._run(tool, {}))]
        self.began = time.time()
        return entries

    async def use(self, name, args):
        """Returns the entries for the call and for its result."""
        call = invocation(uuid.uuid4().hex, name, args)
        self.log.append(call | {"time_sec": self.seconds})
        answer = result(call["tool_call_id"], *await self._run(self.tools[name], args))
        self.log.append(answer | {"time_sec": self.seconds})
        return call, answer

    async def _run(self, tool, args):
        if tool["name"] in self.mocks:
            return self.mocks[tool["name"]]["output"], True
        if tool["type"] in INSIDE_RETELL:
            return "Done.", True
        if tool["type"] == "transfer_call":
            await _post(f"{self.platform.production.url}/transfer", args)
            return "Only a phone call can be transferred.", False
        url = tool.get("url", f"{self.platform.production.url}/{tool['type']}")
        url = re.sub(r"\{\{\s*(\w+)\s*\}\}", lambda found: self.variables[found[1]], url)
        call = {"transcript_with_tool_calls": self.log}
        body = args if tool.get("args_at_root") else {"name": tool["name"], "call": call, "args": args}
        for _ in range(0 if self.platform.is_walled_off else tool.get("max_retry", 0) + 1):
            answer = await _post(url, body)
            if tool["name"] in self.platform.answers_to_lose:
                self.platform.answers_to_lose.remove(tool["name"])
            elif answer is not None:
                return answer, True
        return "The request failed.", False


async def _post(url, body):
    async with ClientSession() as http, http.post(url, json=body) as reply:
        return await reply.text() if reply.ok else None
