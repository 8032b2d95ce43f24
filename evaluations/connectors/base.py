"""What the conversation loop asks of every connector."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

from evaluations.connectors.agent import AgentSpec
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


class Line(NamedTuple):
    """One conversation. `tools_url` is a function because most agents never need that address."""

    id: str
    tools_url: Callable[[], str]


class Request(NamedTuple):
    id: str
    name: str
    arguments: Any


class Answer(NamedTuple):
    request: Request
    ok: bool
    result: Any


@dataclass
class Reply:
    """`text` may still hold tagged thoughts. `usage` and `cost_usd` are both None when the agent reported neither."""

    text: str = ""
    requests: list[Request] = field(default_factory=list)
    usage: Usage | None = None
    cost_usd: Decimal | None = None
    hangs_up: bool = False
    cut_off: bool = False


class Session(ABC):
    @abstractmethod
    def hear(self, text: str) -> None: ...

    @abstractmethod
    def learn(self, answers: list[Answer]) -> None: ...

    @abstractmethod
    async def reply(self, on_text: Callable[[str], None]) -> Reply:
        """One request. After an `Outage` the session is unchanged. A stream gives `on_text` its text as it arrives."""


class Endpoint:
    """An agent, and the means to reach it, in text or by voice."""

    calls_tools_itself = False

    def __init__(self, agent: AgentSpec, key: str | None, http: "Http") -> None:
        self.agent, self.key, self.http = agent, key, http
        self.address = agent.address

    async def close(self) -> None:
        """Most connectors hold nothing of their own."""


class Connector(Endpoint, ABC):
    # A model API that goes quiet is an outage. A team's own service that does is a silent agent.
    silence_is_the_agents = False

    @abstractmethod
    def open(self, brief: Brief, line: Line) -> Session: ...

    def may_repeat(self, error: Outage) -> bool:
        return not isinstance(error, Withheld | NotUnderstood)
