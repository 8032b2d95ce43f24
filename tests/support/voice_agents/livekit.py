"""Stand-ins for a LiveKit agent that routes its tools. Every message is one of LiveKit's own protobuf types.

On this host, the stand-in takes the place of the process alone, and dials in over TCP. In a room, the server's API is
a loopback service that checks tokens, and the library's room and tracks are replaced, since they need a real server.
"""

import asyncio
import json
import os
import time
from contextlib import ExitStack, asynccontextmanager
from types import SimpleNamespace
from unittest import mock

import jwt
from aiohttp import web
from google.protobuf.json_format import ParseDict
from livekit import api, rtc
from livekit.protocol.agent_pb import agent_session as protocol

from evaluations.connectors.livekit import console, process, room
from tests.support.services import Service, in_service_loop
from tests.support.voice_agents.call import Call, ids
from voiceproof.in_agent.livekit import trial_of

RATE = 48_000
FRAME_BYTES = RATE // 50 * 2
KEY_ID, TEST_SECRET = "APItest", "the test secret"
HOSTS = {}
PATCHES = ExitStack()


class LiveKitCall(Call):
    hears_at = speaks_at = RATE
    routes, tools = True, ()

    def __init__(self, trial):
        super().__init__(SimpleNamespace(send_str=self._send_str, send_json=self._send_note, close=self.hang_up), None)
        self.trial, self.inbox = trial, asyncio.Queue()

    async def carry(self):
        while True:
            arrival = await self.inbox.get()
            await (self.hear(arrival) if isinstance(arrival, bytes) else self.receive(arrival))

    async def receive(self, message):
        request, notes = message.request, message.event.debug_message.payload
        if message.HasField("audio_input"):
            await self.hear(message.audio_input.data)
            return
        self.received.append(message)
        if request.HasField("get_agent_info"):
            if self.routes:
                await self._send_note({"tools": list(self.tools), "provider_tools": [], "keep": ["end_call"]})
            self.tell(response={"get_agent_info": {"tools": self.tools}})
            self.ready.set()
        elif request.HasField("ping"):
            self.tell(response={"pong": {}})
        elif request.HasField("run_input"):
            self.read(request.run_input.text)
        elif "voiceproof" in notes:
            self.results.put_nowait(json.loads(notes["voiceproof"]))

    def read(self, text):
        if self.trial["in_text"]:
            self.become(protocol.AS_THINKING)
        (self.turns if self.trial["in_text"] else self.cues).put_nowait(text)

    def tell(self, **message):
        self.send_bytes(protocol.AgentSessionMessage(**message).SerializeToString())

    def become(self, state):
        self.tell(event={"agent_state_changed": {"new_state": state}})

    def write(self, text):
        message = {"role": protocol.ASSISTANT, "content": [{"text": text}]}
        self.tell(event={"conversation_item_added": {"item": {"message": message}}})

    def start_tool(self, name, args):
        call = {"call_id": next(ids), "name": name, "arguments": json.dumps(args)}
        self.tell(event={"tool_execution_updated": {"started": {"function_call": call}}})
        return call["call_id"]

    def end_tool(self, call_id, result, status=protocol.TC_DONE):
        self.tell(
            event={"tool_execution_updated": {"ended": {"call_id": call_id, "message": result, "status": status}}}
        )

    async def reply(self, text, pcm, tool=None, args=None):
        if pcm:
            self.play(pcm)
        if text:
            self.write(text)
        if not tool:
            return None
        call_id = self.start_tool(tool, args)
        await self._send_note({"call_id": call_id, "name": tool, "arguments": args})
        answer = await self.results.get()
        self.end_tool(call_id, json.dumps(answer["result"]))
        return answer

    async def fail(self, message):
        self.tell(event={"error": {"message": f"error=APIError({message!r}) recoverable=False"}})
        await self.hang_up()

    async def _send_note(self, note):
        self.tell(event={"debug_message": {"payload": {"voiceproof": json.dumps(note)}}})

    async def _send_str(self, text):
        self.send_bytes(text.encode())


class LiveKitLocal(LiveKitCall):
    async def dial(self, address):
        self._reader, self._writer = await asyncio.open_connection(*address.split(":"))

    async def carry(self):
        try:
            while header := await self._reader.readexactly(4):
                data = await self._reader.readexactly(int.from_bytes(header, "big"))
                await self.receive(protocol.AgentSessionMessage.FromString(data))
        except (asyncio.IncompleteReadError, ConnectionError):
            pass
        finally:
            self._writer.close()

    def send_bytes(self, data):
        if not self._writer.is_closing():
            self._writer.write(len(data).to_bytes(4, "big") + data)

    def play(self, pcm):
        self.tell(audio_output={"data": pcm, "sample_rate": RATE, "num_channels": 1})
        self.tell(audio_playback_flush={})

    async def stop_talking(self):
        self.tell(audio_playback_clear={})

    async def hang_up(self):
        self._writer.close()

    async def fail(self, message):
        await super().fail(message.partition(",")[0])  # the process is given no key of ours to give away

    def drop(self):
        self.exit()
        self._writer.transport.abort()


