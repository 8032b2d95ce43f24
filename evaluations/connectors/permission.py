"""An admin's permission to reach production tools is for one agent, and goes to no other."""

from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.production_tools import PERMISSION, ProductionToolsSettings
from scenarios_app.spec.base import BadInput


def has_permission(agent: AgentSpec) -> bool:
    return bool(agent.written.get(PERMISSION))


def without_permission(agent: AgentSpec) -> AgentSpec:
    return AgentSpec.model_construct(**{key: value for key, value in agent.document().items() if key != PERMISSION})


def lapses(earlier: AgentSpec, agent: AgentSpec) -> bool:
    return has_permission(earlier) and _identity(earlier) != _identity(agent)


def as_edit_of(earlier: AgentSpec | None, agent: AgentSpec) -> AgentSpec:
    """`agent`, without a permission that was given for the one that it was before."""
    return without_permission(agent) if earlier and lapses(earlier, agent) else agent


def as_allowed_by(current: AgentSpec, agent: AgentSpec) -> AgentSpec:
    """An old version is played with no more permission than the agent has now."""
    still_stands = has_permission(current) and not lapses(current, agent)
    return without_permission(agent) if has_permission(agent) and not still_stands else agent


def _identity(agent: AgentSpec) -> tuple[str | None, ...] | None:
    """None where the permission means nothing. One that was written there does not carry over."""
    try:
        settings = agent.settings
    except BadInput:
        return None
    return settings.identity if isinstance(settings, ProductionToolsSettings) else None
