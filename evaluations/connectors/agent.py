"""The agent file: what is under test, and how to reach it."""

from typing import Self

from pydantic import Field, field_validator, model_validator

from evaluations.connectors.catalogue import CONNECTORS
from scenarios_app.spec.addresses import Address, origin
from scenarios_app.spec.base import Label, Name, Problem, Spec, faults, suggestion

ANTHROPIC = "anthropic"


class AgentSpec(Spec):
    name: Label
    connector: str = ""  # none for an agent whose production calls are graded, but which is not played
    url: Address | None = None
    model: Label | None = None
    prompt: str = Field("", max_length=500_000)
    backend: Name | None = None
    stream: bool = False
    max_tokens: int = Field(4096, ge=16, le=128_000)
    timeout_seconds: float = Field(60, gt=0, le=600)

    @property
    def audience(self) -> str:
        """Who may be sent this agent's key."""
        return origin(self.url) if self.url else ANTHROPIC

    @field_validator("connector")
    @classmethod
    def _known(cls, connector: str) -> str:
        if connector and connector not in CONNECTORS:
            raise ValueError(f'"{connector}" is not a connector. {suggestion(connector, CONNECTORS)}')
        return connector

    @model_validator(mode="after")
    def _complete(self) -> Self:
        needs = CONNECTORS[self.connector].needs if self.connector else ()
        if missing := [name for name in needs if not getattr(self, name)]:
            raise faults(*(Problem((name,), "This kind of agent needs this.") for name in missing))
        return self
