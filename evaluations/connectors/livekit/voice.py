"""A call aloud with a LiveKit agent."""

from functools import partial
from typing import TYPE_CHECKING, Any

from evaluations.connectors.base import ToolRequest
from evaluations.connectors.livekit.happenings import RATE, START_SECONDS, WHO, HungUp, Playback, Said, Sound
from evaluations.connectors.livekit.settings import SpokenSettings
from evaluations.connectors.voice import VoiceSession
from evaluations.net.outage import Outage

if TYPE_CHECKING:
    from evaluations.connectors.livekit.connectors import LiveKitVoiceConnector


class LiveKitVoiceSession(VoiceSession):
    connector: "LiveKitVoiceConnector"
    settings: SpokenSettings
    hears_at = speaks_at = RATE
    has_captions = False  # its words come only after they have been played
    bills_by_the_minute = is_teams_own = True
    dial_seconds = START_SECONDS + 10  # so that the agent's own limit comes first, with its reason

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.name = WHO
        self._agent = self.connector.remote_agent(self.brief, self.link)
        self._replies = self._clearings = 0
        self._uncaptioned: str | None = None

    @property
    def greeting_seconds(self) -> float:
        return self.settings.greeting_seconds

    async def connect(self) -> None:
        await self._agent.connect()

    async def close(self) -> None:
        await self._agent.line.close()

    async def send(self, pcm: bytes) -> None:
        await self._agent.line.send_audio(pcm)

    async def send_keys(self, keys: str) -> None:
        await self._agent.line.send_keys(keys)

    async def listen(self) -> None:
        while True:
            try:
                happening = await self._agent.receive()
            except HungUp:
                if self.setback:  # LiveKit closes a session whose models keep failing
                    raise Outage(f"{WHO} then ended its session.", "lost") from None
                return
            self.is_working, self.setback = self._agent.is_working, self._agent.setback
            match happening:
                case Sound(pcm):
                    self.phone.play(pcm, str(self._replies))
                case Playback.COMPLETE:
                    self._uncaptioned = str(self._replies)
                    self._replies += 1
                    self.phone.when_played(partial(self._on_played, self._clearings))
                case Playback.CLEARED:
                    self._clearings += 1
                    self.phone.clear()
                case Said(text) if self._uncaptioned:  # in a room, nothing says which audio the words belong to
                    self.phone.caption(text, self._uncaptioned)
                    self._uncaptioned = None
                case ToolRequest():
                    self.phone.start(self._use(happening))

    def _on_played(self, clearings: int) -> None:
        """To say this of audio that was cleared would cut the agent's next reply short."""
        if clearings == self._clearings:
            self.phone.start(self._agent.note_played())

    async def _use(self, request: ToolRequest) -> None:
        answer = await self.phone.use(request)
        if not self.phone.is_ending:
            await self._agent.answer(answer)
