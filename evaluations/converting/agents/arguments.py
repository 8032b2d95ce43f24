"""The JSON Schema of the arguments that the model gives a tool, from the platforms' dialects of it."""

from evaluations.converting.parts import Part
from scenarios_app.spec.base import Row
from scenarios_app.spec.schemas import DEFINITIONS

# A default or an example is not among these, since it can be a key.
_RULES = (
    *("type", "title", "description", "enum", "format", "pattern", "$ref", "uniqueItems", "multipleOf"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength", "minItems", "maxItems"),
)
_CHOICES = {"anyOf": "anyOf", "any_of": "anyOf", "oneOf": "anyOf", "allOf": "allOf"}
_FIXED_VALUES = ("const", "value", "constant_value", "dynamic_variable")
_HIDING_FLAGS = ("is_system_provided", "is_omitted")


def schema_of(part: Part) -> Row:
    schema = {key: part[key].take() for key in _RULES if part[key]}
    if part["items"]:
        schema["items"] = schema_of(part["items"])
    for key, ours in _CHOICES.items():
        if part[key]:
            schema[ours] = [schema_of(choice) for choice in part[key].entries()]
    for key in DEFINITIONS:
        if part[key]:
            schema[key] = {name: schema_of(each) for name, each in part[key].members().items()}
    if part["properties"]:
        schema |= object_of(part["properties"], part["required"])
    if part["additionalProperties"].value is False:
        schema["additionalProperties"] = part["additionalProperties"].take()
    return schema


def object_of(properties: Part, required: Part) -> Row:
    """A property that the platform fills in is left out, since the model never sees it and it may hold a key."""
    if isinstance(properties.value, list):  # as ElevenLabs' dashboard writes them
        named = {str(each["id"].value): each for each in properties.entries()}
    else:
        named = properties.members()
    named = {name: each for name, each in named.items() if not _is_filled_in(each)}
    needed = set(required.texts()) | {name for name, each in named.items() if each["required"].flag()}
    for each in named.values():
        each.skip("id", "value_type", *_HIDING_FLAGS)
    return {
        "properties": {name: schema_of(each) for name, each in named.items()},
        "required": [name for name in named if name in needed],
    }


def _is_filled_in(part: Part) -> bool:
    return any(part[key] for key in _FIXED_VALUES) or any(part[key].value is True for key in _HIDING_FLAGS)
