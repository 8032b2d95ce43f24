"""All that a plug-in imports. These names stay here when the modules behind them move (docs/plugins.md)."""

from evaluations.checks.base import Check
from evaluations.checks.moves import Ending, FailedUse, Mistake, Move, Pause, Press, Says, Use
from evaluations.checks.settings import Arguments, Tool, Tools
from evaluations.connectors.base import (
    AgentReply,
    Brief,
    TextConnector,
    TextSession,
    ToolAnswer,
    ToolRequest,
    TrialLink,
)
from evaluations.connectors.reports import PlatformRecord, RecordedTool, Report
from evaluations.connectors.settings import (
    ADMIN_ONLY,
    ConnectorSettings,
    HttpAddress,
    ModelName,
    Prompt,
    Secret,
    SocketAddress,
    VoiceSettings,
)
from evaluations.connectors.voice import Phone, VoiceConnector, VoiceSession
from evaluations.core.call import CallRecord
from evaluations.core.cost import Usage
from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence
from evaluations.net.outage import Outage
from evaluations.sources.shared.arguments import tool_arguments
from evaluations.sources.shared.payloads import NotACall, assemble, speech
from evaluations.sources.shared.results import tool_result
from evaluations.sources.shared.signatures import age_refusal, bearer_refusal
from evaluations.sources.shared.unread import gap
from evaluations.sources.source import Posted, Source, Webhook
from scenarios_app.spec.base import BadInput, Record, Spec, parse
from scenarios_app.spec.described_settings import choice_labels
from scenarios_app.spec.expectations import Demands

__all__ = [
    "ADMIN_ONLY",
    "AgentReply",
    "Arguments",
    "BadInput",
    "Brief",
    "CallRecord",
    "Check",
    "CheckResult",
    "ConnectorSettings",
    "Demands",
    "Ending",
    "Evidence",
    "FailedUse",
    "HttpAddress",
    "Mistake",
    "ModelName",
    "Move",
    "NotACall",
    "Outage",
    "Pause",
    "Phone",
    "PlatformRecord",
    "Posted",
    "Press",
    "Prompt",
    "Record",
    "RecordedTool",
    "Report",
    "Says",
    "Secret",
    "SocketAddress",
    "Source",
    "Spec",
    "TextConnector",
    "TextSession",
    "Tool",
    "ToolAnswer",
    "ToolRequest",
    "Tools",
    "TrialLink",
    "Usage",
    "Use",
    "VoiceConnector",
    "VoiceSession",
    "VoiceSettings",
    "Webhook",
    "age_refusal",
    "assemble",
    "bearer_refusal",
    "choice_labels",
    "gap",
    "parse",
    "speech",
    "tool_arguments",
    "tool_result",
]
