"""The tools of an ElevenLabs agent, whether they stand in its document or in their own."""

from collections.abc import Sequence

from evaluations.converting.agents.arguments import object_of, schema_of
from evaluations.converting.agents.outline import Ending, Outline
from evaluations.converting.parts import Part
from scenarios_app.spec.base import Row

_ENDINGS: dict[str, Ending] = {
    "end_call": "hang_up",
    "voicemail_detection": "hang_up",
    "transfer_to_number": "transfer",
    "transfer_to_agent": "transfer",
}
_CHANGING_NOTHING = ("language_detection", "skip_turn", "play_keypad_touch_tone")
_DESCRIBED_KINDS = ("", "webhook", "client")


def add_tools_of(prompt: Part, outline: Outline, more: Sequence[Part] = ()) -> list[str]:
    """The API repeats under `tools` those that it names by id. `more` are written out elsewhere."""
    inline = [*prompt["tools"].entries(), *more]
    ids = prompt["tool_ids"].entries()
    own = [tool for tool in inline if tool["type"].value != "system"]
    if len(own) >= len(ids) and not any(map(outline.has_document, ids)) and prompt["tool_ids"].take():
        outline.notes.append("The tools that are named by id are taken to be those that are written out.")
        ids = []
    names = [*add_tools_by_id(ids, outline), *(add_tool(tool, outline) for tool in inline)]
    for kind, tool in prompt["built_in_tools"].members().items():
        if isinstance(tool.value, dict):  # an empty one is on, with its defaults
            names.append(add_tool(tool, outline, built_in=kind))
    return names


def add_tools_by_id(ids: list[Part], outline: Outline) -> list[str]:
    return [add_tool(tool, outline) for each in ids if (tool := outline.find("tool", each))]


def add_tool(document: Part, outline: Outline, built_in: str = "") -> str:
    document.skip("id", "access_info", "usage_stats")
    tool = document["tool_config"] or document
    kind, name = tool["type"].text(), tool["name"].text()
    if kind == "system" or built_in:
        kind = tool["params"]["system_tool_type"].text() or built_in or name
    descriptions = [tool["description"].text()]
    descriptions += [transfer["condition"].text() for transfer in tool["params"]["transfers"].entries()]
    outline.set_in_call.update(str(each["dynamic_variable"].value) for each in tool["assignments"].entries())
    schema = _arguments(tool)
    name, description = name or kind, " ".join(filter(None, descriptions))
    name = outline.add_tool(name, description, schema, _ENDINGS.get(kind), changes_nothing=kind in _CHANGING_NOTHING)
    if kind not in (*_DESCRIBED_KINDS, *_ENDINGS) and not schema["properties"]:
        outline.note_unknown_arguments(name)
    return name


def _arguments(tool: Part) -> Row:
    """The model gives a webhook's path, query and body as one set of arguments."""
    api = tool["api_schema"]
    in_path = object_of(api["path_params_schema"], Part(None))
    in_path["required"] = list(in_path["properties"])
    schemas = [in_path]
    for part in (
        api["query_params_schema"],
        api["request_body_schema"],
        tool["parameters"] or tool["mcp_input_schema"],
    ):
        schemas.append(object_of(part, Part(None)) if isinstance(part.value, list) else schema_of(part))
    return {
        "properties": {name: each for schema in schemas for name, each in schema.get("properties", {}).items()},
        "required": [name for schema in schemas for name in schema.get("required", [])],
    }
