"""What the conversation loop asks of every connector."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from evaluations.connectors.settings import KEY, ConnectorSettings
from evaluations.core.cost import Usage
from evaluations.net.outage import NotUnderstood, Outage, Withheld
from scenarios_app.spec.base import Row

if TYPE_CHECKING:
    from evaluations.net.outbound import Http


@dataclass(frozen=True)
class Brief:
    """All that an agent is told about a call. A scenario's id and expectations have no place in it."""

    context: Row
    tools: list[Row]  # name, description, parameters

    def instructions(self, prompt: str) -> str:
        parts = [prompt]
        if today := self.context.get("today"):
            parts.append(f"Today is {date.fromisoformat(today):%A}, {today}.")
        if others := {key: value for key, value in self.context.items() if key != "today"}:
            parts.append(f"Context for this call, as JSON: {json.dumps(others, ensure_ascii=False)}")
        return "\n\n".join(filter(None, parts))


class TrialLink(NamedTuple):
    """What ties a conversation to its trial. `tools_url` is a function because most agents never need that address."""

    id: str
    tools_url: Callable[[], str]


class ToolRequest(NamedTuple):
    id: str
    name: str
    arguments: Any


class ToolAnswer(NamedTuple):
    request: ToolRequest
    ok: bool
    result: Any


@dataclass
class AgentReply:
    """`text` may still hold tagged thoughts. `usage` and `cost_usd` are both None when the agent reported neither."""

    text: str = ""
    requests: list[ToolRequest] = field(default_factory=list)
    usage: Usage | None = None
    cost_usd: Decimal | None = None
    hangs_up: bool = False
    cut_off: bool = False


class TextSession(ABC):
    @abstractmethod
    def hear(self, text: str) -> None:
        """The caller has said this."""

    @abstractmethod
    def learn(self, answers: list[ToolAnswer]) -> None:
        """The results of the tool calls in the last reply."""

    @abstractmethod
    async def reply(self, on_text: Callable[[str], None]) -> AgentReply:
        """One request. After an `Outage` the session is unchanged. A stream gives `on_text` its text as it arrives."""


class Connector:
    """The means to reach one agent, in text or by voice. A run's trials share it.

    Its module is imported to draw a form, so it imports a heavy library only where that is used, and names it in
    `slow_imports`.
    """

    label: ClassVar[str]
    settings_class: ClassVar[type[ConnectorSettings]] = ConnectorSettings
    slow_imports: ClassVar[tuple[str, ...]] = ()
    has_voice: ClassVar[bool] = False
    calls_tools_itself = False  # by the trial's `tools_url`

    http: "Http"

    def __init__(self, settings: ConnectorSettings) -> None:
        self.settings = settings
        self.address = settings.address
        self.key: str | None = getattr(settings, KEY, None)

    async def start(self, http: "Http") -> None:
        """Called once, before the first trial."""
        self.http = http

    async def close(self) -> None:
        """Called once, after the last trial. Most connectors hold nothing of their own."""


class TextConnector(Connector, ABC):
    # A model API that goes quiet is an outage. A team's own service that does is a silent agent.
    silence_is_the_agents = False

    @abstractmethod
    def open(self, brief: Brief, link: TrialLink) -> TextSession:
        """A new conversation."""

    def may_repeat(self, error: Outage) -> bool:
        return not isinstance(error, Withheld | NotUnderstood)
