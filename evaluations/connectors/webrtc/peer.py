"""Our end of one WebRTC connection, which has audio both ways and a data channel."""

import asyncio
from collections.abc import Awaitable, Callable

from aiortc import RTCConfiguration, RTCPeerConnection, RTCSessionDescription
from aiortc.exceptions import OperationError

from evaluations.connectors.webrtc import ice, opus
from evaluations.net import outage
from evaluations.net.outage import Outage
from evaluations.net.outbound import Closed

CONNECT_SECONDS = 12


class Peer:
    def __init__(self, name: str, configuration: RTCConfiguration, channel: str, *, is_on_this_host: bool) -> None:
        self._name = name
        self._arrivals: asyncio.Queue[bytes | str | Outage] = asyncio.Queue()
        self._settled = asyncio.Event()  # the connection has opened, or never will
        self._connection = RTCPeerConnection(configuration)
        self.outgoing = opus.OutgoingAudio()
        audio = self._connection.addTransceiver(self.outgoing)
        opus.use_only_opus(audio)
        self.incoming = opus.IncomingAudio(audio.receiver, self._arrivals.put_nowait)
        self.path = ice.MediaPath(audio, with_loopback=is_on_this_host)
        self._channel = self._connection.createDataChannel(channel)
        self._channel.on("open", self._settled.set)
        self._channel.on("message", self._note_message)
        self._connection.on("connectionstatechange", self._note_state)

    async def connect(self, exchange: Callable[[str], Awaitable[str]]) -> None:
        """`exchange` takes our offer, which holds all our candidates, and gives the answer."""
        await self._connection.setLocalDescription(await self._connection.createOffer())
        answer = await exchange(self._connection.localDescription.sdp)
        try:
            allowed = ice.without_barred_candidates(answer)
            await self._connection.setRemoteDescription(RTCSessionDescription(allowed, "answer"))
        except (AssertionError, AttributeError, LookupError, OperationError, TypeError, ValueError):
            raise outage.unreadable(self._name, "it is not a WebRTC answer with Opus audio") from None
        if ice.CANDIDATE.search(answer) and not ice.CANDIDATE.search(allowed):
            raise Outage(f"{self._name} gave no address for audio that may be used: {ice.REFUSED}.", "setup")
        if not await self._opens():
            raise Outage(
                f"{self._name} took the call, but no audio connection could be made. "
                "Let UDP through between it and Voiceproof, or give it a TURN server.",
                "unreachable",
            )

    def send_text(self, text: str) -> None:
        """If the channel has closed, whoever receives will learn why."""
        if self._channel.readyState == "open":
            self._channel.send(text)

    async def receive(self) -> bytes | str:
        """Audio, or a message on the data channel. It raises `Closed` when the far end has hung up."""
        arrival = await self._arrivals.get()
        if isinstance(arrival, Outage):
            raise arrival
        return arrival

    async def close(self) -> None:
        # A close that is cancelled half way would leave aiortc's thread running, and the process unable to exit.
        await asyncio.shield(self._connection.close())

    async def _opens(self) -> bool:
        try:
            await asyncio.wait_for(self._settled.wait(), CONNECT_SECONDS)
        except TimeoutError:
            return False
        return self._channel.readyState == "open"

    def _note_message(self, message: str | bytes) -> None:
        self._arrivals.put_nowait(message if isinstance(message, str) else message.decode(errors="replace"))

    def _note_state(self) -> None:
        match self._connection.connectionState:
            case "closed":
                self._end(Closed(f"{self._name} closed the connection.", "lost"))
            case "failed":
                self._end(Outage(f"The connection to {self._name} dropped.", "lost"))

    def _end(self, how: Outage) -> None:
        self._arrivals.put_nowait(how)
        self._settled.set()
