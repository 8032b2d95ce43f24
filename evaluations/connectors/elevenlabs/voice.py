"""An ElevenLabs agent aloud."""

import asyncio
import re
from typing import TYPE_CHECKING, NamedTuple, Self

from evaluations.connectors import notes
from evaluations.connectors.base import Brief, TrialLink
from evaluations.connectors.elevenlabs.agent import DEFAULT_FORMAT
from evaluations.connectors.elevenlabs.client import LABEL
from evaluations.connectors.elevenlabs.connector import ElevenLabsConnector, ElevenLabsSettings
from evaluations.connectors.elevenlabs.conversation import Conversation
from evaluations.connectors.elevenlabs.events import Event, ToolCall
from evaluations.connectors.reports import PlatformRecord
from evaluations.connectors.settings import VoiceSettings
from evaluations.connectors.voice import Phone, VoiceConnector, VoiceSession
from evaluations.connectors.websocket import decoded, encoded
from evaluations.net.outage import NotUnderstood, Outage

if TYPE_CHECKING:
    from evaluations.net.outbound import Http

GREETING_SECONDS = 10
_DIRECTIONS = re.compile(r"\[[^\[\]\d]{1,50}\]")  # like [laughs], which the voice acts and does not read out


class AudioFormat(NamedTuple):
    rate: int
    is_mulaw: bool

    @classmethod
    def named(cls, name: str | None) -> Self:
        if not (found := re.fullmatch(r"(pcm|ulaw)_([1-9]\d{3,4})", name or DEFAULT_FORMAT)):
            raise Outage(f'The agent\'s audio format "{name}" is not supported. Choose PCM or mu-law.', "setup")
        return cls(int(found[2]), found[1] == "ulaw")


class AloudSettings(ElevenLabsSettings, VoiceSettings):
    pass


class ElevenLabsVoiceSession(VoiceSession):
    bills_by_the_minute = True

    def __init__(self, connector: "ElevenLabsVoiceConnector", brief: Brief, link: TrialLink, phone: Phone) -> None:
        from evaluations.audio import sound

        super().__init__(connector, brief, link, phone)
        self.name, self._sound = LABEL, sound
        self._conversation = Conversation(connector, brief, link)
        self._greets = bool(connector.agent.main.first_message)
        self._hears, self._speaks = connector.hears, connector.speaks
        self.hears_at, self.speaks_at = self._hears.rate, self._speaks.rate
        self._began_ms = 0
        self._playing: str | None = None
        self._interrupted = -1

    @property
    def greeting_seconds(self) -> float:
        return GREETING_SECONDS if self._greets else 0

    async def connect(self) -> None:
        began = await self._conversation.open()
        formats = [AudioFormat.named(began.user_input_audio_format), AudioFormat.named(began.agent_output_audio_format)]
        if formats != [self._hears, self._speaks]:
            await self.close()
            raise Outage("The agent's audio format on ElevenLabs has changed. Start the run again.", "setup")

    async def send(self, pcm: bytes) -> None:
        audio = self._sound.to_mulaw(pcm) if self._hears.is_mulaw else pcm
        await self._conversation.send({"user_audio_chunk": encoded(audio)})

    async def send_keys(self, keys: str) -> None:
        """ElevenLabs reads tones only on a telephone call."""
        await self._conversation.write(notes.keys_pressed(keys))

    async def listen(self) -> None:
        self._began_ms = self.link.report.now_ms() - round(self._conversation.seconds * 1000)
        while event := await self._conversation.receive():
            self.phone.note_life()
            self._conversation.follow(event)
            self.is_working = bool(self._conversation.running)
            self._pass_on(event)
        # Audio comes faster than it plays, so its last words may still be waiting. The caller ends the call after them.
        self.is_working = False
        self.link.report.call_ended("hang_up")
        await asyncio.Event().wait()

    async def close(self) -> None:
        await self._conversation.close()

    async def platform_record(self) -> PlatformRecord | None:
        return await self._conversation.record(lambda ms: max(self._began_ms + ms, 0))

    def _pass_on(self, event: Event) -> None:
        """A correction adds nothing, since the transcript has only the words that were played."""
        if event.audio and event.audio.event_id > self._interrupted:
            self._playing = str(event.audio.event_id)
            self.phone.play(self._pcm(event.audio.audio_base_64), self._playing)
        if event.words:
            self.phone.caption(_DIRECTIONS.sub("", event.words.agent_response) + " ", str(event.words.event_id))
        if event.interruption:
            self._interrupted = event.interruption.event_id
            self.phone.clear(unfinished=self._playing)
        if event.tool_call:
            self.phone.start(self._use(event.tool_call))

    def _pcm(self, text: str) -> bytes:
        try:
            audio = decoded(text)
        except ValueError:
            raise NotUnderstood(LABEL, "audio that is not in base64") from None
        return self._sound.from_mulaw(audio) if self._speaks.is_mulaw else audio

    async def _use(self, call: ToolCall) -> None:
        answer = await self.phone.use(call.request)
        if call.expects_response and not self.phone.is_ending:
            await self._conversation.answer(answer)


class ElevenLabsVoiceConnector(ElevenLabsConnector, VoiceConnector):
    label = "Voice: an agent on ElevenLabs"
    settings_class = AloudSettings
    session_class = ElevenLabsVoiceSession
    needed_events = ("audio", "agent_response")
    settings: AloudSettings

    @property
    def hears_at(self) -> int:
        return self.hears.rate

    async def start(self, http: "Http") -> None:
        await super().start(http)
        config = self.agent.conversation_config
        self.hears, self.speaks = AudioFormat.named(config.hears), AudioFormat.named(config.speaks)
