"""What carries the session protocol and the sound between us and one LiveKit agent."""

import asyncio
from abc import ABC, abstractmethod
from typing import NamedTuple

from google.protobuf.message import DecodeError
from livekit.protocol.agent_pb.agent_session import AgentSessionMessage

from evaluations.connectors.livekit.happenings import WHO, HungUp, Sound
from evaluations.net.outage import NotUnderstood, Outage


class Keys(NamedTuple):
    digits: str


Arrival = AgentSessionMessage | Sound | Keys


class Line(ABC):
    """One call's. A failure to send is not raised: whoever receives will learn why the line broke."""

    carries_keys: bool

    def __init__(self) -> None:
        self.arrivals: asyncio.Queue[Arrival | HungUp | Outage] = asyncio.Queue()

    @abstractmethod
    async def open(self, trial_id: str, trial: str) -> None:
        """Have the agent take a call, and give it the `trial`'s JSON. `close` follows, even if this fails."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    async def send(self, message: AgentSessionMessage) -> None: ...

    @abstractmethod
    async def send_text(self, text: str) -> None:
        """A turn of the caller's."""

    @abstractmethod
    async def send_audio(self, pcm: bytes) -> None: ...

    @abstractmethod
    async def send_keys(self, keys: str) -> None: ...

    async def receive(self) -> Arrival:
        arrival = await self.arrivals.get()
        if isinstance(arrival, Exception):
            raise arrival
        return arrival

    def take_message(self, data: bytes) -> None:
        try:
            self.arrivals.put_nowait(AgentSessionMessage.FromString(data))
        except DecodeError:
            self.arrivals.put_nowait(NotUnderstood(WHO, "a message that is not of its session protocol"))
