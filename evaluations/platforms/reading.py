"""An agent as its platform has it, in our terms."""

import hashlib
import json
from typing import Any

from evaluations.connectors.agent import AgentSpec
from evaluations.converting.agents.convert import ConvertedAgent, convert_agent
from evaluations.converting.names import as_label
from scenarios_app.spec.base import BadInput, Row

# These change while the agent stays as it is.
BOOKKEEPING = {
    *("updatedAt", "updated_at_unix_secs", "last_modification_timestamp"),
    *("access_info", "usage_stats", "last_call_time_unix_secs"),
}


def fingerprint_of(document: Row) -> str:
    """Of all of it, since a new voice or temperature is a change too."""
    return hashlib.sha256(json.dumps(_without_bookkeeping(document), sort_keys=True).encode()).hexdigest()[:12]


def _without_bookkeeping(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_bookkeeping(each) for key, each in value.items() if key not in BOOKKEEPING}
    return [_without_bookkeeping(each) for each in value] if isinstance(value, list) else value


def converted(document: Row, name: str) -> ConvertedAgent:
    """One whose prompt cannot be read can still be called, and have its calls scored."""
    try:
        return convert_agent(document, name=name)
    except BadInput as error:
        note = f"Its prompt and tools could not be read. {error}"
        return ConvertedAgent(AgentSpec(name=as_label(name) or "Agent"), None, {}, "caller", [note])