class LiveKitRoom(LiveKitCall):
    def __init__(self, trial, joined):
        super().__init__(trial)
        self.room, self._unplayed = joined, bytearray()

    def send_bytes(self, data):
        self.room.deliver(self.room.on_stream, _chunks(data), "agent")

    def play(self, pcm):
        self._unplayed += pcm

    async def frames(self):
        """A room plays in real time."""
        due = time.monotonic()
        while True:
            await asyncio.sleep((due := due + 0.02) - time.monotonic())
            if pcm := bytes(self._unplayed[:FRAME_BYTES]):
                del self._unplayed[:FRAME_BYTES]
                yield SimpleNamespace(frame=rtc.AudioFrame(pcm, RATE, 1, len(pcm) // 2))

    async def stop_talking(self):
        self._unplayed.clear()

    async def hang_up(self):
        self.room.deliver(self.room.emit, "disconnected", rtc.DisconnectReason.ROOM_DELETED)

    def drop(self):
        self.room.deliver(self.room.emit, "participant_disconnected", participant("agent"))


async def _chunks(data):
    yield data[:3]
    await asyncio.sleep(0)
    yield data[3:]


def participant(identity):
    kind = rtc.ParticipantKind.PARTICIPANT_KIND_AGENT
    return SimpleNamespace(identity=identity, kind=kind, attributes={}, disconnect_reason=None)


class Room(rtc.EventEmitter):
    """It is its own local participant and microphone."""

    def __init__(self):
        super().__init__()
        self.local_participant, self.remote_participants = self, {}
        self.deliver = asyncio.get_running_loop().call_soon_threadsafe

    def register_byte_stream_handler(self, topic, handler):
        assert topic == "lk.agent.session"
        self.on_stream = handler

    async def connect(self, url, token, options):
        self.host = HOSTS[url]
        self.call = self.host.dispatch(token, self)
        self.emit("participant_connected", participant("agent"))
        if options.auto_subscribe:
            self.emit("track_subscribed", self.call, SimpleNamespace(source=rtc.TrackSource.SOURCE_MICROPHONE), None)

    async def disconnect(self):
        self.deliver = lambda *_: None

    async def publish_track(self, track, options):
        track.room = self

    async def send_bytes(self, data, *, topic):
        assert topic == "lk.agent.session"
        self.host.soon(self.call.inbox.put_nowait, protocol.AgentSessionMessage.FromString(data))

    async def send_text(self, text, *, topic):
        assert topic == "lk.chat"
        self.host.soon(self.call.read, text)

    async def publish_dtmf(self, *, code, digit):
        assert code == {"*": 10, "#": 11}.get(digit, digit.isdigit() and int(digit))
        self.host.soon(self.call.cues.put_nowait, digit)


class Microphone:
    def __init__(self, rate, channels):
        assert (rate, channels) == (RATE, 1)

    async def capture_frame(self, frame):
        self.room.host.soon(self.room.call.inbox.put_nowait, bytes(frame.data))

    async def aclose(self):
        pass


class Library:
    """`livekit.rtc`, but for the parts that need a server."""

    Room, AudioSource = Room, Microphone
    LocalAudioTrack = SimpleNamespace(create_audio_track=lambda name, source: source)
    AudioStream = staticmethod(lambda call, **_: call.frames())

    def __getattr__(self, name):
        return getattr(rtc, name)


@asynccontextmanager
async def _running(host, address, variables):
    loop, exited = asyncio.get_running_loop(), asyncio.Event()
    call = LiveKitLocal(json.loads(variables[console.TRIAL_VARIABLE]))
    call.exit = lambda: loop.call_soon_threadsafe(exited.set)

    async def dial():
        await call.dial(address)
        host.begin(call)

    async def ending():
        await exited.wait()
        return "The process ended."

    await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(dial(), host.loop))
    yield SimpleNamespace(ending=ending)


class LiveKitHost(Service):
    """Where one agent runs. `begin` is given each of its calls, and `asked` has the requests to the server's API."""

    def __init__(self, begin, secret):
        self.begin, self.secret, self.asked, self.rooms = begin, secret, [], []
        super().__init__(self._answer)
        self.url, self.name = self.url.replace("http", "ws"), next(ids)
        self.loop = in_service_loop(_running_loop())
        self.soon = self.loop.call_soon_threadsafe
        if not HOSTS:
            PATCHES.enter_context(mock.patch.object(process, "listed_program", HOSTS.get))
            PATCHES.enter_context(mock.patch.object(console, "running", _running))
            PATCHES.enter_context(mock.patch.object(room, "rtc", Library()))
            PATCHES.enter_context(mock.patch.dict(os.environ, VOICEPROOF_TEST_SECRET=TEST_SECRET))
        HOSTS.update({self.url: self, self.name: self})

    def settings(self):
        return {"url": self.url, "program": self.name, "key_id": KEY_ID, "dispatch_name": "bistro"}

    def dispatch(self, token, joined):
        claims = api.TokenVerifier(KEY_ID, self.secret).verify(token)
        assert claims.video.room_join
        assert not claims.video.room_admin
        (dispatch,) = claims.room_config.agents
        assert dispatch.agent_name == "bistro"
        self.rooms.append(claims.video.room)
        job = SimpleNamespace(metadata=dispatch.metadata, room=SimpleNamespace(name=claims.video.room))
        call = LiveKitRoom(trial_of(SimpleNamespace(job=job, is_fake_job=lambda: False)), joined)
        self.soon(self.begin, call)
        return call

    def _answer(self, body, request):
        try:
            grants = api.TokenVerifier(KEY_ID, self.secret).verify(request.headers["Authorization"].split()[1]).video
        except jwt.InvalidTokenError:
            return web.Response(status=401, text="invalid token")
        method = request.path.removeprefix("/twirp/livekit.RoomService/")
        assert {"ListRooms": grants.room_list, "DeleteRoom": grants.room_create}[method]
        ParseDict(body, getattr(api, f"{method}Request")())
        self.asked.append((method, body))
        return {}

    def close(self):
        del HOSTS[self.url], HOSTS[self.name]
        if not HOSTS:
            PATCHES.close()
        super().close()


async def _running_loop():
    return asyncio.get_running_loop()
