from evaluations.models.agents import Agent, AgentVersion
from evaluations.models.audio import Recording, Take
from evaluations.models.calls import Call, CallLabel, Evidence, Grading, Reason, Transcript
from evaluations.models.inbound import Delivery, Inbox
from evaluations.models.metrics import Metric, MetricVersion, ScorecardEntry, ScorecardVersion
from evaluations.models.prices import Price
from evaluations.models.runs import Hold, Lease, Run, RunItem, Trial
from evaluations.models.scoring import GradingTask, JudgeBatch, JudgeSpend, Regrade

__all__ = [
    "Agent",
    "AgentVersion",
    "Call",
    "CallLabel",
    "Delivery",
    "Evidence",
    "Grading",
    "GradingTask",
    "Hold",
    "Inbox",
    "JudgeBatch",
    "JudgeSpend",
    "Lease",
    "Metric",
    "MetricVersion",
    "Price",
    "Reason",
    "Recording",
    "Regrade",
    "Run",
    "RunItem",
    "ScorecardEntry",
    "ScorecardVersion",
    "Take",
    "Transcript",
    "Trial",
]
