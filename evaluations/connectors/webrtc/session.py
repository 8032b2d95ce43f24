"""The part of a voice session that is the same for every protocol over WebRTC. Importing it needs no extra."""

import asyncio
import re
import time
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from evaluations.connectors.voice import VoiceSession
from evaluations.net.outage import Outage
from scenarios_app.spec.addresses import is_on_this_host

if TYPE_CHECKING:
    from evaluations.connectors.webrtc.peer import Peer

SLOW_IMPORTS = ("evaluations.connectors.webrtc.peer", "evaluations.connectors.webrtc.playout")
RATE = 24_000
CHECK_SECONDS = 0.5
# A check that gets no answer takes about a second.
CHECKS_TO_DOUBT, CHECKS_TO_GIVE_UP = 2, 7
ICE_ADDRESS = re.compile(r"stun:[\w.-]+(:\d{1,5})?|turns?:[\w.-]+(:\d{1,5})?(\?transport=(udp|tcp))?")


class IceServer(NamedTuple):
    url: str
    username: str | None = None
    credential: str | None = None


def checked_ice_address(url: str) -> str:
    if not ICE_ADDRESS.fullmatch(url):
        raise ValueError("Write it like stun:stun.example.com:3478 or turn:turn.example.com:3478?transport=tcp")
    return url


def ice_servers_in(listed: Any) -> list[IceServer]:
    """From a list in the form that browsers take, where `urls` is one address or several."""
    servers = []
    for entry in listed if isinstance(listed, list) else ():
        if isinstance(entry, dict):
            urls = entry["urls"] if isinstance(entry.get("urls"), list) else [entry.get("urls")]
            servers += [IceServer(str(url), entry.get("username"), entry.get("credential")) for url in urls if url]
    return servers


class WebRtcSession(VoiceSession):
    hears_at = speaks_at = RATE
    has_captions = False
    most_a_worker = 20  # each takes about a fiftieth of a core
    channel: ClassVar[str]  # the data channel's label
    peer: "Peer"

    def __init__(self, *arguments: Any) -> None:
        from evaluations.connectors.webrtc.playout import Playout

        super().__init__(*arguments)
        self._playout = Playout(RATE)
        self.current_reply = ""  # for a protocol that tells where each of the agent's replies begins

    async def prepare(self) -> Sequence[IceServer]:
        """Whatever comes before the offer. No ICE server is contacted but those that it returns."""
        return ()

    @abstractmethod
    async def exchange(self, offer: str) -> str:
        """Send our SDP, and return the far end's."""

    async def set_up(self) -> None:
        """The data channel is open. This returns when the agent is ready for audio."""

    def receive(self, message: str) -> None:
        """A message on the data channel."""

    async def connect(self) -> None:
        from evaluations.connectors.webrtc import ice, peer

        configuration = await ice.configuration(await self.prepare())
        is_local = is_on_this_host(self.connector.address)
        self.peer = peer.Peer(self.name, configuration, self.channel, is_on_this_host=is_local)
        try:
            await self.peer.connect(self.exchange)
            await self.set_up()
        except BaseException:
            await self.peer.close()
            raise

    async def send(self, pcm: bytes) -> None:
        self.peer.outgoing.send(pcm)

    async def listen(self) -> None:
        from evaluations.net.outbound import Closed

        self.phone.start(self._watch_the_line())
        with suppress(Closed):
            while True:
                self._take(await self.peer.receive())
        await asyncio.sleep(self._playout.behind(time.monotonic()))

    async def close(self) -> None:
        await self.peer.close()

    def _take(self, arrival: bytes | str) -> None:
        if isinstance(arrival, str):
            self.receive(arrival)
            return
        self.setback = self.peer.incoming.packets.setback(self.name) or self.setback
        if self._playout.admits(arrival, time.monotonic()):
            self.phone.play(arrival, self.current_reply)

    async def _watch_the_line(self) -> None:
        """Over UDP a far end that has crashed only goes quiet, which must not be taken for a silent agent."""
        dropped = Outage(f"The connection to {self.name} dropped.", "lost")
        packets, unanswered = self.peer.incoming.packets, 0
        while unanswered < CHECKS_TO_GIVE_UP:
            received = packets.received
            await asyncio.sleep(CHECK_SECONDS)
            is_there = packets.received > received or await self.peer.path.answers()
            unanswered = 0 if is_there else unanswered + 1
            if unanswered >= CHECKS_TO_DOUBT:  # in case the caller hangs up before we are sure
                self.setback = self.setback or dropped
            elif self.setback is dropped:
                self.setback = None
        raise dropped
