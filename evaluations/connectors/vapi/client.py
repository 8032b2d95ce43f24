"""Vapi's REST API."""

import asyncio
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import RootModel

from evaluations.connectors.hosted.client import CallPage, ListedAgent, ListedCall, NotFound, PlatformClient, segment
from evaluations.connectors.hosted.replies import understood
from evaluations.core.call import CallRecord
from evaluations.sources.shared.payloads import Instant, NotACall, dig
from evaluations.sources.vendors.vapi import Camel
from scenarios_app.spec.base import Row, parse

LABEL = "Vapi"
LARGEST_PAGE = 1000
MILLISECOND = timedelta(milliseconds=1)
SETTLES_IN = timedelta(minutes=1)


class _Listed(Camel):
    """An assistant or a call."""

    id: str
    created_at: Instant
    name: str = ""
    status: str = ""
    ended_at: Instant | None = None
    costs: list[Any] = []

    @property
    def is_ready(self) -> bool:
        """A call is "ended" a little before its transcript and its bill are written. Some never get a bill."""
        has_settled = datetime.now(UTC) - (self.ended_at or self.created_at) > SETTLES_IN
        return self.status == "ended" and (bool(self.costs) or has_settled)


class _Pin(Camel):
    tool_id: str
    version: str


class _Model(Camel):
    tools: list[Row] = []
    tool_ids: list[str] = []
    tool_refs: list[_Pin] = []


class _Assistant(Camel):
    id: str
    model: _Model = _Model()


class VapiClient(PlatformClient):
    name = "vapi"
    label = LABEL
    key_hint = "The private key, under API Keys in Vapi's dashboard. In the EU, the address is https://api.eu.vapi.ai."
    preparation = "Give this portal a public address (VOICEPROOF_URL), so that Vapi can send it the agent's tool calls."

    async def agents(self) -> list[ListedAgent]:
        found: list[ListedAgent] = []
        cursor = None
        while True:
            assistants, cursor = await self._page("/assistant", {}, cursor)
            found += [ListedAgent(each.id, each.name or each.id) for each in assistants]
            if not cursor:
                return found

    async def agent(self, agent_id: str) -> Row:
        """Saved tools are put among `model.tools`. Only a pin of an older version, which cannot be read, is left."""
        document: Row = await self.request("GET", f"/assistant/{segment(agent_id)}")
        model = understood(LABEL, _Assistant, document).model
        pins = {pin.tool_id: pin.version for pin in model.tool_refs}
        ids = list(dict.fromkeys([*model.tool_ids, *pins]))
        if not ids:
            return document
        tools, older = list(model.tools), []
        for tool_id, tool in zip(ids, await asyncio.gather(*map(self._tool, ids)), strict=True):
            if tool_id in pins and pins[tool_id] != dig(tool, "latestVersion"):
                older.append({"toolId": tool_id, "version": pins[tool_id]})
            elif tool:
                tools.append(tool)
        return document | {"model": document["model"] | {"tools": tools, "toolIds": [], "toolRefs": older}}

    async def calls(self, agent_id: str, since: datetime, cursor: str | None = None) -> CallPage:
        calls, cursor = await self._page("/call", {"assistantId": agent_id, "createdAtGe": _written(since)}, cursor)
        return CallPage([ListedCall(call.id, call.created_at, call.is_ready) for call in calls], cursor)

    async def call(self, call_id: str) -> Row:
        document: Row = await self.request("GET", f"/call/{segment(call_id)}")
        return document

    def read(self, document: Row) -> CallRecord:
        if not parse(_Listed, document).is_ready:
            raise NotACall.but("a Vapi call whose record is not ready")
        return super().read(document)

    async def _tool(self, tool_id: str) -> Row | None:
        """An assistant can go on naming a tool that has been deleted."""
        try:
            return understood(LABEL, RootModel[Row], await self.request("GET", f"/tool/{segment(tool_id)}")).root
        except NotFound:
            return None

    async def _page(self, path: str, query: Row, before: str | None) -> tuple[list[_Listed], str | None]:
        """Vapi has no cursor, so ours is a time. A page may end among things of one time, so all those are added."""
        page = await self._list(path, query | {"createdAtLt": before})
        if not page:
            return [], None
        oldest = min(each.created_at for each in page)
        instant = {"createdAtGe": _written(oldest), "createdAtLt": _written(oldest + MILLISECOND)}
        page += await self._list(path, query | instant | {"limit": LARGEST_PAGE})
        return list({each.id: each for each in page}.values()), _written(oldest)

    async def _list(self, path: str, query: Row) -> list[_Listed]:
        return understood(LABEL, RootModel[list[_Listed]], await self.request("GET", path, query=query)).root


def _written(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
