"""Vapi's assistants and squads."""

import re

from evaluations.converting.agents.outline import Outline, Step, saying
from evaluations.converting.agents.vapi_tools import RECORD_KEYS, add_tool, edge_to
from evaluations.converting.parts import Part

_OWN_VARIABLES = re.compile(r"now|date|time|month|day|year|(customer|call|phoneNumber|transport)\..+")


def recognises(document: Part) -> bool:
    return document.has("members", "firstMessage", "squad", "assistant") or document["model"].has(
        "provider", "messages", "tools", "toolIds"
    )


def read(document: Part, outline: Outline) -> None:
    agent = document["squad"] or document["assistant"] or document
    outline.name = agent["name"].text()
    outline.own_variables = _OWN_VARIABLES
    if agent.has("members"):
        _read_squad(agent, outline)
        return
    whole = Step("")
    _read_assistant([agent], whole, outline)
    outline.instructions = whole.instructions


def _read_squad(squad: Part, outline: Outline) -> None:
    squad.skip(*RECORD_KEYS)
    keys_by_name = {}
    for number, member in enumerate(squad["members"].entries(), 1):
        assistant = member["assistant"] or outline.find("assistant", member["assistantId"]) or member["assistant"]
        name = member["assistantOverrides"]["name"].text() or assistant["name"].text()
        key = member["assistantId"].text() or assistant["id"].text() or name or f"Member {number}"
        keys_by_name[name] = key
        step = Step(key, name)
        _read_assistant([squad["membersOverrides"], member["assistantOverrides"], assistant], step, outline)
        step.edges += map(edge_to, member["assistantDestinations"].entries())
        outline.steps.append(step)
    for step in outline.steps:
        step.edges = [edge._replace(target=keys_by_name.get(edge.target, edge.target)) for edge in step.edges]


def _read_assistant(layers: list[Part], step: Step, outline: Outline) -> None:
    """Of the `layers`, overrides come first and the assistant last. Only a squad's `step` has a key."""
    layers[-1].skip(*RECORD_KEYS)
    models = [layer["model"] for layer in layers]
    for message in _setting(models, "messages").entries():
        if message["role"].value in ("system", "developer"):
            message.skip("role")
            step.instructions.append(message["content"].text())
    mode = _setting(layers, "firstMessageMode").text()
    greeting = "" if mode.endswith("model-generated-message") else _setting(layers, "firstMessage").text()
    step.instructions += [
        _setting(models, "systemPrompt").text(),
        saying("To begin", greeting),
        saying("Before you hang up", _setting(layers, "endCallMessage").text()),
        saying("If you reach voicemail", _setting(layers, "voicemailMessage").text()),
    ]
    if not outline.steps:
        outline.model = _setting(models, "model").text()
        outline.first_speaker = "caller" if mode == "assistant-waits-for-user" else "agent"
    for layer in reversed(layers):
        outline.defaults |= layer["variableValues"].row()
    for tool in _tools_of(layers, outline):
        add_tool(tool, step, outline, in_squad=bool(step.key))
    if _setting(layers, "endCallFunctionEnabled").flag():
        step.tools.append(outline.add_hang_up())


def _setting(layers: list[Part], key: str) -> Part:
    return next((layer[key] for layer in layers if layer[key].value is not None), layers[-1][key])


def _tools_of(layers: list[Part], outline: Outline) -> list[Part]:
    models = [layer["model"] for layer in layers]
    tools = [*_setting(models, "tools").entries(), *_setting(models, "functions").entries()]
    for layer in layers:
        tools += [*layer["tools"].entries(), *layer["tools:append"].entries()]
    ids = [*_setting(models, "toolIds").entries(), *(ref["toolId"] for ref in _setting(models, "toolRefs").entries())]
    return tools + [tool for each in ids if (tool := outline.find("tool", each))]
