from evaluations.models.agents import Agent, AgentTool, AgentVersion
from evaluations.models.alerts import Alert, Channel, Notice, Watch
from evaluations.models.audio import Discard, Recording, Take
from evaluations.models.calls import Call, CallDocument, CallLabel, Grading, Reason, Transcript
from evaluations.models.erasure import ErasedCall, Identifier, PrivacyPass, Purge
from evaluations.models.inbound import Delivery, Inbox
from evaluations.models.insights import CallTraits, FindingCalls, Insight
from evaluations.models.language_models import LanguageModel
from evaluations.models.metrics import Metric, MetricVersion, ScorecardEntry, ScorecardVersion
from evaluations.models.page_tasks import PageTask
from evaluations.models.platforms import ConnectedAgent, PlatformAccount, PlatformCall
from evaluations.models.prices import Price
from evaluations.models.processes import Process
from evaluations.models.reviews import Comment, Experiment, Origin, Review, RubricLabel, Sample
from evaluations.models.runs import Hold, Lease, Run, RunItem, Trial
from evaluations.models.schedules import Firing, Schedule
from evaluations.models.scoring import GradingTask, JudgeBatch, JudgeReservation, JudgeSpend, Regrade, SentenceReading
from evaluations.models.tallies import BlockTally, DayTally, GroupTally, StaleBlock
from evaluations.models.topics import Opening, Topic, TopicSummary
from evaluations.models.traces import Trace

__all__ = [
    "Agent",
    "AgentTool",
    "AgentVersion",
    "Alert",
    "BlockTally",
    "Call",
    "CallDocument",
    "CallLabel",
    "CallTraits",
    "Channel",
    "Comment",
    "ConnectedAgent",
    "DayTally",
    "Delivery",
    "Discard",
    "ErasedCall",
    "Experiment",
    "FindingCalls",
    "Firing",
    "Grading",
    "GradingTask",
    "GroupTally",
    "Hold",
    "Identifier",
    "Inbox",
    "Insight",
    "JudgeBatch",
    "JudgeReservation",
    "JudgeSpend",
    "LanguageModel",
    "Lease",
    "Metric",
    "MetricVersion",
    "Notice",
    "Opening",
    "Origin",
    "PageTask",
    "PlatformAccount",
    "PlatformCall",
    "Price",
    "PrivacyPass",
    "Process",
    "Purge",
    "Reason",
    "Recording",
    "Regrade",
    "Review",
    "RubricLabel",
    "Run",
    "RunItem",
    "Sample",
    "Schedule",
    "ScorecardEntry",
    "ScorecardVersion",
    "SentenceReading",
    "StaleBlock",
    "Take",
    "Topic",
    "TopicSummary",
    "Trace",
    "Transcript",
    "Trial",
    "Watch",
]
