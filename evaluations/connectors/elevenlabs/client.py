"""ElevenLabs' REST API for agents."""

import asyncio
from contextlib import suppress
from datetime import datetime
from typing import Any

from evaluations.connectors.elevenlabs.agent import Agent, Tool
from evaluations.connectors.hosted.client import CallPage, ListedAgent, ListedCall, NotFound, PlatformClient, segment
from evaluations.connectors.hosted.replies import understood
from evaluations.sources.shared.payloads import Instant, Payload
from scenarios_app.spec.base import Row

LABEL = "ElevenLabs"
API = "/v1/convai"
PAGE_SIZE = 100


class AgentSummary(Payload):
    agent_id: str
    name: str = ""
    archived: bool = False


class CallSummary(Payload):
    conversation_id: str
    start_time_unix_secs: Instant
    status: str


class Page(Payload):
    has_more: bool
    next_cursor: str | None = None
    agents: list[AgentSummary] = []
    conversations: list[CallSummary] = []
    tools: list[Tool] = []

    @property
    def cursor(self) -> str | None:
        return self.next_cursor if self.has_more else None


class SignedAddress(Payload):
    signed_url: str


class ElevenLabsClient(PlatformClient):
    name = "elevenlabs"
    label = LABEL
    key_hint = "Make one under Developers, API Keys, with write access to agents, since tests create tools."
    preparation = "In the agent's security settings on ElevenLabs, allow the overrides Text only and tools (tool_ids)."

    def headers(self) -> dict[str, str]:
        return {"xi-api-key": self.key}

    async def agents(self) -> list[ListedAgent]:
        agents = [agent for page in await self._pages("agents") for agent in page.agents]
        return [ListedAgent(each.agent_id, each.name or each.agent_id) for each in agents if not each.archived]

    async def agent(self, agent_id: str) -> Row:
        document = await self.request("GET", f"{API}/agents/{segment(agent_id)}")
        tools = await asyncio.gather(*map(self._tool, understood(LABEL, Agent, document).tool_ids))
        return {**document, "tools": [tool.model_dump() for tool in tools if tool]}

    async def calls(self, agent_id: str, since: datetime, cursor: str | None = None) -> CallPage:
        after = int(since.timestamp()) - 1
        page = await self._page("conversations", cursor, agent_id=agent_id, call_start_after_unix=after)
        calls = [
            ListedCall(call.conversation_id, call.start_time_unix_secs, call.status in ("done", "failed"))
            for call in page.conversations
        ]
        return CallPage(calls, page.cursor)

    async def call(self, call_id: str) -> Row:
        return await self.request("GET", f"{API}/conversations/{segment(call_id)}")

    def holds_recording(self, document: Row) -> bool:
        return document.get("has_audio") is True

    async def recording(self, call_id: str) -> bytes:
        return await self.download(f"{API}/conversations/{segment(call_id)}/audio")

    async def signed_address(self, agent_id: str, version_id: str | None) -> str:
        query = {"agent_id": agent_id, "version_id": version_id}
        reply = await self.request_once("GET", f"{API}/conversation/get-signed-url", query=query)
        return understood(LABEL, SignedAddress, reply).signed_url

    async def client_tools(self) -> list[Tool]:
        return [tool for page in await self._pages("tools", types="client") for tool in page.tools]

    async def create_tool(self, config: Row) -> str:
        return understood(LABEL, Tool, await self.request("POST", f"{API}/tools", {"tool_config": config})).id

    async def delete_tool(self, tool_id: str) -> None:
        with suppress(NotFound):
            await self.request("DELETE", f"{API}/tools/{segment(tool_id)}")

    async def _tool(self, tool_id: str) -> Tool | None:
        """Without its usage, which changes with every call. An agent can name a tool that has been deleted."""
        with suppress(NotFound):
            return understood(LABEL, Tool, await self.request("GET", f"{API}/tools/{segment(tool_id)}"))
        return None

    async def _page(self, listed: str, cursor: str | None, **filters: Any) -> Page:
        query = {**filters, "page_size": PAGE_SIZE, "cursor": cursor}
        return understood(LABEL, Page, await self.request("GET", f"{API}/{listed}", query=query))

    async def _pages(self, listed: str, **filters: Any) -> list[Page]:
        pages: dict[str | None, Page] = {}
        cursor = None
        while cursor not in pages:  # the last page leads back to None
            pages[cursor] = await self._page(listed, cursor, **filters)
            cursor = pages[cursor].cursor
        return list(pages.values())
