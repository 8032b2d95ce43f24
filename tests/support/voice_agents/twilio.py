"""A stand-in for a phone bot on Twilio Media Streams.

Twilio publishes no types for its streams, so those here follow its documentation; Pipecat is the independent check.
"""

import base64
import time
from typing import Annotated, Literal

from aiohttp import ClientSession
from pydantic import BaseModel, Field

from evaluations.audio import sound
from tests.support.voice_agents.call import Call, b64, check

Counter = Annotated[str, Field(pattern=r"^\d+$")]


class _Exact(BaseModel, extra="forbid", strict=True):
    pass


class _Stop(_Exact):
    accountSid: Annotated[str, Field(pattern="^AC[0-9a-f]{32}$")]
    callSid: Annotated[str, Field(pattern="^CA[0-9a-f]{32}$")]


class _Start(_Stop):
    streamSid: str
    tracks: list[Literal["inbound"]]
    customParameters: dict[str, str]
    mediaFormat: dict[Literal["encoding", "sampleRate", "channels"], Literal["audio/x-mulaw", 8000, 1]]


class _Media(_Exact):
    track: Literal["inbound"]
    chunk: Counter
    timestamp: Counter
    payload: Annotated[str, Field(min_length=216, max_length=216)]


class _Dtmf(_Exact):
    track: Literal["inbound_track"]
    digit: Annotated[str, Field(pattern=r"^[0-9*#]$")]


class _Connected(_Exact):
    event: Literal["connected"]
    protocol: Literal["Call"]
    version: Literal["1.0.0"]


class _OnStream(_Exact):
    event: Literal["start", "media", "dtmf", "mark", "stop"]
    sequenceNumber: Counter
    streamSid: Annotated[str, Field(pattern="^MZ[0-9a-f]{32}$")]
    start: _Start | None = None
    media: _Media | None = None
    dtmf: _Dtmf | None = None
    mark: dict[Literal["name"], str] | None = None
    stop: _Stop | None = None


class Twilio(Call):
    hears_at = speaks_at = 8000

    async def open(self):
        self.marks = {}

    async def receive(self, message):
        self.strict and check(_Connected | _OnStream, message)
        match message["event"]:
            case "start":
                self.stream, self.parameters = message["streamSid"], message["start"]["customParameters"]
                self.ready.set()
            case "media":
                await self.hear(sound.from_mulaw(base64.b64decode(message["media"]["payload"])))
            case "dtmf":
                self.cues.put_nowait(message["dtmf"]["digit"])
            case "mark":
                self.marks[message["mark"]["name"]] = time.monotonic()

    async def stop_talking(self):
        await self.send({"event": "clear", "streamSid": self.stream})

    async def reply(self, text, pcm, tool, args):
        if text:
            await self.send(
                {"event": "media", "streamSid": self.stream, "media": {"payload": b64(sound.to_mulaw(pcm))}}
            )
            await self.send({"event": "mark", "streamSid": self.stream, "mark": {"name": text}})
        if tool:
            async with ClientSession() as http, http.post(f"{self.parameters['tools_url']}/{tool}", json=args) as reply:
                return await reply.json()
        return None

    async def fail(self, message):
        await self.socket.close(code=1011, message=message.encode())
