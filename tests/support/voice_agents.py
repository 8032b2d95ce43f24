"""Loopback stand-ins for the four live protocols. Every message, either way, is checked against the vendor's types.

Twilio publishes no types for its streams, so those here follow its documentation; Pipecat is the independent check.
"""

import asyncio
import base64
import itertools
import json
import time
from functools import cache
from typing import Annotated, Literal

import numpy as np
from aiohttp import ClientSession, WSMsgType, web
from pydantic import BaseModel, Field, TypeAdapter

from evaluations.audio import sound
from tests.support.services import Service
from tests.support.sounds import spoken

LOUD = 0.012
END_OF_TURN_MS = 900
BARGE_IN_MS = 300
ids = (f"id_{number}" for number in itertools.count())


def b64(data):
    return base64.b64encode(data).decode()


@cache
def adapter(kind):
    return TypeAdapter(kind)


def check(kind, message):
    """The OpenAI SDK's models let unknown fields pass, so those are looked for here."""
    pending = [adapter(kind).validate_json(json.dumps(message))]
    for value in pending:
        if isinstance(value, BaseModel):
            assert not value.model_extra, value.model_extra
            pending += vars(value).values()
        elif isinstance(value, list):
            pending += value


class Call:
    """One call as the agent has it. A behaviour is a coroutine function that takes one of these."""

    hears_at = speaks_at = 24_000
    strict = True

    def __init__(self, socket, request):
        self.socket, self.request = socket, request
        self.received, self.audio, self.arrivals = [], bytearray(), []
        self.ready, self.turns, self.results = asyncio.Event(), asyncio.Queue(), asyncio.Queue()
        self.yields = False
        self.playing_until = 0
        self._began_ms = self._last_loud_ms = None

    async def send(self, message):
        await self.socket.send_json(message)

    async def hear(self, pcm):
        self.audio += pcm
        self.arrivals.append(time.monotonic())
        now = len(self.audio) * 500 // self.hears_at
        if np.sqrt(np.mean(sound.from_pcm(pcm) ** 2)) > LOUD:
            self._began_ms, self._last_loud_ms = self._began_ms or now, now
            if self.yields and now - self._began_ms >= BARGE_IN_MS and time.monotonic() < self.playing_until:
                self.playing_until = 0
                await self.stop_talking()
        elif self._began_ms and now - self._last_loud_ms >= END_OF_TURN_MS:
            self._began_ms = None
            await self.caller_stopped()
            self.turns.put_nowait(now)

    async def caller_stopped(self):
        pass

    async def say(self, text, tool=None, args=None):
        """Returns at once, or with the tool's result."""
        pcm = sound.to_pcm(spoken(text, rate=self.speaks_at)) if text else b""
        self.playing_until = max(self.playing_until, time.monotonic()) + len(pcm) / 2 / self.speaks_at
        return await self.reply(text, pcm, tool, args)

    async def played(self):
        await asyncio.sleep(self.playing_until - time.monotonic())

    def drop(self):
        self.request.transport.abort()

    def of_type(self, kind):
        return [message for message in self.received if kind in (message.get("type"), message.get("event"), *message)]


class Realtime(Call):
    USAGE = {
        "total_tokens": 1300,
        "input_tokens": 1000,
        "output_tokens": 300,
        "input_token_details": {
            "text_tokens": 600,
            "audio_tokens": 400,
            "cached_tokens": 300,
            "cached_tokens_details": {"text_tokens": 200, "audio_tokens": 100},
        },
        "output_token_details": {"text_tokens": 100, "audio_tokens": 200},
    }
    responses = 0

    async def event(self, kind, **fields):
        from openai.types.realtime import RealtimeServerEvent

        message = {"type": kind, "event_id": next(ids), **fields}
        self.strict and check(RealtimeServerEvent, message)
        await self.send(message)

    async def open(self):
        self.lengths_ms, self.outputs = {}, []
        await self.event("session.created", session={"type": "realtime"})

    async def receive(self, message):
        from openai.types.realtime import RealtimeClientEvent

        self.strict and check(RealtimeClientEvent, message)
        match message["type"]:
            case "session.update":
                await self.event("session.updated", session=message["session"])
                self.ready.set()
            case "input_audio_buffer.append":
                await self.hear(base64.b64decode(message["audio"]))
            case "conversation.item.create":
                self.outputs.append(json.loads(message["item"]["output"]))
            case "response.create":
                self.results.put_nowait(self.outputs.pop())
            case "conversation.item.truncate":
                assert message["audio_end_ms"] <= self.lengths_ms[message["item_id"]]

    async def stop_talking(self):
        await self.event("input_audio_buffer.speech_started", audio_start_ms=0, item_id=next(ids))

    async def caller_stopped(self):
        await self.event("input_audio_buffer.speech_stopped", audio_end_ms=0, item_id=next(ids))
        await self.event("response.created", response={"status": "in_progress"})
        await self.event("response.done", response={"status": "completed"})

    async def reply(self, text, pcm, tool, args, status="completed"):
        place = {"item_id": next(ids), "response_id": next(ids), "output_index": 0, "content_index": 0}
        self.lengths_ms[place["item_id"]] = len(pcm) / 48
        await self.event("response.created", response={"id": place["response_id"], "status": "in_progress"})
        if text:
            await self.event("response.output_audio_transcript.delta", delta=text, **place)
            for start in range(0, len(pcm), 12_001):  # an odd size, which splits samples
                await self.event("response.output_audio.delta", delta=b64(pcm[start : start + 12_001]), **place)
            await self.event("response.output_audio.done", **place)
        call = {"type": "function_call", "call_id": next(ids), "name": tool, "arguments": json.dumps(args)}
        self.responses += 1
        await self.event(
            "response.done", response={"status": status, "output": [call] * bool(tool), "usage": self.USAGE}
        )
        return await self.results.get() if tool and status == "completed" else None

    async def fail(self, message):
        await self.event("error", error={"type": "server_error", "message": message})

    async def cut_short(self, reason="content_filter"):
        details = {"type": "incomplete", "reason": reason}
        await self.event("response.done", response={"status": "incomplete", "status_details": details})


