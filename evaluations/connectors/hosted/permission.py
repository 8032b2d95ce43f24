"""An admin's permission to reach production tools is for one agent on one platform, and goes to no other."""

from typing import NamedTuple

from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.hosted.catalogue import hosted_connector
from evaluations.connectors.hosted.settings import PERMISSION


class Identity(NamedTuple):
    platform: str
    address: str
    agent_id: str


def identity_of(agent: AgentSpec) -> Identity | None:
    """None for an agent that no platform hosts."""
    if not (connector := hosted_connector(agent.connector)):
        return None
    return Identity(connector.client_class.name, agent.address.rstrip("/"), str(agent.written.get("agent_id")))


def has_permission(agent: AgentSpec) -> bool:
    return bool(agent.written.get(PERMISSION))


def without_permission(agent: AgentSpec) -> AgentSpec:
    return AgentSpec.model_construct(**{key: value for key, value in agent.document().items() if key != PERMISSION})


def lapses(earlier: AgentSpec, agent: AgentSpec) -> bool:
    return has_permission(earlier) and identity_of(earlier) != identity_of(agent)


def as_edit_of(earlier: AgentSpec | None, agent: AgentSpec) -> AgentSpec:
    """`agent`, without a permission that was given for the one that it was before."""
    return without_permission(agent) if earlier and lapses(earlier, agent) else agent


def as_allowed_by(current: AgentSpec, agent: AgentSpec) -> AgentSpec:
    """An old version is played with no more permission than the agent has now."""
    still_stands = has_permission(current) and not lapses(current, agent)
    return without_permission(agent) if has_permission(agent) and not still_stands else agent
