"""The four LiveKit connectors: with no server or in a room, and in text or aloud."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar

from evaluations.connectors.base import Brief, Connector, TextConnector, TextSession, TrialLink
from evaluations.connectors.livekit.settings import (
    ConsoleSettings,
    ConsoleVoiceSettings,
    RoomSettings,
    RoomVoiceSettings,
    SpokenSettings,
)
from evaluations.connectors.livekit.text import LiveKitTextSession
from evaluations.connectors.livekit.voice import LiveKitVoiceSession
from evaluations.connectors.production_tools import ProductionToolsSettings
from evaluations.connectors.voice import VoiceConnector
from evaluations.net.outage import Outage
from evaluations.net.throttle import Throttle

if TYPE_CHECKING:
    from evaluations.connectors.livekit.line import Line
    from evaluations.connectors.livekit.remote_agent import RemoteAgent
    from evaluations.net.outbound import Http

PACKAGE = "evaluations.connectors.livekit"
STARTING_AT_ONCE = 4


class LiveKitConnector(Connector, ABC):
    extra = "livekit"
    own_tools = "reported"
    settings: ProductionToolsSettings

    @abstractmethod
    def new_line(self) -> "Line": ...

    def remote_agent(self, brief: Brief, link: TrialLink) -> "RemoteAgent":
        from evaluations.connectors.livekit.remote_agent import RemoteAgent

        return RemoteAgent(self, brief, link)


class OnThisHost(LiveKitConnector):
    slow_imports: ClassVar[tuple[str, ...]] = (f"{PACKAGE}.remote_agent", f"{PACKAGE}.console")
    settings: ConsoleSettings

    async def start(self, http: "Http") -> None:
        from evaluations.connectors.livekit.process import listed_program

        await super().start(http)
        self._program = listed_program(self.settings.program)

    def new_line(self) -> "Line":
        from evaluations.connectors.livekit.console import ConsoleLine

        return ConsoleLine(self._program)


class InARoom(LiveKitConnector):
    slow_imports: ClassVar[tuple[str, ...]] = (f"{PACKAGE}.remote_agent", f"{PACKAGE}.room")
    settings: RoomSettings

    async def start(self, http: "Http") -> None:
        from evaluations.connectors.livekit.server import Server

        await super().start(http)
        self.key = self.settings.api_secret
        if not self.key:
            raise Outage("This agent has no API secret for LiveKit. An admin can enter one.", "setup")
        if not (self.settings.test_secret or self.settings.allow_production_tools):
            raise Outage("This agent has no test secret, which route_tools needs. An admin can enter one.", "setup")
        self.settings.require_safe_to_call()
        self._server = Server(self.settings, http)
        await self._server.check_key()

    def new_line(self) -> "Line":
        from evaluations.connectors.livekit.room import RoomLine

        return RoomLine(self._server, has_voice=self.has_voice)


class LiveKitTextConnector(LiveKitConnector, TextConnector):
    async def start(self, http: "Http") -> None:
        await super().start(http)
        self._starting = Throttle(STARTING_AT_ONCE)

    def open(self, brief: Brief, link: TrialLink) -> TextSession:
        return LiveKitTextSession(self.remote_agent(brief, link), self._starting, self.settings.timeout_seconds)

    def may_repeat(self, error: Outage) -> bool:
        """The agent remembers the conversation."""
        return False


class LiveKitVoiceConnector(LiveKitConnector, VoiceConnector):
    session_class = LiveKitVoiceSession
    settings: SpokenSettings


class ConsoleTextConnector(OnThisHost, LiveKitTextConnector):
    label = "A LiveKit agent on the worker's host"
    settings_class = ConsoleSettings


class ConsoleVoiceConnector(OnThisHost, LiveKitVoiceConnector):
    label = "Voice: a LiveKit agent on the worker's host"
    settings_class = ConsoleVoiceSettings
    settings: ConsoleVoiceSettings


class RoomTextConnector(InARoom, LiveKitTextConnector):
    label = "A LiveKit agent in a room"
    settings_class = RoomSettings


class RoomVoiceConnector(InARoom, LiveKitVoiceConnector):
    label = "Voice: a LiveKit agent in a room"
    settings_class = RoomVoiceSettings
    settings: RoomVoiceSettings
