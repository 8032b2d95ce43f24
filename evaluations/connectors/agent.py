"""The agent file: what is under test, and how to reach it."""

from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field, PlainSerializer, field_validator, model_validator

from evaluations.connectors.catalogue import CONNECTORS
from scenarios_app.spec.addresses import SOCKETS, AnyAddress, origin
from scenarios_app.spec.base import Label, Name, Problem, Spec, faults, suggestion

ANTHROPIC = "anthropic"


class AgentSpec(Spec):
    name: Label
    connector: str = ""  # none for an agent whose production calls are graded, but which is not played
    url: AnyAddress | None = None
    model: Label | None = None
    prompt: str = Field("", max_length=500_000)
    backend: Name | None = None
    stream: bool = False
    max_tokens: int = Field(4096, ge=16, le=128_000)
    timeout_seconds: float = Field(60, gt=0, le=600)
    voice: Label | None = None
    tool_model: Label | None = None
    turn_detection: Literal["server_vad", "semantic_vad"] = "server_vad"
    thinking_level: Literal["minimal", "low", "medium", "high", "xhigh"] | None = None
    tool_behavior: Literal["blocking", "non_blocking"] | None = None
    usd_per_minute: Annotated[Decimal, Field(ge=0, le=1000), PlainSerializer(float, when_used="json")] | None = None
    greeting_seconds: float = Field(4, ge=0, le=60)
    parameters: dict[Label, Annotated[str, Field(max_length=500)]] = Field({}, max_length=50)

    @property
    def has_voice(self) -> bool:
        return bool(self.connector) and CONNECTORS[self.connector].has_voice

    @property
    def address(self) -> str:
        return self.url or (CONNECTORS[self.connector].address if self.connector else "")

    @property
    def audience(self) -> str:
        """Who may be sent this agent's key."""
        return origin(self.address) if self.address else ANTHROPIC

    @field_validator("connector")
    @classmethod
    def _known(cls, connector: str) -> str:
        if connector and connector not in CONNECTORS:
            raise ValueError(f'"{connector}" is not a connector. {suggestion(connector, CONNECTORS)}')
        return connector

    @field_validator("thinking_level", "tool_behavior", mode="before")
    @classmethod
    def _in_any_case(cls, choice: object) -> object:
        """Google writes these in capitals."""
        return choice.lower() if isinstance(choice, str) else choice

    @model_validator(mode="after")
    def _complete(self) -> Self:
        needs = CONNECTORS[self.connector].needs if self.connector else ()
        if missing := [name for name in needs if not getattr(self, name)]:
            raise faults(*(Problem((name,), "This kind of agent needs this.") for name in missing))
        if self.connector and self.url and self.url.lower().startswith(SOCKETS) != self.has_voice:
            scheme = "wss:// or ws://" if self.has_voice else "https:// or http://"
            raise faults(Problem(("url",), f"This kind of agent has an address that begins with {scheme}"))
        return self
