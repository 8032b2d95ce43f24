"""Twilio Media Streams, with us as the telephone side. The bot runs its own tools, and reaches ours by URL."""

import hashlib
import hmac
import itertools
import json
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from evaluations.connectors.production_tools import RoutedToolsSettings
from evaluations.connectors.settings import (
    GreetingSeconds,
    Secret,
    SocketAddress,
    VoiceSettings,
)
from evaluations.connectors.signing import TestSecret, signature_of
from evaluations.connectors.voice import VoiceConnector
from evaluations.connectors.websocket import SocketSession, decoded, encoded
from evaluations.net.outage import NotUnderstood
from scenarios_app.spec.addresses import is_on_this_host
from scenarios_app.spec.base import Label, Row

if TYPE_CHECKING:
    from evaluations.net.outbound import Http

ACCOUNT = "AC" + "0" * 32
MEDIA_FORMAT = {"encoding": "audio/x-mulaw", "sampleRate": 8000, "channels": 1}


class TwilioSettings(VoiceSettings, RoutedToolsSettings):
    url: SocketAddress = Field(description="The address in its <Stream>, like wss://bot.example.com/ws")
    key: Secret = Field(None, description="The auth token that it checks.")
    test_secret: TestSecret = None
    greeting_seconds: GreetingSeconds = 4
    parameters: dict[Label, Annotated[str, Field(max_length=500)]] = Field(
        {},
        max_length=50,
        title="Custom parameters",
        description="One to a line, as in its <Stream>. It is also sent tools_url, conversation_id and context.",
    )


class TwilioSession(SocketSession):
    settings: TwilioSettings
    hears_at = speaks_at = 8000
    has_captions = False
    bills_by_the_minute = is_teams_own = True

    def __init__(self, *arguments: Any) -> None:
        from evaluations.audio import sound

        super().__init__(*arguments)
        self._sound = sound
        self._stream, self._call = f"MZ{self.link.id}", {"accountSid": ACCOUNT, "callSid": f"CA{self.link.id}"}
        self._sequence, self._chunks = itertools.count(1), 0

    @property
    def greeting_seconds(self) -> float:
        return self.settings.greeting_seconds

    def handshake(self) -> tuple[str, dict[str, str]]:
        url, key = self.settings.url, self.settings.key
        if not key:
            return url, {}
        return url, {"X-Twilio-Signature": encoded(hmac.digest(key.encode(), url.encode(), hashlib.sha1))}

    async def set_up(self) -> None:
        tools_url = self.link.tools_url()
        ours = {
            "conversation_id": self.link.id,
            "tools_url": tools_url,
            "context": json.dumps(self.brief.context),
            **signature_of(tools_url, self.settings.test_secret),
        }
        start = {"streamSid": self._stream, **self._call, "tracks": ["inbound"], "mediaFormat": MEDIA_FORMAT}
        await self.socket.send({"event": "connected", "protocol": "Call", "version": "1.0.0"})
        await self._tell("start", {**start, "customParameters": {**self.settings.parameters, **ours}})

    async def send(self, pcm: bytes) -> None:
        self._chunks += 1
        place = {"chunk": str(self._chunks), "timestamp": str((self._chunks - 1) * 20)}
        await self._tell("media", {"track": "inbound", **place, "payload": encoded(self._sound.to_mulaw(pcm))})

    async def send_keys(self, keys: str) -> None:
        for digit in keys:
            await self._tell("dtmf", {"track": "inbound_track", "digit": digit})

    def receive(self, message: Row) -> None:
        match message.get("event"):
            case "media":
                self.phone.play(self._sound.from_mulaw(decoded(message["media"]["payload"])))
            case "mark":
                mark = {"name": message["mark"]["name"]}
                self.phone.when_played(lambda: self.phone.start(self._tell("mark", mark)))
            case "clear":
                self.phone.clear()
            case event if message.get("media"):
                raise NotUnderstood(self.name, f"audio in an event named {event}")

    async def hang_up(self) -> None:
        await self._tell("stop", self._call)

    async def _tell(self, event: str, content: Row) -> None:
        sequence = str(next(self._sequence))
        await self.socket.send({"event": event, "sequenceNumber": sequence, "streamSid": self._stream, event: content})


class TwilioConnector(VoiceConnector):
    label = "Voice: a phone bot, over Twilio Media Streams"
    settings_class = TwilioSettings
    session_class = TwilioSession
    calls_tools_itself = True
    settings: TwilioSettings

    async def start(self, http: "Http") -> None:
        await super().start(http)
        if not is_on_this_host(self.settings.url):  # as with SIP, that is taken for a copy that is meant for testing
            self.settings.require_safe_to_call()
