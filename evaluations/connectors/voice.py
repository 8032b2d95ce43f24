"""What a live call asks of every voice connector, and what it offers them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from typing import Any, ClassVar, Protocol

from evaluations.connectors.base import Brief, Connector, Session, ToolAnswer, ToolRequest, TrialLink
from evaluations.connectors.settings import VoiceSettings
from evaluations.core.cost import Usage
from evaluations.net.outage import Outage


class Phone(Protocol):
    """Our end of the call. `reply` is any name that tells one of the agent's replies from the next."""

    def play(self, pcm: bytes, reply: str = "") -> None:
        """Queue audio behind what is already waiting."""

    def caption(self, text: str, reply: str = "") -> None: ...

    def clear(self, unfinished: str | None = None) -> dict[str, int]:
        """Drop what has not played. Returns the milliseconds that were heard of each reply that this cut short."""

    def when_played(self, callback: Callable[[], object]) -> None: ...

    def note_life(self) -> None:
        """The agent's side is at work, so a silence is its choice and not an outage. Audio says so by itself."""

    async def use(self, request: ToolRequest) -> ToolAnswer: ...

    @property
    def is_ending(self) -> bool:
        """The agent has hung up or transferred the call, so it should be asked for no more words."""

    async def send_tones(self, keys: str) -> None:
        """Sound these keys in the caller's audio, and return when they have been sent."""

    def start(self, work: Coroutine[Any, Any, object]) -> None:
        """Run `work` beside the call, for as long as that lasts."""


class VoiceSession(Session, ABC):
    """One call, over any transport. Audio is 16-bit mono PCM, at the two rates that a subclass gives."""

    hears_at: int
    speaks_at: int
    has_captions = True
    streams_silence = False
    bills_by_the_minute = False
    dial_seconds: float = 20  # for `connect`
    # A model API never hangs up, and one that sends nothing at all is down. A team's own bot may do either.
    is_teams_own = False
    most_a_worker: int | None = None  # calls at once, for a transport that costs more than most

    def __init__(self, connector: "VoiceConnector", brief: Brief, link: TrialLink, phone: Phone) -> None:
        self.connector, self.settings = connector, connector.settings
        self.brief, self.link, self.phone = brief, link, phone
        self.name = "The agent"  # in messages about an outage
        self.is_working = False  # the provider has said that more is on its way
        self.billed_seconds: float | None = None
        self.usage_gap: str | None = None  # why the usage is only a lower bound
        self.setback: Outage | None = None  # the call went on, but what the agent left undone may be due to this

    @property
    def greeting_seconds(self) -> float:
        """How long the caller waits for a greeting, in a scenario that does not insist on one."""
        return 0

    @abstractmethod
    async def connect(self) -> None:
        """Return when the agent is ready for audio. If this fails it leaves nothing open, and may be tried again."""

    @abstractmethod
    async def send(self, pcm: bytes) -> None:
        """20 ms of the caller's side."""

    @abstractmethod
    async def listen(self) -> None:
        """Pass all that the agent does to `phone`. Return if it hangs up, and raise an `Outage` if the line breaks."""

    async def speak_first(self) -> None:
        """Have the agent begin, if it would not by itself. The call has connected, and `listen` is running."""

    async def send_keys(self, keys: str) -> None:
        """The caller presses these. A protocol that has its own way to send them should use that."""
        await self.phone.send_tones(keys)

    async def hang_up(self) -> None:
        """Last words, for a protocol that has any. `listen` has been cancelled by now."""

    def usage(self) -> list[Usage]:
        return []

    def note_unspoken_text(self) -> None:
        self.setback = Outage(f"{self.name} answered in text, which a caller cannot hear.", "lost")


class VoiceConnector(Connector):
    has_voice = True
    settings_class: ClassVar[type[VoiceSettings]] = VoiceSettings
    session_class: ClassVar[type[VoiceSession]]
    settings: VoiceSettings

    @property
    def hears_at(self) -> int:
        """Override this where the rate is known only once the connector has started."""
        return self.session_class.hears_at

    def open(self, brief: Brief, link: TrialLink, phone: Phone) -> VoiceSession:
        return self.session_class(self, brief, link, phone)
