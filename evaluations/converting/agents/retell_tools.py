"""The tools of Retell's LLMs and conversation flows."""

from evaluations.converting.agents.arguments import schema_of
from evaluations.converting.agents.outline import Ending, Outline
from evaluations.converting.parts import Part
from scenarios_app.spec.base import Row

ENDINGS: dict[str, Ending] = {
    "end_call": "hang_up",
    "cancel_transfer": "hang_up",
    "transfer_call": "transfer",
    "bridge_transfer": "transfer",
    "agent_swap": "transfer",
}
_CHANGING_NOTHING = ("extract_dynamic_variable", "press_digit")
_DESCRIBED_KINDS = ("custom", "code", "extract_dynamic_variable", *ENDINGS)


def add_tools(tools: Part, outline: Outline) -> list[str]:
    return [add_tool(tool, outline) for tool in tools.entries()]


def add_tool(tool: Part, outline: Outline) -> str:
    tool.skip("tool_id")
    kind = tool["type"].text() or "custom"
    if tool["variables"]:
        schema = _schema_of_variables(tool["variables"])
        outline.set_in_call.update(schema["properties"])
    else:
        schema = schema_of(tool["parameters"] or tool["input_schema"])
    outline.set_in_call.update(tool["response_variables"].members())
    name, description = tool["name"].text() or kind, tool["description"].text()
    name = outline.add_tool(name, description, schema, ENDINGS.get(kind), changes_nothing=kind in _CHANGING_NOTHING)
    if kind not in _DESCRIBED_KINDS and not schema:
        outline.note_unknown_arguments(name)
    return name


def _schema_of_variables(variables: Part) -> Row:
    properties: dict[str, Row] = {}
    required = []
    for variable in variables.entries():
        name, kind = variable["name"].text(), variable["type"].text()
        properties[name] = {
            "type": kind if kind in ("boolean", "number") else "string",
            "description": variable["description"].text(),
        }
        if choices := variable["choices"].texts():
            properties[name] |= {"enum": choices}
        if variable["required"].flag():
            required.append(name)
    return {"properties": properties, "required": required}
