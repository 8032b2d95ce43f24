"""An admin's permission to reach production tools, or word that they are routed, is for one agent and no other."""

from collections.abc import Collection

from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.production_tools import GRANTS, ProductionToolsSettings
from scenarios_app.spec.base import BadInput


def has_permission(agent: AgentSpec) -> bool:
    return bool(_grants(agent))


def without_permission(agent: AgentSpec, grants: Collection[str] = GRANTS) -> AgentSpec:
    return AgentSpec.model_construct(**{key: value for key, value in agent.document().items() if key not in grants})


def lapses(earlier: AgentSpec, agent: AgentSpec) -> bool:
    return has_permission(earlier) and _identity(earlier) != _identity(agent)


def as_edit_of(earlier: AgentSpec | None, agent: AgentSpec) -> AgentSpec:
    """`agent`, without a permission that was given for the one that it was before."""
    return without_permission(agent) if earlier and lapses(earlier, agent) else agent


def as_allowed_by(current: AgentSpec, agent: AgentSpec) -> AgentSpec:
    """An old version is played with no more permission than the agent has now."""
    standing = set() if lapses(current, agent) else _grants(current)
    withdrawn = _grants(agent) - standing
    return without_permission(agent, withdrawn) if withdrawn else agent


def _grants(agent: AgentSpec) -> set[str]:
    return {name for name in GRANTS if agent.written.get(name)}


def _identity(agent: AgentSpec) -> tuple[str | None, ...] | None:
    """None where the permission means nothing. One that was written there does not carry over."""
    try:
        settings = agent.settings
    except BadInput:
        return None
    return settings.identity if isinstance(settings, ProductionToolsSettings) else None
