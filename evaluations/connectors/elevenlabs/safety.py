"""Which of an ElevenLabs agent's tools a session can redirect, and which would run for real."""

from evaluations.connectors.elevenlabs.agent import Agent, Behaviour, Tool, kind_of
from evaluations.sources.shared.payloads import dig

# These act only on the conversation itself.
BUILT_IN = (
    *("end_call", "voicemail_detection", "skip_turn", "language_detection", "play_keypad_touch_tone"),
    *("update_state", "start_procedure", "end_procedure", "knowledge_base", "knowledge_base_rag"),
)
HARMLESS_TOOLS = ("client", *BUILT_IN)  # a client tool is run by whoever holds the socket
HARMLESS_NODES = ("start", "end", "say", "override_agent", "tool", "update_state", "start_procedure")
TOOL_LIST = ("agent", "prompt", "tool_ids")


def own_webhooks(agent: Agent) -> list[Tool]:
    """Those that only the agent's own list names."""
    ids = set(agent.main.prompt.tool_ids) - set(agent.fixed_tool_ids)
    return [tool for tool in agent.tools if tool.id in ids and tool.kind == "webhook"]


def redirectable(agent: Agent) -> list[Tool]:
    return own_webhooks(agent) if agent.allows(*TOOL_LIST) else []


def production_tools(agent: Agent) -> list[str]:
    known = {tool.id: tool for tool in agent.tools}
    names = [f"the unknown tool {each}" for each in agent.tool_ids if each not in known]
    kept = [tool for tool in agent.tools if tool not in redirectable(agent)]
    names += [tool.name for tool in kept if kind_of(tool.tool_config) not in HARMLESS_TOOLS]
    for behaviour in agent.behaviours:
        repeated = [known[each].name for each in behaviour.prompt.tool_ids if each in known]
        names += _beside_the_list(behaviour, repeated)
    for key, node in agent.nodes.items():
        if node.type not in HARMLESS_NODES:
            names.append(f'the workflow\'s step "{node.label or key}"')
    return names


def mend(agent: Agent) -> str:
    if own_webhooks(agent) and not redirectable(agent):
        return "To redirect its webhooks, allow the override of tools (tool_ids) in the agent's security settings."
    return "Only the webhooks in the agent's own list of tools can be redirected, so test a copy without the others."


def _beside_the_list(behaviour: Behaviour, repeated: list[str]) -> list[str]:
    prompt = behaviour.prompt
    names = [
        str(tool.get("name"))
        for tool in prompt.inline_tools
        if kind_of(tool) not in HARMLESS_TOOLS and tool.get("name") not in repeated
    ]
    names += [f"the MCP server {each}" for each in (*prompt.mcp_server_ids, *prompt.native_mcp_server_ids)]
    names += [f"the sub-agent {dig(each, 'agent_id')}" for each in behaviour.subagent_config.get("agents") or ()]
    if prompt.uses_custom_llm:
        names.append("the custom LLM (with any tools of its own)")
    if behaviour.subagent_config.get("self_subagent") is not None:
        names.append("the agent's copy of itself")
    return names
