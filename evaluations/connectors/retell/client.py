"""Retell's REST API."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, Generic, TypeVar

from pydantic import RootModel

from evaluations.connectors.hosted.client import CallPage, ListedAgent, ListedCall, NotFound, PlatformClient, segment
from evaluations.connectors.hosted.replies import understood
from evaluations.connectors.retell.document import FLOW, LLM, shared_component_ids
from evaluations.core.call import CallRecord
from evaluations.net.outage import Outage
from evaluations.sources.shared.payloads import Instant, NotACall, Payload
from evaluations.sources.vendors.retell import FAILED_STATUSES
from scenarios_app.spec.base import Row, parse

Item = TypeVar("Item")
LABEL = "Retell"
OVER = ("ended", *FAILED_STATUSES)
SETTLES_IN = timedelta(minutes=1)
FIRST_WAIT, LONGEST_WAIT = 0.1, 1
VOICE_AGENTS = {"filter_criteria": {"channel": {"type": "string", "op": "eq", "value": "voice"}}}


class CallState(Payload):
    call_id: str
    call_status: str
    start_timestamp: Instant | None = None
    end_timestamp: Instant | None = None
    disconnection_reason: str = ""
    call_cost: Any = None

    @property
    def is_ready(self) -> bool:
        """Its bill may be written after it has ended, or never."""
        ended_at = self.end_timestamp or self.start_timestamp
        has_settled = not ended_at or datetime.now(UTC) - ended_at > SETTLES_IN
        return self.call_status in FAILED_STATUSES or (
            self.call_status == "ended" and (bool(self.call_cost) or has_settled)
        )


class _Page(Payload, Generic[Item]):
    items: list[Item]
    has_more: bool = False
    pagination_key: str | None = None

    @property
    def next_cursor(self) -> str | None:
        return self.pagination_key if self.has_more else None


class _ListedAgent(Payload):
    agent_id: str
    agent_name: str = ""


class _Engine(Payload):
    llm_id: str = ""
    conversation_flow_id: str = ""
    version: int | None = None


class _Agent(Payload):
    version: int
    response_engine: _Engine


class RetellClient(PlatformClient):
    name = "retell"
    label = LABEL
    key_hint = "A secret key, under Settings and then API Keys in Retell's dashboard."
    preparation = (
        "Give this portal a public address (VOICEPROOF_URL). On Retell, write each custom function's URL like "
        "{{tools_url}}/book_table, with the method POST. Set tools_url to your real address in the default dynamic "
        "variables, and publish."
    )

    async def agents(self) -> list[ListedAgent]:
        found: list[ListedAgent] = []
        cursor = None
        while True:
            query = {"pagination_key": cursor}
            reply = await self.request("POST", "/v2/list-agents", VOICE_AGENTS, query, only_reads=True)
            page = understood(LABEL, _Page[_ListedAgent], reply)
            found += [ListedAgent(each.agent_id, each.agent_name or each.agent_id) for each in page.items]
            if not (cursor := page.next_cursor):
                return found

    async def agent(self, agent_id: str, version: int | str | None = None) -> Row:
        """With its LLM or flow in it, as in an export. By default it is the newest published version, if any is."""
        path = f"/get-agent/{segment(agent_id)}"
        document = await (self._deployed(path) if version is None else self._get(path, version))
        engine = understood(LABEL, _Agent, document).response_engine
        if engine.llm_id:
            document[LLM] = await self._get(f"/get-retell-llm/{segment(engine.llm_id)}", engine.version)
        if flow_id := engine.conversation_flow_id:
            flow = await self._get(f"/get-conversation-flow/{segment(flow_id)}", engine.version)
            document[FLOW] = await self._with_shared_components(flow)
        return document

    async def calls(self, agent_id: str, since: datetime, cursor: str | None = None) -> CallPage:
        started = {"type": "number", "op": "ge", "value": int(since.timestamp() * 1000)}
        body: Row = {"filter_criteria": {"agent": [{"agent_id": agent_id}], "start_timestamp": started}}
        body |= {"sort_order": "descending"} | ({"pagination_key": cursor} if cursor else {})
        page = understood(LABEL, _Page[CallState], await self.request("POST", "/v3/list-calls", body, only_reads=True))
        calls = [ListedCall(call.call_id, call.start_timestamp or since, call.is_ready) for call in page.items]
        return CallPage(calls, page.next_cursor)

    async def call(self, call_id: str) -> Row:
        return await self._get(f"/v2/get-call/{segment(call_id)}")

    def read(self, document: Row) -> CallRecord:
        if not parse(CallState, document).is_ready:
            raise NotACall.but("a Retell call whose record is not ready")
        return super().read(document)

    async def call_when(self, call_id: str, statuses: Collection[str]) -> CallState:
        """It waits for as long as whoever asks allows."""
        wait = FIRST_WAIT
        while True:
            with suppress(NotFound):
                state = understood(LABEL, CallState, await self.call(call_id))
                if state.call_status in statuses:
                    return state
            await asyncio.sleep(wait)
            wait = min(wait * 1.5, LONGEST_WAIT)

    async def _get(self, path: str, version: int | str | None = None) -> Row:
        return understood(LABEL, RootModel[Row], await self.request("GET", path, query={"version": version})).root

    async def _deployed(self, path: str) -> Row:
        try:
            return await self._get(path, "latest_published")
        except Outage as outage:
            if not isinstance(outage, NotFound) and outage.kind != "rejected":
                raise
        return await self._get(path)

    async def _with_shared_components(self, flow: Row) -> Row:
        """One that has been deleted is left out."""
        asked: set[str] = set()
        while wanted := sorted(shared_component_ids(flow) - asked):
            asked.update(wanted)
            for component_id in wanted:
                with suppress(NotFound):
                    component = await self._get(f"/get-conversation-flow-component/{segment(component_id)}")
                    component.pop("linked_conversation_flow_ids", None)  # these change with other agents
                    flow["components"] = [*(flow.get("components") or ()), component]
        return flow
