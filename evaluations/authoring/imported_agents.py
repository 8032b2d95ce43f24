"""An agent that comes in through the Import page."""

from evaluations.connectors.agent import AgentSpec
from evaluations.models import Agent
from scenarios_app import publishing
from scenarios_app.models import Team

NEEDS_A_CONNECTOR = "It has no connector yet. To run it, open it under Agents and say what it is."
KEEPS_ITS_SETTINGS = "Yours of this name takes the prompt and the backend, and keeps its other settings."


def as_it_would_be(team: Team, spec: AgentSpec) -> AgentSpec:
    """A file from a platform does not say how to reach the agent, so that must outlast the import."""
    stored = publishing.named(Agent, team, spec.name).current
    if not stored:
        return spec
    brought = {key: value for key, value in spec.document().items() if key in ("prompt", "backend")}
    return stored.spec.model_copy(update=brought)


def warnings_for(team: Team, spec: AgentSpec) -> list[str]:
    warnings = [KEEPS_ITS_SETTINGS] if publishing.named(Agent, team, spec.name).current else []
    return warnings if as_it_would_be(team, spec).connector else [*warnings, NEEDS_A_CONNECTOR]
