"""Twilio Media Streams, with us as the telephone side. The bot runs its own tools, and reaches ours by URL."""

import hashlib
import hmac
import itertools
import json
from typing import Any

from evaluations.audio.sound import from_mulaw, to_mulaw
from evaluations.connectors.voice import VoiceConnector, VoiceSession, decoded, encoded
from evaluations.net.outage import NotUnderstood
from scenarios_app.spec.base import Row

ACCOUNT = "AC" + "0" * 32
MEDIA_FORMAT = {"encoding": "audio/x-mulaw", "sampleRate": 8000, "channels": 1}


class TwilioSession(VoiceSession):
    hears_at = speaks_at = 8000
    has_captions = False
    bills_by_the_minute = is_teams_own = True

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._stream, self._call = f"MZ{self.line.id}", {"accountSid": ACCOUNT, "callSid": f"CA{self.line.id}"}
        self._sequence, self._chunks = itertools.count(1), 0

    def address(self) -> tuple[str, dict[str, str]]:
        url = self.agent.address
        signature = self.key and encoded(hmac.digest(self.key.encode(), url.encode(), hashlib.sha1))
        return url, {"X-Twilio-Signature": signature} if signature else {}

    async def set_up(self) -> None:
        ours = {
            "conversation_id": self.line.id,
            "tools_url": self.line.tools_url(),
            "context": json.dumps(self.brief.context),
        }
        start = {"streamSid": self._stream, **self._call, "tracks": ["inbound"], "mediaFormat": MEDIA_FORMAT}
        await self.socket.send({"event": "connected", "protocol": "Call", "version": "1.0.0"})
        await self._tell("start", {**start, "customParameters": {**self.agent.parameters, **ours}})

    async def send(self, pcm: bytes) -> None:
        self._chunks += 1
        place = {"chunk": str(self._chunks), "timestamp": str((self._chunks - 1) * 20)}
        await self._tell("media", {"track": "inbound", **place, "payload": encoded(to_mulaw(pcm))})

    def receive(self, message: Row) -> None:
        match message.get("event"):
            case "media":
                self.phone.play(from_mulaw(decoded(message["media"]["payload"])))
            case "mark":
                mark = {"name": message["mark"]["name"]}
                self.phone.when_played(lambda: self.phone.start(self._tell("mark", mark)))
            case "clear":
                self.phone.clear()
            case event if message.get("media"):
                raise NotUnderstood(self.socket.name, f"audio in an event named {event}")

    async def hang_up(self) -> None:
        await self._tell("stop", self._call)

    async def _tell(self, event: str, content: Row) -> None:
        sequence = str(next(self._sequence))
        await self.socket.send({"event": event, "sequenceNumber": sequence, "streamSid": self._stream, event: content})


class TwilioConnector(VoiceConnector):
    session_class = TwilioSession
    calls_tools_itself = True


CONNECTOR = TwilioConnector
