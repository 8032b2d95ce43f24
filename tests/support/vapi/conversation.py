"""What Vapi does for a chat or a call: it finds the assistant's tools, and posts to the address that ranks first."""

import json
import uuid
from datetime import UTC, datetime

from aiohttp import ClientSession

from tests.support.vapi.documents import checked, entry, name_of

INSIDE_VAPI = ("endCall", "dtmf", "query", "voicemail")
USUAL_SERVER_MESSAGES = ("tool-calls", "status-update", "end-of-call-report")


class Conversation:
    def __init__(self, platform, request):
        """Overrides are taken at their worst: they add tools and never remove one, and a chat ignores them."""
        self.platform, self.request = platform, request
        self.assistant = request.get("assistant") or platform.agents[request["assistantId"]]
        model = self.assistant["model"]
        tools = [*model.get("tools", ()), *(platform.tools[each] for each in model.get("toolIds", ()))]
        self.tools = {name_of(tool): tool for tool in tools}
        self.began, self.log = datetime.now(UTC), []

    @property
    def server(self):
        return self.assistant.get("server", {}).get("url") or f"{self.platform.production.url}/organisation"

    def note(self, role, **fields):
        seconds = (datetime.now(UTC) - self.began).total_seconds()
        self.log.append(entry(role, seconds, self.began, **fields))

    def tool_call(self, name, args):
        function = {"name": name, "arguments": json.dumps(args)}
        return {"id": f"call_{uuid.uuid4().hex}", "type": "function", "function": function}

    async def use(self, call):
        name = call["function"]["name"]
        self.note("tool_calls", toolCalls=[call], message="")
        result = await self._run(self.tools[name], call)
        self.note("tool_call_result", toolCallId=call["id"], name=name, result=result)
        return result

    async def end(self):
        for hook in self.assistant.get("hooks", ()):
            for action in hook["do"] if hook["on"] == "call.ending" else ():
                await self._run(action["tool"], self.tool_call(name_of(action["tool"]), {}))
        if "end-of-call-report" in self.assistant.get("serverMessages", USUAL_SERVER_MESSAGES):
            await _post(self.server, {"message": {"type": "end-of-call-report"}})

    async def _run(self, tool, call):
        if tool["type"] in INSIDE_VAPI:
            return "Success."
        if tool["type"] != "function":
            await _post(tool.get("url") or f"{self.platform.production.url}/{tool['type']}", call)
            return "Success."
        url = tool.get("server", {}).get("url") or self.server
        if self.platform.is_walled_off:
            return "No result returned."
        message = {"type": "tool-calls", "toolCallList": [call], "toolWithToolCallList": []}
        reply = await _post(url, {"message": checked("ServerMessageToolCalls", message)})
        if reply is None:
            return "No result returned."
        (result,) = checked("ServerMessageResponseToolCalls", reply)["results"]
        assert result["toolCallId"] == call["id"]
        return result["result"] if "result" in result else result["error"]


async def _post(url, body):
    async with ClientSession() as http, http.post(url, json=body) as reply:
        return await reply.json() if reply.ok else None
