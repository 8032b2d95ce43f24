"""What the conversation loop asks of every connector."""

import copy
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Protocol, Self

from evaluations.connectors import notes, variables
from evaluations.connectors.reports import PlatformRecord, Report
from evaluations.connectors.settings import KEY, ConnectorSettings
from evaluations.core.cost import Usage
from evaluations.net.outage import NotUnderstood, Outage, Withheld
from scenarios_app.spec.base import Row

if TYPE_CHECKING:
    from evaluations.net.outbound import Http

OwnTools = Literal["none", "reported", "recorded", "unseen"]


@dataclass(frozen=True)
class Brief:
    """All that an agent is told about a call. A scenario's id and expectations have no place in it."""

    context: Row
    tools: list[Row]  # name, description, parameters
    agent_speaks_first: bool = False

    @property
    def date_note(self) -> str:
        """An agent's own clock cannot be set, so it is told the scenario's date, if that has one."""
        today = self.context.get("today")
        return f"Today is {date.fromisoformat(today):%A}, {today}." if today else ""

    def instructions(self, prompt: str) -> str:
        parts = [prompt, self.date_note]
        if others := {key: value for key, value in self.context.items() if key != "today"}:
            parts.append(f"Context for this call, as JSON: {json.dumps(others, ensure_ascii=False)}")
        return "\n\n".join(filter(None, parts))


class ToolRequest(NamedTuple):
    id: str
    name: str
    arguments: Any


class ToolAnswer(NamedTuple):
    request: ToolRequest
    ok: bool
    result: Any


class ToolEnvelope:
    """The form in which an agent posts to `<tools_url>/<name>`, and is answered. A platform may have its own."""

    def requests(self, name: str, body: str) -> list[ToolRequest]:
        """An `Outage` from here is the trial's."""
        return [ToolRequest("", name, body)]

    def reply(self, answers: list[ToolAnswer]) -> Any:
        (answer,) = answers
        return {"ok": answer.ok, "result": answer.result}


class ToolsUrl(Protocol):
    def __call__(self, envelope: ToolEnvelope | None = None) -> str: ...


class TrialLink(NamedTuple):
    """What ties a conversation to its trial. `tools_url` is a function because most agents never need that address."""

    id: str
    tools_url: ToolsUrl
    report: Report


@dataclass
class AgentReply:
    """`text` may still hold tagged thoughts. `usage` and `cost_usd` are both None when the agent reported neither.

    `goes_on` is for an agent whose turn comes in several messages: `reply` is asked again before the caller speaks.
    """

    text: str = ""
    requests: list[ToolRequest] = field(default_factory=list)
    usage: Usage | None = None
    cost_usd: Decimal | None = None
    hangs_up: bool = False
    cut_off: bool = False
    goes_on: bool = False


class Session:
    """One conversation, in text or by voice."""

    async def close(self) -> None:
        """Release what the session opened, however the call ended."""

    async def platform_record(self) -> PlatformRecord | None:
        """Asked after `close`, unless the run was stopped. It may wait for the record, or raise an `Outage`."""
        return None


class TextSession(Session, ABC):
    """`reply` follows each of the other methods. What is not speech is by default heard as a note in brackets."""

    greets = False  # the agent begins, whatever the scenario says

    async def connect(self) -> None:
        """Open a line that lasts the call, off the call's clock. It is asked once, and `close` follows if it fails."""

    @abstractmethod
    def hear(self, text: str) -> None:
        """The caller has said this."""

    def speak_first(self) -> None:
        """The call has connected, and the agent is to begin."""
        self.hear(notes.SPEAK_FIRST)

    def hear_keys(self, keys: str) -> None:
        self.hear(notes.keys_pressed(keys))

    def hear_silence(self, seconds: float) -> None:
        self.hear(notes.silence(seconds))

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
    extra: ClassVar[str | None] = None  # the extra of Voiceproof's that installs them
    has_voice: ClassVar[bool] = False
    calls_tools_itself = False  # by the trial's `tools_url`
    # How we learn of tools that the agent has besides the backend's: it has "none", they are "reported" as they run,
    # they are "recorded" by its platform, or they go "unseen".
    own_tools: OwnTools = "unseen"

    http: "Http"

    def __init__(self, settings: ConnectorSettings) -> None:
        self.settings = settings
        self.address = settings.address
        self.key: str | None = getattr(settings, KEY, None)

    def with_variables(self, context: Row) -> Self:
        """This connector, or a shallow copy of it whose `prompt` setting has been filled from `context`."""
        prompt = getattr(self.settings, "prompt", None)
        if not isinstance(prompt, str) or (filled := variables.filled(prompt, context)) == prompt:
            return self
        connector = copy.copy(self)
        connector.settings = self.settings.model_copy(update={"prompt": filled})
        return connector

    async def start(self, http: "Http") -> None:
        """Called once, before the first trial."""
        self.http = http

    def check_tools(self, in_backend: Collection[str], tools_url: str) -> None:
        """Called after `start` for each of the run's backends, if it `calls_tools_itself`. It may refuse the run."""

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
