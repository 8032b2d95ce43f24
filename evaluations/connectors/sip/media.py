"""The RTP side of one call: G.711 audio, and key presses as RFC 4733 events.

aiortp reads and writes the packets. Its session is not used, because its jitter buffer would count as the agent's
latency, and it sends a whole key press at once.
"""

import asyncio
import itertools
import secrets
import socket
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

from aiortp import DtmfEvent, DtmfReceiver, RtpPacket, get_codec, is_rtcp
from aiortp.dtmf import DTMF_EVENTS

from evaluations.connectors.packet_loss import PacketLoss
from evaluations.connectors.sip import sdp
from evaluations.connectors.sip.media_watch import MediaWatch
from evaluations.connectors.sip.route import Route, udp_socket
from evaluations.net.outage import NotUnderstood, Outage

FRAME_SAMPLES = 160
KEY_FRAMES, END_FRAMES, GAP_FRAMES = 6, 3, 3  # the end of a key is sent several times, in case one is lost
KEY_VOLUME = 10
COMFORT_NOISE = 13
LONGEST_KEEP_ALIVE = 4

# Audio as PCM, a key, or what broke.
Arrival = bytes | str | Outage


def _socket_on_an_even_port(host: str) -> socket.socket:
    """RTP's ports are even, and some far ends round an odd one down."""
    with ExitStack() as tried:
        while True:
            candidate = tried.enter_context(udp_socket(host))
            candidate.bind((host, 0))
            if candidate.getsockname()[1] % 2 == 0:
                return candidate.dup()


class Media(asyncio.DatagramProtocol):
    """Until there are `terms` nothing is heard, so ringing and early media are no part of the call."""

    def __init__(self, route: Route, on_arrival: Callable[[Arrival], None]) -> None:
        self.terms: sdp.Terms | None = None
        self.loss, self.watch = PacketLoss(), MediaWatch(route.name)
        self._route, self._on_arrival = route, on_arrival
        self._codecs = {number: get_codec(number) for number in sdp.G711}
        self._key_reader = DtmfReceiver(lambda key, _: on_arrival(key))
        self._versions = itertools.count(1)
        self._source, self._numbers = secrets.randbits(32), itertools.count(secrets.randbits(15))
        self._timestamp = self._key_timestamp = secrets.randbits(30)
        self._key_frames: deque[DtmfEvent | None] = deque()  # None is a frame of the gap after a key
        self._keys_sent = asyncio.Event()
        self._has_begun = False

    async def open(self) -> None:
        bound = _socket_on_an_even_port(self._route.interface)
        self._port = bound.getsockname()[1]
        self._socket, _ = await asyncio.get_running_loop().create_datagram_endpoint(lambda: self, sock=bound)

    def close(self) -> None:
        self._socket.close()

    def offer(self) -> str:
        return sdp.describe((self._route.advertised, self._port), next(self._versions))

    def answer(self) -> str:
        return sdp.describe((self._route.advertised, self._port), next(self._versions), self.terms)

    def agree(self, description: str) -> None:
        self.terms = sdp.read_terms(description, self._route)
        self.watch.note_hold(is_on_hold=self.terms.direction != "sendrecv")

    def send(self, pcm: bytes) -> None:
        """One frame. A key that is being pressed takes its place."""
        assert self.terms
        event = self._key_frames.popleft() if self._key_frames else None
        if event and self.terms.key_type:
            is_first = event.duration == FRAME_SAMPLES
            if is_first:
                self._key_timestamp = self._timestamp
            self._send_packet(self.terms.key_type, event.serialize(), self._key_timestamp, is_first=is_first)
        else:
            payload = self._codecs[self.terms.audio_type].encode(pcm)
            self._send_packet(self.terms.audio_type, payload, self._timestamp, is_first=not self._has_begun)
        self._has_begun = True
        self._timestamp += FRAME_SAMPLES
        if not self._key_frames:
            self._keys_sent.set()

    async def press(self, keys: str) -> None:
        for key in keys:
            for frame in range(1, KEY_FRAMES + END_FRAMES):
                duration = min(frame, KEY_FRAMES) * FRAME_SAMPLES
                self._key_frames.append(DtmfEvent(DTMF_EVENTS[key], frame >= KEY_FRAMES, KEY_VOLUME, duration))
            self._key_frames += [None] * GAP_FRAMES
        self._keys_sent.clear()
        await self._keys_sent.wait()

    def _send_packet(self, payload_type: int, payload: bytes, timestamp: int, *, is_first: bool) -> None:
        if self.terms and self.terms.direction in ("sendrecv", "recvonly"):
            number = next(self._numbers) % 65_536
            packet = RtpPacket(payload_type, int(is_first), number, timestamp, self._source, payload)
            self._socket.sendto(packet.serialize(), self.terms.place)

    def datagram_received(self, data: bytes, source: Any) -> None:
        terms = self.terms
        if not terms or source[0] not in (terms.place[0], self._route.far_end[0]) or is_rtcp(data):
            return
        with suppress(ValueError):  # it is not RTP
            packet = RtpPacket.parse(data)
            if terms.is_a_guess:
                self.terms = terms._replace(place=source[:2], is_a_guess=False)
            if self.loss.admits(packet.ssrc, packet.sequence_number):
                self._take(packet, terms)

    def _take(self, packet: RtpPacket, terms: sdp.Terms) -> None:
        pcm = b""
        if codec := self._codecs.get(packet.payload_type):
            pcm = codec.decode(packet.payload)
        elif packet.payload_type in (terms.key_type, sdp.OUR_KEY_TYPE):
            self._key_reader.handle_packet(packet)
        elif packet.payload_type == COMFORT_NOISE:
            self.watch.note_pause()
        elif len(packet.payload) > LONGEST_KEEP_ALIVE:
            self._on_arrival(NotUnderstood(self._route.name, "audio that is not G.711"))
        self.watch.note_packet(pcm)
        if pcm:
            self._on_arrival(pcm)
