"""The part of the insights job that gives topics to an agent's production calls."""

from evaluations.insights.topics import extra
from evaluations.models import Agent


def advance(agent: Agent, seconds: float) -> bool:
    """True once nothing waits that can be done. Only the holder of the agent's lease may call it."""
    if extra.why_unavailable():
        return True
    from evaluations.insights.topics.turn import Turn  # it needs the extra

    return Turn(agent, seconds).take()
