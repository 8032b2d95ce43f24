"""A loopback stand-in for ElevenLabs Agents. Every message, either way, is checked against its SDK."""

import asyncio
import json

from aiohttp import web

from tests.support.elevenlabs import documents
from tests.support.elevenlabs.chat import Chat, books, ids
from tests.support.elevenlabs.checks import checked
from tests.support.hosted import AGENT_ID, HostedPlatform, not_found

SOCKET = "/v1/convai/conversation"
SIGNATURE = "a-signature-for-one-call"


class ElevenLabs(HostedPlatform):
    """`production_uses` names each webhook that a conversation ran for real."""

    keyless = (f"GET {SOCKET}",)

    def __init__(self, behaviour=books):
        super().__init__()
        self.behaviour, self.chats, self.production_uses = behaviour, [], []
        self.agent = self.agents[AGENT_ID] = documents.agent()
        self.tools, self.created = documents.booking_tools(), []
        self.recordings = {}
        self.config = self.agent["conversation_config"]
        self.prompt = self.config["agent"]["prompt"]
        self.allowed = self.agent["platform_settings"]["overrides"]["conversation_config_override"]

    def routes(self):
        return {
            "GET /v1/convai/agents": self._list_agents,
            "GET /v1/convai/agents/(.+)": _getter(self.agents, "GetAgentResponseModel"),
            "GET /v1/convai/tools": self._list_tools,
            "POST /v1/convai/tools": self._create_tool,
            "GET /v1/convai/tools/(.+)": _getter(self.tools, "ToolResponseModel"),
            "DELETE /v1/convai/tools/(.+)": self._delete_tool,
            "GET /v1/convai/conversations": self._list_calls,
            "GET /v1/convai/conversations/(.+)/audio": lambda _, __, key: web.Response(body=self.recordings[key]),
            "GET /v1/convai/conversations/(.+)": _getter(self.calls, "GetConversationResponseModel"),
            f"GET {SOCKET}/get-signed-url": self._sign,
            f"GET {SOCKET}": self._open,
        }

    def key_in(self, request):
        return request.headers.get("xi-api-key")

    def add_call(self, call_id, started_at, *, has_ended=True, variables=None):
        status = "done" if has_ended else "processing"
        started = started_at.timestamp()
        self.calls[call_id] = documents.conversation(call_id, started, status, documents.BOOKED, variables or {})

    def add_recording(self, call_id, data):
        self.calls[call_id]["has_audio"], self.recordings[call_id] = True, data

    def set_prompt(self, prompt):
        self.prompt["prompt"] = prompt

    def add_tool(self, config):
        """To the workspace. It returns the tool's id."""
        tool_id = next(ids)
        self.tools[tool_id] = documents.tool(tool_id, config)
        return tool_id

    def _page(self, request, name, entries, model):
        start = int(request.query.get("cursor", 0))
        assert int(request.query["page_size"]) <= 100
        end = start + self.page_size
        return checked(model, {name: entries[start:end], "has_more": end < len(entries), "next_cursor": str(end)})

    def _list_agents(self, request, _):
        summaries = [documents.agent_summary(each) for each in self.agents.values()]
        return self._page(request, "agents", summaries, "GetAgentsPageResponseModel")

    def _list_tools(self, request, _):
        tools = [tool for tool in self.tools.values() if tool["tool_config"]["type"] == request.query["types"]]
        return self._page(request, "tools", tools, "ToolsResponseModel")

    def _list_calls(self, request, _):
        after = int(request.query["call_start_after_unix"])
        calls = [documents.conversation_summary(call) for call in self.calls.values()]
        calls = [c for c in calls if c["agent_id"] == request.query["agent_id"] and c["start_time_unix_secs"] > after]
        calls.sort(key=lambda call: -call["start_time_unix_secs"])
        return self._page(request, "conversations", calls, "GetConversationsPageResponseModel")

    def _create_tool(self, _, body):
        config = checked("ToolRequestModel", body)["tool_config"]
        assert config.get("response_timeout_secs", 20) <= 120
        self.created.append(config)
        return checked("ToolResponseModel", self.tools[self.add_tool(config)])

    def _delete_tool(self, _, __, tool_id):
        return web.Response(status=204) if self.tools.pop(tool_id, None) else not_found()

    def _sign(self, request, _):
        assert request.query["version_id"] == self.agents[request.query["agent_id"]]["version_id"]
        address = f"{self.url.replace('http', 'ws')}{SOCKET}?conversation_signature={SIGNATURE}"
        return checked("ConversationSignedUrlResponseModel", {"signed_url": address})

    async def _open(self, request, _):
        assert (request.query["conversation_signature"], self.key_in(request)) == (SIGNATURE, None)
        return await self.take_call(request)

    async def take_call(self, request):
        """In text. The stand-in for voice puts its own in this one's place."""
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        chat = self.new_chat(socket)
        acting = asyncio.create_task(self._act(chat))
        try:
            async for frame in socket:
                await chat.receive(json.loads(frame.data))
        finally:
            acting.cancel()
            chat.end()
        return socket

    def new_chat(self, socket):
        self.chats.append(chat := Chat(self, socket))
        return chat

    async def _act(self, chat):
        await chat.ready.wait()
        try:
            await self.behaviour(chat)
        except ConnectionError:
            pass
        except Exception as error:
            self.faults.append(error)


def _getter(held, model):
    return lambda _, __, key: checked(model, held[key]) if key in held else not_found()
