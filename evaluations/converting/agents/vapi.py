"""Vapi's assistants and squads."""

from evaluations.converting.agents.arguments import schema_of
from evaluations.converting.agents.outline import Edge, Ending, Outline, Step, saying
from evaluations.converting.parts import Part

_RECORD_KEYS = ("id", "orgId", "createdAt", "updatedAt", "latestVersion", "isServerUrlSecretSet")
_ENDINGS: dict[str, Ending] = {"endCall": "hang_up", "voicemail": "hang_up", "transferCall": "transfer"}
_DESCRIBED_KINDS = ("function", "apiRequest", "code", *_ENDINGS)


def recognises(document: Part) -> bool:
    return document.has("members", "firstMessage", "squad", "assistant") or document["model"].has(
        "provider", "messages", "tools", "toolIds"
    )


def read(document: Part, outline: Outline) -> None:
    agent = document["squad"] or document["assistant"] or document
    outline.name = agent["name"].text()
    if agent.has("members"):
        _read_squad(agent, outline)
        return
    whole = Step("")
    _read_assistant([agent], whole, outline)
    outline.instructions = whole.instructions
    for edge in whole.edges:
        outline.notes.append(f"The handoff to “{edge.target}” was left out. Convert the squad to keep it.")


def _read_squad(squad: Part, outline: Outline) -> None:
    squad.skip(*_RECORD_KEYS)
    keys_by_name = {}
    for number, member in enumerate(squad["members"].entries(), 1):
        assistant = member["assistant"] or outline.find("assistant", member["assistantId"]) or member["assistant"]
        name = member["assistantOverrides"]["name"].text() or assistant["name"].text()
        key = member["assistantId"].text() or assistant["id"].text() or name or f"Member {number}"
        keys_by_name[name] = key
        step = Step(key, name)
        _read_assistant([squad["membersOverrides"], member["assistantOverrides"], assistant], step, outline)
        step.edges += map(_edge, member["assistantDestinations"].entries())
        outline.steps.append(step)
    for step in outline.steps:
        step.edges = [edge._replace(target=keys_by_name.get(edge.target, edge.target)) for edge in step.edges]


def _read_assistant(layers: list[Part], step: Step, outline: Outline) -> None:
    """Of the `layers`, overrides come first and the assistant last."""
    layers[-1].skip(*_RECORD_KEYS)
    models = [layer["model"] for layer in layers]
    for message in _setting(models, "messages").entries():
        if message["role"].value in ("system", "developer"):
            message.skip("role")
            step.instructions.append(message["content"].text())
    step.instructions += [
        _setting(models, "systemPrompt").text(),
        saying("To begin", _setting(layers, "firstMessage").text()),
        saying("Before you hang up", _setting(layers, "endCallMessage").text()),
        saying("If you reach voicemail", _setting(layers, "voicemailMessage").text()),
    ]
    waits = _setting(layers, "firstMessageMode").text() == "assistant-waits-for-user"
    if not outline.steps:
        outline.model = _setting(models, "model").text()
        outline.first_speaker = "caller" if waits else "agent"
    for layer in reversed(layers):
        outline.defaults |= layer["variableValues"].row()
    for tool in _tools_of(layers, outline):
        _read_tool(tool, step, outline)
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


def _read_tool(tool: Part, step: Step, outline: Outline) -> None:
    tool.skip(*_RECORD_KEYS)
    kind = tool["type"].text() or "function"
    destinations = tool["destinations"].entries()
    for each in (tool, *destinations):
        plan = each["variableExtractionPlan"]
        outline.set_in_call.update(plan["schema"]["properties"].members())
        outline.set_in_call.update(str(alias["key"].value) for alias in plan["aliases"].entries())
    handoffs = [each for each in destinations if each["type"].value == "assistant"]
    step.edges += map(_edge, handoffs)
    if kind == "handoff" or (handoffs and len(handoffs) == len(destinations)):
        return
    function = tool["function"]
    if kind == "apiRequest":  # its `function` is a placeholder that the dashboard adds
        name, schema = tool["name"].text() or function["name"].text(), tool["body"]
    else:
        name = function["name"].text() or tool["name"].text()
        schema = function["parameters"] if function else tool["parameters"]
    descriptions = [tool["description"].text() or function["description"].text()]
    descriptions += [each["description"].text() for each in destinations if each["type"].value != "assistant"]
    name = outline.add_tool(name or kind, " ".join(filter(None, descriptions)), schema_of(schema), _ENDINGS.get(kind))
    if kind not in _DESCRIBED_KINDS and not schema["properties"]:
        outline.note_unknown_arguments(name)
    step.tools.append(name)


def _edge(destination: Part) -> Edge:
    destination.skip("type")
    target = destination["assistantName"].text() or destination["assistantId"].text()
    return Edge(target, destination["description"].text())
