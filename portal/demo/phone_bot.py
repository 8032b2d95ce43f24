"""The example agent on the telephone. It listens with Whisper, speaks with Piper, and uses Twilio's protocol."""

import asyncio
import json
from typing import Any

from aiohttp import ClientSession, WSMsgType, web

from evaluations.audio import extra, helper_processes, tracks, utterances
from evaluations.audio.detection import LiveDetector
from evaluations.audio.sound import from_mulaw, from_pcm, to_mulaw, to_pcm
from evaluations.audio.stretches import text_of
from evaluations.connectors.websocket import decoded, encoded
from portal.demo import bistro

RATE, BYTES_A_MS = 8000, 16
END_OF_TURN_MS = 700
BARGE_IN_MS = 850  # longer than an "I see"
NEAR_LEVEL = 0.06  # voices in the background are quieter than this
GREETING = "Demo bistro, how can I help?"
# As a real agent would, it tells its recogniser what to expect, and the names in the guest book.
GUEST_BOOK = (
    "Book a table for tomorrow at nine, under Rivera, Lindqvist, Okafor, Chen, Novak, Haddad, Moreau, Silva, Ito, "
    "Walsh."
)
TOOLS = [{"name": "check_availability"}, {"name": "create_reservation"}]


async def take_call(request: web.Request) -> web.WebSocketResponse:
    socket = web.WebSocketResponse(compress=False)
    await socket.prepare(request)
    async with ClientSession() as http:
        call = _Call(socket, http, request.match_info["version"])
        try:
            async for frame in socket:
                if frame.type == WSMsgType.TEXT:
                    await call.receive(json.loads(frame.data))
        finally:
            for task in call.tasks:
                task.cancel()
    return socket


class _Call:
    def __init__(self, socket: web.WebSocketResponse, http: ClientSession, version: str) -> None:
        self.socket, self.http, self.version = socket, http, version
        self.detector, self.heard, self.taken_ms = LiveDetector(RATE), bytearray(), 0
        self.messages: list[bistro.Message] = []
        self.unplayed, self.near_ms = 0, -1000
        self.tasks: set[asyncio.Task[None]] = set()
        self.one_turn_at_a_time = asyncio.Lock()

    async def receive(self, message: dict[str, Any]) -> None:
        match message["event"]:
            case "start":
                self.stream, self.parameters = message["streamSid"], message["start"]["customParameters"]
                self.tasks.add(asyncio.create_task(self._say(GREETING)))
            case "mark":
                self.unplayed -= 1
            case "media":
                await self._hear(from_mulaw(decoded(message["media"]["payload"])))

    async def _hear(self, pcm: bytes) -> None:
        self.heard += pcm
        self.near_ms = len(self.heard) // BYTES_A_MS if from_pcm(pcm).std() > NEAR_LEVEL else self.near_ms
        self.detector.feed(pcm if len(self.heard) // BYTES_A_MS - self.near_ms < 300 else bytes(len(pcm)))
        began, last, now = self.detector.began_ms or 0, self.detector.last_ms or 0, len(self.heard) // BYTES_A_MS
        if last <= self.taken_ms:
            return
        if self.unplayed and last - began > BARGE_IN_MS and now - last < 200:
            await self.socket.send_json({"event": "clear", "streamSid": self.stream})
        if now - last > END_OF_TURN_MS:
            turn, self.taken_ms = bytes(self.heard[self.taken_ms * BYTES_A_MS :]), now
            if last - began > BARGE_IN_MS or not (self.unplayed or self._has_written):
                self.tasks.add(asyncio.create_task(self._answer(turn)))

    @property
    def _has_written(self) -> bool:
        return any(message.get("name") == "create_reservation" for message in self.messages)

    async def _answer(self, turn: bytes) -> None:
        async with self.one_turn_at_a_time:
            if not (text := text_of(await helper_processes.do(tracks.words, turn, RATE, "en", GUEST_BOOK))):
                return
            self.messages.append({"role": "caller", "text": text})
            request = {"messages": self.messages, "tools": TOOLS, "context": json.loads(self.parameters["context"])}
            while True:
                step = bistro.reply(self.version, {**request, "conversation_id": self.stream})
                await self._say(step["say"])
                if not step.get("tool_calls"):
                    return
                for use in step["tool_calls"]:
                    async with self.http.post(
                        f"{self.parameters['tools_url']}/{use['name']}", json=use["args"]
                    ) as reply:
                        self.messages.append({"role": "tool", "name": use["name"], **await reply.json()})

    async def _say(self, text: str) -> None:
        if spoken := await helper_processes.do(
            utterances.synthetic, text, extra.voices_for("en")[0], RATE, False, True
        ):
            media = {"payload": encoded(to_mulaw(to_pcm(spoken.samples)))}
            self.unplayed += 1
            await self.socket.send_json({"event": "media", "streamSid": self.stream, "media": media})
            await self.socket.send_json({"event": "mark", "streamSid": self.stream, "mark": {"name": "said"}})
