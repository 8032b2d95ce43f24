"""Tools for a backend, from the definitions that a model is given: OpenAI's, Anthropic's or an MCP server's.

A definition says what a tool takes and not what it does, so each tool starts with a fixed reply.
"""

import re
from typing import Any, NamedTuple

from evaluations.core.tool_effects import words_of
from evaluations.facts.tools import guess_in_any_language
from scenarios_app.spec.base import BadInput, Row, parse
from scenarios_app.spec.fields import FIELD_TYPES
from scenarios_app.spec.schemas import DEFINITIONS, outline, standing_alone
from scenarios_app.spec.tools import LONGEST_DESCRIPTION, MOST_PARAMETERS, MOST_TOOLS, Parameter, Tool
from scenarios_app.spec.wording import listed

FIXED_REPLY = {"do": "reply", "result": {"ok": True}}
SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")
# By whole names, since `transfer_funds` ends no call.
CALL_ENDINGS = {
    "hang_up": re.compile(r"end (the )?call|hang ?up( call)?"),
    "transfer": re.compile(r"transfer (the )?call|transfer to (an? )?(human|agent|number|operator)( agents?)?"),
}
_CARRIED_KEYS = {"type", "function", "name", "title", "description", "strict", "annotations", *SCHEMA_KEYS}
_CARRIED_RULES = {"type", "properties", "required", "title", "description", "$schema", "$id", *DEFINITIONS}
_PLAIN_RULES = {"type", "enum", "title"}


class Converted(NamedTuple):
    """`notes` say, in sentences, what could not be carried over and what was guessed."""

    tools: list[Tool]
    notes: list[str]


def tools_from(document: Any) -> Converted:
    """`document` is one definition, a list of them, or a request or an answer that holds such a list."""
    definitions = _definitions_in(document)
    if len(definitions) > MOST_TOOLS:
        raise BadInput(f"There are {len(definitions):,} tools here, and a backend can have {MOST_TOOLS}. Remove some.")
    tools: dict[str, Tool] = {}
    notes = []
    for number, definition in enumerate(definitions, 1):
        try:
            tool, its_notes = _tool_from(definition)
        except BadInput as error:
            notes.append(f"{_label(definition, number)} was left out. {error.problems[0]}")
            continue
        if tools.setdefault(tool.name, tool) is tool:
            notes += [f"{tool.name}: {note}" for note in its_notes]
        else:
            notes.append(f"A second tool called {tool.name} was left out.")
    if not tools:
        raise BadInput(" ".join(["There is no tool here with a name and a schema for its arguments.", *notes[:3]]))
    return Converted(list(tools.values()), notes)


def _definitions_in(document: Any) -> list[Any]:
    match document:
        case {"tools": inner} | {"functions": inner} | {"result": inner}:
            return _definitions_in(inner)
        case list():
            return document
    return [document]


def _label(definition: Any, number: int) -> str:
    match definition:
        case {"function": {"name": str(name)}} | {"name": str(name)}:
            return name[:80]
    return f"Tool {number}"


def _tool_from(definition: Any) -> tuple[Tool, list[str]]:
    if not isinstance(definition, dict):
        raise BadInput("It is not an object, written {…}.")
    flat = definition | definition["function"] if isinstance(definition.get("function"), dict) else definition
    schema = next((flat[key] for key in SCHEMA_KEYS if flat.get(key) is not None), None)
    if schema is None and flat.get("type") not in (None, "function"):
        raise BadInput(f"It is of the type {str(flat['type'])[:80]}, and has no schema for its arguments.")
    if not (isinstance(name := flat.get("name"), str) and name.strip()):
        raise BadInput("It has no name.")
    hints = flat["annotations"] if isinstance(flat.get("annotations"), dict) else {}
    settings = {"effect": None} if hints.get("readOnlyHint") is True else {}
    tool, notes = tool_with(name, str(flat.get("description") or ""), schema or {}, settings)
    if others := [key for key in flat if key not in _CARRIED_KEYS and flat[key] is not None]:
        notes.append(f"Its {listed(others[:10])} could not be carried over.")
    return tool, notes


def tool_with(name: str, description: str, schema: Any, settings: Row) -> tuple[Tool, list[str]]:
    """`schema` is for all of its arguments. `settings` are keys of the tool that are known, and so are not guessed."""
    notes = []
    if (usable := re.sub(r"[^A-Za-z0-9_-]", "_", name.strip())[:64]) != name.strip():
        notes.append(f"It was called {name[:200]}, which model providers do not accept.")
    if len(description) > LONGEST_DESCRIPTION:
        notes.append(f"Its description was cut to {LONGEST_DESCRIPTION:,} characters.")
    words = " ".join(words_of(name))
    ending = next((kind for kind, names in CALL_ENDINGS.items() if names.fullmatch(words)), None)
    if ending and "ends_call" not in settings:
        notes.append(f"By its name, it is taken to {ending.replace('_', ' ')}, which ends the call.")
    guessed = guess_in_any_language(name)
    effect = None if guessed.writes is False else guessed.effect or "unknown"
    document = {
        "name": usable,
        "description": description[:LONGEST_DESCRIPTION],
        "parameters": _parameters(schema, notes),
        "steps": [FIXED_REPLY],
        "ends_call": ending,
        "effect": effect,
    }
    return parse(Tool, document | settings), notes


def _parameters(schema: Any, notes: list[str]) -> list[Parameter]:
    root = outline(schema)
    properties, required = root.get("properties") or {}, root.get("required") or []
    is_an_object = isinstance(schema, dict) and root.get("type", "object") == "object"
    if not (is_an_object and isinstance(properties, dict) and isinstance(required, list)):
        raise BadInput('Its schema must have the type "object", with "properties" and a list of those "required".')
    if len(properties) > MOST_PARAMETERS:
        raise BadInput(f"It has more than {MOST_PARAMETERS} arguments.")
    if rules := [key for key in root if key not in _CARRIED_RULES and root[key] is not False]:
        notes.append(f"What its schema says in {listed(rules[:10])} could not be carried over.")
    parameters = []
    for name, part in properties.items():
        alone = standing_alone(part if isinstance(part, dict) else {}, schema)
        parameters += _parameter({"name": name, "required": name in required}, alone, notes)
    return parameters


def _parameter(known: Row, schema: Row, notes: list[str]) -> list[Parameter]:
    name, description = known["name"][:80], str(schema.pop("description", None) or "")
    if len(description) > LONGEST_DESCRIPTION:
        notes.append(f"The description of {name} was cut to {LONGEST_DESCRIPTION:,} characters.")
    known = known | {"description": description[:LONGEST_DESCRIPTION]}
    try:
        anything = parse(Parameter, known | {"type": "any"})
    except BadInput as error:
        notes.append(f"The argument {name} was left out. {error.problems[0]}")
        return []
    try:
        parameter = parse(Parameter, known | {"schema": schema})
    except BadInput as error:
        notes.append(f"The argument {name} takes any value. {error.problems[0].message}")
        return [anything]
    choices = schema.get("enum", [])
    is_plain = schema.get("type") in tuple(FIELD_TYPES) and parameter.type not in ("list", "object")
    if parameter.type == "text" and parameter.required and not choices:
        return [parameter]  # it may be blank, as a second line of an address is, which a plain one may not
    if is_plain and set(schema) <= _PLAIN_RULES and not any(map(parameter.schema_faults, choices)):
        return [parse(Parameter, known | {"type": parameter.type, "choices": choices})]
    return [parameter]
