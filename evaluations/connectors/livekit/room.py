"""A room of the trial's own, which we join as the caller."""

import asyncio
import json
import time
from collections.abc import Coroutine, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from typing import Any

from livekit import rtc
from livekit.protocol.agent_pb.agent_session import AgentSessionMessage

from evaluations.connectors.livekit.happenings import RATE, WHO, HungUp, Sound
from evaluations.connectors.livekit.line import Keys, Line
from evaluations.connectors.livekit.server import Server
from evaluations.connectors.signing import signature_of
from evaluations.connectors.webrtc.playout import Playout
from evaluations.net.outage import Outage
from evaluations.sources.shared.own_calls import TEST_MARK
from evaluations.sources.vendors.livekit import TEST_ROOM
from scenarios_app.spec.wording import quoted

CHAT, SESSION = "lk.chat", "lk.agent.session"
AVATAR = "lk.publish_on_behalf"
DTMF_CODES = "0123456789*#ABCD"
FRAME_MS = 20
LEAVE_SECONDS = 5
MICROPHONE = rtc.TrackSource.SOURCE_MICROPHONE
HANG_UPS = (
    rtc.DisconnectReason.CLIENT_INITIATED,
    rtc.DisconnectReason.PARTICIPANT_REMOVED,
    rtc.DisconnectReason.ROOM_DELETED,
)


class RoomLine(Line):
    carries_keys = True

    def __init__(self, server: Server, *, has_voice: bool) -> None:
        super().__init__()
        self._server, self._has_voice = server, has_voice
        self._agent: str | None = None
        self._agent_joined = asyncio.Event()
        self._in_order = asyncio.Lock()
        self._closers = AsyncExitStack()
        self._tasks: set[asyncio.Task[None]] = set()

    async def open(self, trial_id: str, trial: str) -> None:
        settings, name = self._server.settings, TEST_ROOM + trial_id
        metadata = json.dumps({TEST_MARK: trial, **signature_of(trial, settings.test_secret)})
        self._room = rtc.Room()
        self._watch_the_room()
        self._closers.push_async_callback(self._server.delete_room, name)
        self._closers.push_async_callback(self._leave)
        try:
            token = self._server.token_to_join(name, metadata)
            await self._room.connect(settings.url, token, rtc.RoomOptions(auto_subscribe=self._has_voice))
        except rtc.ConnectError as error:
            cause = quoted(error.message.replace(token, "[token]"))
            raise Outage(f"A room at {settings.url} could not be joined: {cause}.", "unreachable") from None
        for participant in self._room.remote_participants.values():
            self._on_joined(participant)
        if self._has_voice:
            await self._publish_microphone()
        await self._agent_joined.wait()

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._closers.aclose()

    async def send(self, message: AgentSessionMessage) -> None:
        with self._breaking_the_line():
            await self._room.local_participant.send_bytes(message.SerializeToString(), topic=SESSION)

    async def send_text(self, text: str) -> None:
        with self._breaking_the_line():
            await self._room.local_participant.send_text(text, topic=CHAT)

    async def send_audio(self, pcm: bytes) -> None:
        with self._breaking_the_line():
            await self._microphone.capture_frame(rtc.AudioFrame(pcm, RATE, 1, len(pcm) // 2))

    async def send_keys(self, keys: str) -> None:
        with self._breaking_the_line():
            for digit in keys:
                await self._room.local_participant.publish_dtmf(code=DTMF_CODES.index(digit), digit=digit)

    async def _leave(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(LEAVE_SECONDS):
                await self._room.disconnect()

    async def _publish_microphone(self) -> None:
        self._microphone = rtc.AudioSource(RATE, 1)
        self._closers.push_async_callback(self._microphone.aclose)
        track = rtc.LocalAudioTrack.create_audio_track("microphone", self._microphone)
        with self._breaking_the_line():
            await self._room.local_participant.publish_track(track, rtc.TrackPublishOptions(source=MICROPHONE))

    def _watch_the_room(self) -> None:
        room = self._room
        room.register_byte_stream_handler(SESSION, lambda reader, _: self._start(self._read_message(reader)))
        room.on("participant_connected", self._on_joined)
        room.on("participant_disconnected", self._on_left)
        room.on("track_subscribed", self._on_track)
        room.on("sip_dtmf_received", lambda dtmf: self.arrivals.put_nowait(Keys(dtmf.digit or DTMF_CODES[dtmf.code])))
        room.on("reconnecting", lambda: self._break("The connection to the room was interrupted."))
        room.on("disconnected", self._on_ended)

    def _on_joined(self, participant: rtc.RemoteParticipant) -> None:
        if participant.kind != rtc.ParticipantKind.PARTICIPANT_KIND_AGENT or AVATAR in participant.attributes:
            return
        if self._agent not in (None, participant.identity):
            self._break("A second agent joined the room, and its tools are not known.")
            return
        self._agent = participant.identity
        self._agent_joined.set()

    def _on_left(self, participant: rtc.RemoteParticipant) -> None:
        if participant.identity == self._agent:
            self._on_ended(participant.disconnect_reason)

    def _on_ended(self, reason: int | None) -> None:
        if reason in HANG_UPS:
            self._start(self._hang_up())
        else:
            self._break(f"{WHO} was cut off from us.")

    def _on_track(self, track: rtc.Track, publication: rtc.RemoteTrackPublication, _: rtc.RemoteParticipant) -> None:
        if publication.source == MICROPHONE:  # an agent's background sound has a track of its own
            self._start(self._read_audio(track))

    async def _read_message(self, reader: rtc.ByteStreamReader) -> None:
        async with self._in_order:
            with self._breaking_the_line():
                self.take_message(b"".join([chunk async for chunk in reader]))

    async def _hang_up(self) -> None:
        """After the messages that are still being read."""
        async with self._in_order:
            self.arrivals.put_nowait(HungUp())

    async def _read_audio(self, track: rtc.Track) -> None:
        stream, playout = rtc.AudioStream(track, sample_rate=RATE, frame_size_ms=FRAME_MS), Playout(RATE)
        try:
            async for event in stream:
                pcm = bytes(event.frame.data)
                if playout.admits(pcm, time.monotonic()):
                    self.arrivals.put_nowait(Sound(pcm))
        finally:
            await stream.aclose()

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    def _break(self, message: str) -> None:
        self.arrivals.put_nowait(Outage(message, "lost"))

    @contextmanager
    def _breaking_the_line(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the library's errors have no base of their own
            self._break(f"The connection to the room broke ({type(error).__name__}).")
