"""Which agent on which platform an agent of ours stands for."""

from typing import NamedTuple

from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.hosted.catalogue import hosted_connector


class Identity(NamedTuple):
    platform: str
    address: str
    agent_id: str


def identity_of(agent: AgentSpec) -> Identity | None:
    """None for an agent that no platform hosts."""
    if not (connector := hosted_connector(agent.connector)):
        return None
    return Identity(connector.client_class.name, agent.address.rstrip("/"), str(agent.written.get("agent_id")))
