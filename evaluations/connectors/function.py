"""A Python function that answers as an http agent does. No file can name it, so it is not in the catalogue."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from pydantic_core import from_json, to_json

from evaluations.connectors.base import AgentReply, Brief, TextConnector, TextSession, TrialLink
from evaluations.connectors.function_calls import FunctionCaller, place_of, raised
from evaluations.connectors.http import ServiceSession
from evaluations.connectors.settings import ConnectorSettings
from evaluations.net.outage import NoReply, Outage
from scenarios_app.spec.base import BadInput, Row
from scenarios_app.spec.files import as_json

AgentFunction = Callable[[dict[str, Any]], Mapping[str, Any] | Awaitable[Mapping[str, Any]]]
WHO = "The agent's function"
MEND = 'Return a dict with "say" or "tool_calls".'
logger = logging.getLogger(__name__)


class FunctionConnector(TextConnector):
    label = "A Python function"
    silence_is_the_agents = True
    calls_tools_itself = True
    own_tools = "reported"

    def __init__(
        self, settings: ConnectorSettings, function: AgentFunction, loop: asyncio.AbstractEventLoop | None
    ) -> None:
        super().__init__(settings)
        self._caller = FunctionCaller(function, loop)
        self._logged: set[tuple[type, str]] = set()

    def open(self, brief: Brief, link: TrialLink) -> TextSession:
        return FunctionSession(self._ask, WHO, brief, link)

    def may_repeat(self, error: Outage) -> bool:
        return False

    async def _ask(self, request: Row) -> Any:
        """Both ways the values go through JSON, so that the function shares nothing with the trial."""
        try:
            async with asyncio.timeout(self.settings.timeout_seconds):
                reply, error = await self._caller.call(from_json(to_json(request)))
        except TimeoutError:
            raise NoReply(f"{WHO} did not return in time.", "lost") from None
        if error is not None:
            raise self._outage_for(error)
        if not isinstance(reply, Mapping):
            raise Outage(f"{WHO} returned {type(reply).__name__}.", "unreadable")
        try:
            return from_json(as_json(reply, f"{WHO}'s reply"))
        except BadInput as fault:
            raise Outage(str(fault), "unreadable") from None

    def _outage_for(self, error: BaseException) -> Outage:
        """Like a service's 500: the cause may be a provider's outage, so it is no verdict on the agent."""
        place = place_of(error)
        if (type(error), place) not in self._logged:
            self._logged.add((type(error), place))
            logger.error("%s raised an exception", WHO, exc_info=error)
        return Outage(f"{WHO} raised {raised(error)}.", "lost")


class FunctionSession(ServiceSession):
    async def reply(self, on_text: Callable[[str], None]) -> AgentReply:
        try:
            return await super().reply(on_text)
        except Outage as outage:
            if outage.kind != "unreadable":
                raise
            raise Outage(f"{outage.message.removesuffix(' Check the address.')} {MEND}", outage.kind) from None
