"""Finding things in an agent's document, which has its LLM or its conversation flow in it."""

from collections.abc import Iterator
from typing import Any

from scenarios_app.spec.base import Row

LLM, FLOW = "retellLlmData", "conversationFlow"
COMPONENT_ID = "conversation_flow_component_id"
# Their keys are the owner's own words, which could look like any of Retell's.
_OWNERS_KEYS = ("parameters", "input_schema", "default_dynamic_variables", "response_variables", "headers")


def fields_in(part: Any) -> Iterator[tuple[str, Any]]:
    """At any depth, so that nothing is missed in a place that Retell adds later."""
    if isinstance(part, list):
        for each in part:
            yield from fields_in(each)
    elif isinstance(part, dict):
        for key, value in part.items():
            yield key, value
            if key not in _OWNERS_KEYS:
                yield from fields_in(value)


def all_in(part: Any, kind: str) -> list[Row]:
    """What is in every list of that kind. "tools" takes in "general_tools" and "pre_session_tools" too."""
    lists = (value for key, value in fields_in(part) if key.endswith(kind) and isinstance(value, list))
    return [each if isinstance(each, dict) else {"name": str(each)} for found in lists for each in found]


def engine_of(agent: Row) -> Row:
    """It is empty for an agent whose LLM is in its owner's server."""
    return agent.get(LLM) or agent.get(FLOW) or {}


def greets(agent: Row) -> bool:
    engine = engine_of(agent)
    return engine.get("start_speaker") != "user" and engine.get("begin_message") != ""


def takes_keys(agent: Row) -> bool:
    return agent.get("allow_user_dtmf") is not False


def shared_component_ids(flow: Row) -> set[str]:
    return {str(node.get("component_id")) for node in all_in(flow, "nodes") if node.get("component_type") == "shared"}


def component_with(agent: Row, node_id: str) -> str | None:
    for component in all_in(agent, "components"):
        if any(node.get("id") == node_id for node in all_in(component, "nodes")):
            return component.get(COMPONENT_ID) or component.get("name")
    return None
