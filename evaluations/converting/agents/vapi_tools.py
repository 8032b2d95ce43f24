"""The tools of a Vapi assistant, and its handoffs to others."""

from evaluations.converting.agents.arguments import schema_of
from evaluations.converting.agents.outline import Edge, Ending, Outline, Step
from evaluations.converting.parts import Part

RECORD_KEYS = ("id", "orgId", "createdAt", "updatedAt", "latestVersion", "isServerUrlSecretSet")
_ENDINGS: dict[str, Ending] = {
    "endCall": "hang_up",
    "voicemail": "hang_up",
    "transferCall": "transfer",
    "handoff": "transfer",
}
_CHANGING_NOTHING = ("query", "dtmf")
_DESCRIBED_KINDS = ("function", "apiRequest", "code", *_ENDINGS)


def add_tool(tool: Part, step: Step, outline: Outline, *, in_squad: bool) -> None:
    """In a squad, a handoff to an assistant leads to another step. Any other ends the call, as a transfer does."""
    tool.skip(*RECORD_KEYS)
    kind = tool["type"].text() or "function"
    destinations = tool["destinations"].entries()
    for each in (tool, *destinations):
        plan = each["variableExtractionPlan"]
        outline.set_in_call.update(plan["schema"]["properties"].members())
        outline.set_in_call.update(str(alias["key"].value) for alias in plan["aliases"].entries())
    to_members = [each for each in destinations if in_squad and _assistant_named_by(each)]
    step.edges += map(edge_to, to_members)
    stays_in_squad = bool(to_members) and len(to_members) == len(destinations)
    name, schema = _name_and_schema(tool, kind)
    if stays_in_squad and not name:  # one that has a name is kept, since the prompt may ask for it
        return
    descriptions = [tool["description"].text() or tool["function"]["description"].text()]
    descriptions += [each["description"].text() for each in destinations if each not in to_members]
    name = outline.add_tool(
        name or kind,
        " ".join(filter(None, descriptions)),
        schema_of(schema),
        None if stays_in_squad else _ENDINGS.get(kind),
        changes_nothing=stays_in_squad or kind in _CHANGING_NOTHING,
    )
    if kind not in _DESCRIBED_KINDS and not schema["properties"]:
        outline.note_unknown_arguments(name)
    if not in_squad and any(map(_assistant_named_by, destinations)):
        outline.notes.append(f"{name}: It ends the call here. Convert the squad to go on with the other assistant.")
    step.tools.append(name)


def edge_to(destination: Part) -> Edge:
    destination.skip("type")
    condition = destination["description"].text() or "your instructions say so"
    return Edge(_assistant_named_by(destination).text(), condition)


def _assistant_named_by(destination: Part) -> Part:
    return destination["assistantName"] or destination["assistantId"]


def _name_and_schema(tool: Part, kind: str) -> tuple[str, Part]:
    function = tool["function"]
    if kind == "apiRequest":  # its `function` is a placeholder that the dashboard adds
        return tool["name"].text() or function["name"].text(), tool["body"]
    return function["name"].text() or tool["name"].text(), function["parameters"] if function else tool["parameters"]
