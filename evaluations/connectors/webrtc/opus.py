"""Opus audio in and out of aiortc.

Left to itself, aiortc holds back 80 ms of what it receives, and 320 ms after a lost packet, which would all count as
the agent's latency. It also passes each packet through a thread, either way. So the coding is done here.
"""

import asyncio
from collections.abc import Callable
from fractions import Fraction

import av
from aiortc import MediaStreamTrack, RTCRtpReceiver, RTCRtpSender, RTCRtpTransceiver
from aiortc.jitterbuffer import JitterFrame
from aiortc.rtp import RtpPacket

from evaluations.connectors.packet_loss import PacketLoss
from evaluations.connectors.webrtc.session import RATE

BITS_A_SECOND = 64_000  # enough to leave a line condition or a key's tones as they were


class OutgoingAudio(MediaStreamTrack):
    kind = "audio"

    def __init__(self) -> None:
        super().__init__()
        self._packets: asyncio.Queue[av.Packet] = asyncio.Queue()
        self._samples = 0
        self._encoder = av.CodecContext.create("libopus", "w")
        self._encoder.sample_rate, self._encoder.layout, self._encoder.format = RATE, "mono", "s16"
        self._encoder.bit_rate, self._encoder.time_base = BITS_A_SECOND, Fraction(1, RATE)
        self._encoder.options = {"application": "lowdelay", "compression_level": "0"}

    def send(self, pcm: bytes) -> None:
        frame = av.AudioFrame("s16", "mono", len(pcm) // 2)
        frame.planes[0].update(pcm)
        frame.sample_rate, frame.pts = RATE, self._samples
        self._samples += frame.samples
        for packet in self._encoder.encode(frame):
            self._packets.put_nowait(packet)

    async def recv(self) -> av.Packet:
        return await self._packets.get()


class IncomingAudio:
    """It takes the place of a receiver's jitter buffer, and passes each packet on as it arrives."""

    def __init__(self, receiver: RTCRtpReceiver, on_audio: Callable[[bytes], None]) -> None:
        self.packets = PacketLoss()
        self._on_audio = on_audio
        self._decoder = av.CodecContext.create("libopus", "r")
        self._decoder.layout, self._decoder.format = "mono", "s16"
        self._resampler = av.AudioResampler("s16", "mono", RATE)
        receiver._RTCRtpReceiver__jitter_buffer = self  # type: ignore[attr-defined]

    def add(self, packet: RtpPacket, retransmitted: bool = False) -> tuple[bool, list[JitterFrame]]:
        """Returns what aiortc is to do next, which is nothing."""
        if self.packets.admits(packet.ssrc, packet.sequence_number):
            self._decode(packet.payload)
        return False, []

    def _decode(self, payload: bytes) -> None:
        if not payload:  # padding
            return
        try:
            frames = self._decoder.decode(av.Packet(payload))
        except av.FFmpegError:
            self.packets.lost += 1
            return
        for frame in frames:
            for resampled in self._resampler.resample(frame):
                self._on_audio(bytes(resampled.planes[0])[: resampled.samples * 2])


def use_only_opus(transceiver: RTCRtpTransceiver) -> None:
    """Every WebRTC peer must support it."""
    codecs = RTCRtpSender.getCapabilities("audio").codecs
    transceiver.setCodecPreferences([codec for codec in codecs if codec.mimeType == "audio/opus"])