class GptLive(Call):
    SESSION = {"id": "live_1", "expires_at": 2_000_000_000, "model": "gpt-live-1.1", "status": "active"}
    USAGE = {"input_tokens": 1000, "input_tokens_details": {"cached_tokens": 400}, "output_tokens": 50}
    responses = 0

    async def event(self, kind, **fields):
        from openai.types.live import ServerEvent

        message = {"type": kind, **({} if kind == "session.output_audio.delta" else {"event_id": next(ids)}), **fields}
        self.strict and check(ServerEvent, message)
        await self.send(message)

    async def open(self):
        self.waiting, self.outputs, self.sent = bytearray(), [], 0

    async def receive(self, message):
        from openai.types.live import ClientEvent

        self.strict and check(ClientEvent, message)
        match message["type"]:
            case "session.start":
                await self.event("session.started", session=self.SESSION)
                self.ready.set()
            case "session.input_audio.append":
                await self.hear(base64.b64decode(message["audio"]))
                await self._stream()
            case "response.item.create":
                self.outputs.append(json.loads(message["item"]["output"]))
            case "response.create":
                await self._backend({"type": "response.completed", "response": {"usage": self.USAGE}})
                self.results.put_nowait(self.outputs.pop())
            case "session.close":
                await self.event(
                    "session.closed", reason="close_requested", session=self.SESSION, usage={"seconds": 30}
                )

    async def _stream(self):
        """In real time, with silence where there is nothing to say."""
        frame, self.waiting = bytes(self.waiting[:960]).ljust(960, b"\0"), self.waiting[960:]
        await self.event("session.output_audio.delta", delta=b64(frame))
        self.sent += 1
        if self.sent % 100 == 0:
            await self.event("session.usage.updated", usage={"seconds": self.sent // 50})

    async def _backend(self, event):
        self.responses += event["type"] == "response.completed"
        await self.event("response.event", delegation_id="item_1", event=event)

    async def stop_talking(self):
        self.waiting.clear()

    async def reply(self, text, pcm, tool, args):
        if text:
            start = self.sent * 20 + len(self.waiting) // 48
            await self.event(
                "session.output_transcript.delta", delta=f" {text}", start_ms=start, end_ms=start + len(pcm) // 48
            )
            self.waiting += pcm
        if tool:
            delegation = {"id": "item_1", "type": "delegation", "target": "responses"}
            item = {"type": "function_call", "status": "completed", "call_id": next(ids), "name": tool}
            await self.event("session.delegation.created", delegation=delegation, offset_ms=self.sent * 20)
            await self._backend({"type": "response.output_item.done", "item": {**item, "arguments": json.dumps(args)}})
            await self._backend({"type": "response.completed", "response": {"output": [], "usage": self.USAGE}})
            return await self.results.get()
        return None

    async def fail(self, message):
        await self.event("error", error={"type": "server_error", "code": "server_error", "message": message})

    async def cut_short(self, reason="content_filter"):
        await self._backend({"type": "response.incomplete", "response": {"incomplete_details": {"reason": reason}}})


class Gemini(Call):
    hears_at = 16_000
    USAGE = {
        "promptTokenCount": 1000,
        "responseTokenCount": 200,
        "thoughtsTokenCount": 30,
        "promptTokensDetails": [{"modality": "TEXT", "tokenCount": 700}, {"modality": "AUDIO", "tokenCount": 300}],
        "responseTokensDetails": [{"modality": "AUDIO", "tokenCount": 200}],
    }
    responses = 0

    async def send(self, message):
        from google.genai.types import LiveServerMessage

        self.strict and check(LiveServerMessage, message)
        await self.socket.send_bytes(json.dumps(message).encode())

    async def open(self):
        pass

    async def receive(self, message):
        from google.genai.types import LiveClientMessage

        self.strict and check(LiveClientMessage, message)
        if "setup" in message:
            await self.send({"setupComplete": {}})
            self.ready.set()
        elif "realtimeInput" in message:
            assert message["realtimeInput"]["audio"]["mimeType"] == "audio/pcm;rate=16000"
            await self.hear(base64.b64decode(message["realtimeInput"]["audio"]["data"]))
        else:
            self.results.put_nowait(message["toolResponse"]["functionResponses"][0]["response"])

    async def stop_talking(self):
        await self.send({"serverContent": {"interrupted": True}})

    async def caller_stopped(self):
        await self.send({"serverContent": {"inputTranscription": {"text": "…"}}})
        await self.send({"serverContent": {"turnComplete": True}})

    async def reply(self, text, pcm, tool, args):
        if text:
            blob = {"mimeType": "audio/pcm;rate=24000", "data": base64.urlsafe_b64encode(pcm).decode()}
            await self.send({"serverContent": {"outputTranscription": {"text": f" {text}"}}})
            early = {"promptTokenCount": 5}  # a figure that the turn's last one replaces
            await self.send({"serverContent": {"modelTurn": {"parts": [{"inlineData": blob}]}}, "usageMetadata": early})
        if tool:
            await self.send({"toolCall": {"functionCalls": [{"id": next(ids), "name": tool, "args": args}]}})
        self.responses += 1
        await self.send({"serverContent": {"turnComplete": True}, "usageMetadata": self.USAGE})
        return await self.results.get() if tool else None

    async def cut_short(self, reason="GENERATED_AUDIO_SAFETY"):
        await self.send({"serverContent": {"turnComplete": True, "turnCompleteReason": reason}})

    async def fail(self, message):
        await self.socket.close(code=1011, message=message.encode())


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


class _Connected(_Exact):
    event: Literal["connected"]
    protocol: Literal["Call"]
    version: Literal["1.0.0"]


class _OnStream(_Exact):
    event: Literal["start", "media", "mark", "stop"]
    sequenceNumber: Counter
    streamSid: Annotated[str, Field(pattern="^MZ[0-9a-f]{32}$")]
    start: _Start | None = None
    media: _Media | None = None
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


PROTOCOLS = {"openai_realtime": Realtime, "gpt_live": GptLive, "gemini_live": Gemini, "twilio": Twilio}
SETTINGS = {
    "openai_realtime": {"model": "gpt-realtime-2.1", "voice": "marin"},
    "gpt_live": {"model": "gpt-live-1.1", "tool_model": "gpt-4o-mini", "voice": "marin"},
    "gemini_live": {"model": "gemini-4-live", "voice": "Puck"},
    "twilio": {"greeting_seconds": 0},
}


class VoiceAgent(Service):
    """`faults` holds whatever went wrong on this side, such as a message that the vendor's types refused."""

    def __init__(self, connector, behaviour, strict=True):
        self.connector, self.behaviour, self.strict = connector, behaviour, strict
        self.calls, self.faults = [], []
        super().__init__(self._take)
        self.url = self.url.replace("http", "ws")

    async def _handle(self, request):
        return await self._take(request)

    async def _take(self, request):
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        self.calls.append(call := PROTOCOLS[self.connector](socket, request))
        call.strict = self.strict
        acting = asyncio.create_task(self._act(call))
        try:
            await call.open()
            async for frame in socket:
                if frame.type == WSMsgType.TEXT:
                    message = json.loads(frame.data)
                    call.received += [message] * self.strict
                    await call.receive(message)
        except ConnectionError:
            pass
        except Exception as error:
            self.faults.append(error)
        finally:
            acting.cancel()
        return socket

    async def _act(self, call):
        await call.ready.wait()
        try:
            await self.behaviour(call)
        except Exception as error:
            self.faults.append(error)

    def settings(self, **more):
        basics = {"name": "Bistro", "connector": self.connector, "url": self.url, "backend": "restaurant"}
        return {**basics, "prompt": "You take bookings.", **SETTINGS[self.connector], **more}
