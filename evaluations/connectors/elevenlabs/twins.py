"""Client tools that take the place of an agent's webhooks, so that their calls come down the socket to us."""

import asyncio
import logging
import time
import uuid
from typing import NamedTuple

from evaluations.connectors.elevenlabs.agent import Tool
from evaluations.connectors.elevenlabs.client import ElevenLabsClient
from evaluations.net.outage import Outage
from evaluations.sources.shared.payloads import dig
from scenarios_app.spec.base import Row

# A twin is marked among its placeholders, since the model reads its name and description.
OWNER, EXPIRY = "voiceproof_twin_of_run", "voiceproof_twin_until"
# New calls get a twin for only the first of its hours. The rest outlasts any trial, and any error of a clock.
USE_SECONDS = 3600
LIFE_SECONDS = 3 * 3600
LONGEST_TIMEOUT = 120
COPIED = (
    *("name", "description", "assignments", "execution_mode", "interruption_mode", "pre_tool_speech"),
    *("tool_call_sound", "tool_call_sound_behavior", "tool_error_handling_mode", "large_result_handling"),
)
logger = logging.getLogger(__name__)


class Twin(NamedTuple):
    id: str
    made_at: float


class Twins:
    """Those of one run. Each is made when a call first needs it."""

    def __init__(self, client: ElevenLabsClient) -> None:
        self._client = client
        self._owner = uuid.uuid4().hex
        self._in_use: dict[str, Twin] = {}
        self._made: list[str] = []
        self._making = asyncio.Lock()

    async def id_for(self, webhook: Tool) -> str:
        async with self._making:
            twin, now = self._in_use.get(webhook.id), time.time()
            if not twin or now > twin.made_at + USE_SECONDS:
                mark = {OWNER: self._owner, EXPIRY: int(now + LIFE_SECONDS)}
                twin = Twin(await self._client.create_tool(twin_of(webhook.tool_config, mark)), now)
                self._in_use[webhook.id] = twin
                self._made.append(twin.id)
            return twin.id

    async def remove(self) -> None:
        """This run's, even one whose id never reached us, and those that a run which was killed left behind."""
        await self._delete(self._made)
        try:
            tools = await self._client.client_tools()
        except Outage as outage:
            logger.warning("Test tools on ElevenLabs could not be looked for. %s", outage.message)
            return
        await self._delete([tool.id for tool in tools if self._is_spent(tool)])

    def _is_spent(self, tool: Tool) -> bool:
        mark = dig(tool.tool_config, "dynamic_variables", "dynamic_variable_placeholders")
        expiry = dig(mark, EXPIRY)
        return dig(mark, OWNER) == self._owner or (isinstance(expiry, int | float) and expiry < time.time())

    async def _delete(self, ids: list[str]) -> None:
        failures = await asyncio.gather(*map(self._client.delete_tool, ids), return_exceptions=True)
        for failure in filter(None, failures):
            logger.warning("A test tool on ElevenLabs is left for a later run to remove. %s", failure)


def twin_of(webhook: Row, mark: Row) -> Row:
    """To the model it is the same tool, and the agent waits for it and speaks around it in the same way."""
    twin = {name: webhook[name] for name in COPIED if webhook.get(name) is not None}
    if seconds := webhook.get("response_timeout_secs"):
        twin["response_timeout_secs"] = min(seconds, LONGEST_TIMEOUT)
    return twin | {
        "type": "client",
        "expects_response": True,
        "parameters": _parameters(webhook.get("api_schema") or {}),
        "dynamic_variables": {"dynamic_variable_placeholders": mark},
    }


def _parameters(api: Row) -> Row:
    """The model gives a webhook's path, query and body as one set of arguments."""
    path = api.get("path_params_schema") or {}
    query = api.get("query_params_schema") or {}
    body = api.get("request_body_schema") or {}
    return body | {
        "type": "object",
        "properties": {**path, **(query.get("properties") or {}), **(body.get("properties") or {})},
        "required": [*path, *(query.get("required") or ()), *(body.get("required") or ())],
    }
