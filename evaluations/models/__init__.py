from evaluations.models.agents import Agent, AgentVersion
from evaluations.models.calls import Call, Evidence, Grading, Reason
from evaluations.models.prices import Price
from evaluations.models.runs import Hold, Lease, Run, RunItem, Trial

__all__ = [
    "Agent",
    "AgentVersion",
    "Call",
    "Evidence",
    "Grading",
    "Hold",
    "Lease",
    "Price",
    "Reason",
    "Run",
    "RunItem",
    "Trial",
]
