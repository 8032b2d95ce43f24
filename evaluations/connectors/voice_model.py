"""What the sessions with a speech model's own API have in common."""

from abc import abstractmethod

from evaluations.connectors import notes
from evaluations.connectors.websocket import SocketSession


class ModelSession(SocketSession):
    """These APIs take no key presses, and a model cannot tell tones apart, so it is told of them in writing."""

    @abstractmethod
    async def tell(self, note: str) -> None:
        """Give the model this text, and have it respond."""

    async def speak_first(self) -> None:
        await self.tell(notes.SPEAK_FIRST)

    async def send_keys(self, keys: str) -> None:
        await self.tell(notes.keys_pressed(keys))
