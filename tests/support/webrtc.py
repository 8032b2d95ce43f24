"""The far end of a WebRTC call, for stand-ins. Importing this keeps both ends on the loopback address."""

import asyncio
import itertools
import time

import aioice.ice
from aiortc import RTCPeerConnection, RTCSessionDescription

from evaluations.connectors.webrtc import ice, opus
from evaluations.connectors.webrtc.session import RATE

FRAME_SECONDS = 0.02
FRAME_BYTES = int(RATE * FRAME_SECONDS) * 2

aioice.ice.get_host_addresses = lambda **_: []


class FarEnd:
    """It sends audio in real time, silence included. `arrivals` gets the caller's audio, messages, and at last None."""

    def __init__(self):
        self.arrivals, self.opened = asyncio.Queue(), asyncio.Event()
        self.waiting = bytearray()
        self.sends_silence = True
        self.channel = self._pacing = None

    async def answer(self, offer):
        self._connection = RTCPeerConnection(await ice.configuration([]))
        self._outgoing = opus.OutgoingAudio()
        self._audio = self._connection.addTransceiver(self._outgoing)
        opus.IncomingAudio(self._audio.receiver, self.arrivals.put_nowait)
        ice.MediaPath(self._audio, with_loopback=True)
        self._connection.on("datachannel", self._open)
        self._connection.on("connectionstatechange", self._note_state)
        await self._connection.setRemoteDescription(RTCSessionDescription(offer, "offer"))
        await self._connection.setLocalDescription(await self._connection.createAnswer())
        return self._connection.localDescription.sdp

    def play(self, pcm):
        self.waiting += pcm

    def clear(self):
        self.waiting.clear()

    def send(self, text):
        if self.channel.readyState == "open":
            self.channel.send(text)

    def drop(self):
        """Go quiet with no farewell, as a process that is killed does. `close` must still be called."""
        for protocol in self._audio.sender.transport.transport._connection._protocols:
            protocol.transport.sendto = lambda *_: None

    def lose(self, packets):
        """The network loses the next packets."""
        transport = self._audio.sender.transport
        send, count = transport._send_rtp, itertools.count()

        async def send_later_ones(data):
            if next(count) >= packets:
                await send(data)

        transport._send_rtp = send_later_ones

    async def close(self):
        """Hang up in good order."""
        await asyncio.shield(self._connection.close())

    def _open(self, channel):
        self.channel = channel
        channel.on("message", self.arrivals.put_nowait)
        self._pacing = asyncio.create_task(self._pace())
        self.opened.set()

    def _note_state(self):
        if self._connection.connectionState in ("closed", "failed"):
            self.arrivals.put_nowait(None)
            if self._pacing:
                self._pacing.cancel()

    async def _pace(self):
        self.next_frame_at = time.monotonic()
        while True:
            await asyncio.sleep(self.next_frame_at - time.monotonic())
            self.next_frame_at += FRAME_SECONDS
            if self.waiting or self.sends_silence:
                self._outgoing.send(bytes(self.waiting[:FRAME_BYTES]).ljust(FRAME_BYTES, b"\0"))
                del self.waiting[:FRAME_BYTES]
