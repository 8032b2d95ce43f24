"""ElevenLabs' agents, with their workflows."""

import re

from evaluations.connectors.variables import as_written
from evaluations.converting.agents.elevenlabs_tools import add_tool, add_tools_by_id, add_tools_of
from evaluations.converting.agents.outline import Edge, Outline, Step, saying
from evaluations.converting.parts import Part

_RECORD_KEYS = ("agent_id", "metadata", "access_info", "version_id", "branch_id", "main_branch_id")
_OWN_VARIABLES = re.compile(r"system__.+")
_TRANSFERS = {"phone_number": "transfer_to_number", "standalone_agent": "transfer_to_agent"}


def recognises(document: Part) -> bool:
    return document.has("conversation_config")


def read(document: Part, outline: Outline) -> None:
    document.skip(*_RECORD_KEYS)
    agent = document["conversation_config"]["agent"]
    greeting = agent["first_message"].text()
    outline.name = document["name"].text()
    outline.model = agent["prompt"]["llm"].text()
    outline.instructions = [agent["prompt"]["prompt"].text(), saying("To begin", greeting)]
    outline.first_speaker = "agent" if greeting else "caller"
    outline.defaults = agent["dynamic_variables"]["dynamic_variable_placeholders"].row()
    outline.own_variables = _OWN_VARIABLES
    outline.read_language(agent["language"])
    # A tool's file has no id, as the dashboard and the command line write it.
    given = [each for each in outline.without_ids if each.has("tool_config", "type")]
    add_tools_of(agent["prompt"], outline, [*agent["tools"].entries(), *given])
    for tool in document["tools"].entries():
        add_tool(tool, outline)
    _read_workflow(document["workflow"] or document["conversation_config"]["workflow"], outline)


def _read_workflow(workflow: Part, outline: Outline) -> None:
    steps = {key: _step(key, node, outline) for key, node in workflow["nodes"].members().items()}
    edges_from: dict[str, dict[str, Edge]] = {key: {} for key in steps}
    for key, edge in workflow["edges"].members().items():
        source, target = str(edge["source"].value), str(edge["target"].value)
        if source not in steps or target not in steps:
            continue
        edge.skip("source", "target")
        if edge["forward_condition"] or not edge["backward_condition"]:
            edges_from[source][key] = Edge(target, _condition(edge["forward_condition"]))
        if edge["backward_condition"]:
            edges_from[target][key] = Edge(source, _condition(edge["backward_condition"]))
    for key, edges in edges_from.items():
        in_order = dict.fromkeys([*workflow["nodes"][key]["edge_order"].texts(), *edges])
        steps[key].edges = [edges[each] for each in in_order if each in edges]
    # An agent that has no workflow still has the node that would start one.
    if any(step.edges or any(step.instructions) or step.tools for step in steps.values()):
        outline.steps = list(steps.values())


def _step(key: str, node: Part, outline: Outline) -> Step:
    node.skip("position")
    kind = node["type"].text()
    prompt = node["conversation_config"]["agent"]["prompt"]
    step = Step(key, node["label"].text())
    if own_prompt := prompt["prompt"].text():
        step.instructions.append(f"In this step, follow this in place of the instructions at the top:\n{own_prompt}")
    step.instructions += [
        node["additional_prompt"].text(),
        node["message"]["prompt"].text(),
        saying("Word for word", node["message"]["text"].text() or node["transfer_message"].text()),
    ]
    step.tools = [*add_tools_of(prompt, outline), *add_tools_by_id(node["additional_tool_ids"].entries(), outline)]
    for tool in add_tools_by_id([each["tool_id"] for each in node["tools"].entries()], outline):
        step.call(tool)
    if kind == "start":
        outline.first_step = key
    elif kind == "end":
        step.call(outline.add_hang_up())
    elif kind in _TRANSFERS:
        outline.add_step_tool(step, _TRANSFERS[kind], ending="transfer")
    return step


def _condition(condition: Part) -> str:
    kind = condition["type"].text()
    condition.skip("label")
    if kind == "result":
        return "the tools succeeded" if condition["successful"].flag() else "a tool failed"
    if kind == "expression":
        return f"this holds: {as_written(condition['expression'].take())}"
    return condition["condition"].text()
