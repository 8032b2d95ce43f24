"""What a LiveKit agent does, in terms that need none of LiveKit's libraries."""

from enum import Enum, auto
from typing import NamedTuple

from evaluations.connectors.base import ToolRequest

WHO = "The LiveKit agent"
RATE = 48_000  # the console protocol takes no other
START_SECONDS = 60


class Said(NamedTuple):
    text: str


class Sound(NamedTuple):
    pcm: bytes


class Playback(Enum):
    """With no room, the agent sends its audio ahead of time, and relies on us to play it."""

    COMPLETE = auto()  # a reply's audio has all been sent
    CLEARED = auto()


class Pong:
    """All that the agent had sent when it was pinged has now arrived."""


Happening = Said | Sound | Playback | ToolRequest | Pong


class HungUp(Exception):
    """The agent ended its session in good order."""
