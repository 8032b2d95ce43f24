"""JSON Schemas of tool arguments: checking one, and checking a value against it. Nothing is ever fetched."""

import json
from collections.abc import Callable
from datetime import datetime, time
from functools import lru_cache, partial
from itertools import count, islice
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from scenarios_app.spec.base import Problem, Row

if TYPE_CHECKING:
    from jsonschema_rs import Validator

FAULTS_TOLD = 5
LONGEST_FAULT = 300
MOST_HOPS = 5
MOST_PARTS_WRITTEN_OUT = 2000
DEFINITIONS = ("$defs", "definitions")
_SCHEMAS_BY_NAME = ("properties", "patternProperties", "dependentSchemas", *DEFINITIONS)
_PLAIN_DATA = ("const", "default", "enum", "examples")


def _is_read_by(reader: Callable[[str], object], text: str) -> bool:
    try:
        reader(text)
    except ValueError:
        return False
    return True


# The standard insists on seconds and a time zone. Real tools do not, and an agent must not fail for leaving them out.
_FORMATS: dict[str, Callable[[str], bool]] = {
    "date-time": partial(_is_read_by, datetime.fromisoformat),
    "time": partial(_is_read_by, time.fromisoformat),
}


def validator_of(schema: Row) -> "Validator":
    """Raises ValueError for a schema that is not valid, or that refers to another document."""
    return _validator(json.dumps(schema))


@lru_cache(maxsize=1024)
def _validator(schema: str) -> "Validator":
    import jsonschema_rs

    try:
        return jsonschema_rs.validator_for(schema, offline=True, validate_formats=True, formats=_FORMATS)
    except jsonschema_rs.ValidationError as error:
        if isinstance(error.kind, jsonschema_rs.ValidationErrorKind.Referencing):
            mend = "A $ref must point to a part of this schema, since nothing is fetched"
            raise ValueError(f"{mend}. {error.message[:LONGEST_FAULT]}") from None
        fault = Problem(tuple(error.instance_path), error.message[:LONGEST_FAULT])
        raise ValueError(f"This is not a valid JSON Schema. {fault}") from None


def value_faults(validator: "Validator", name: str, value: Any) -> list[str]:
    """Each names its place, as in `items[0].quantity: 0 is less than the minimum of 1`."""
    try:
        errors = [] if validator.is_valid(value) else list(islice(validator.iter_errors(value), FAULTS_TOLD))
    except ValueError:
        return [f"{name} holds something that is not valid JSON"]
    return [str(Problem((name, *error.instance_path), _shortened(error.message))) for error in errors]


def _shortened(fault: str) -> str:
    """It starts with the value, which can be long, and ends with the rule."""
    return fault if len(fault) <= LONGEST_FAULT else f"{fault[:60]}…{fault[60 - LONGEST_FAULT :]}"


def outline(schema: Any) -> Row:
    """A schema as a form or a sentence sees it: past a reference to one of its definitions, and without its null."""
    for _ in range(MOST_HOPS):
        schema = _without_null(schema)
        reference = str(schema.get("$ref"))
        if not reference.startswith(tuple(f"#/{key}/" for key in DEFINITIONS)):
            break
        schema = _followed(schema, schema)
    return schema


def with_definitions(part: Any, whole: Row) -> Row:
    """A part of a schema, along with the definitions that it may refer to."""
    definitions = {key: whole[key] for key in DEFINITIONS if key in whole}
    return (part if isinstance(part, dict) else {}) | definitions


def _followed(schema: Row, root: Row) -> Row:
    """What its `$ref` points to, with its other keys laid over that."""
    target: Any = root
    for step in unquote(schema["$ref"]).split("/")[1:]:
        key = step.replace("~1", "/").replace("~0", "~")
        target = target.get(key) if isinstance(target, dict) else None
    others = {key: part for key, part in schema.items() if key != "$ref"}
    return (target if isinstance(target, dict) else {}) | others


def _without_null(schema: Any) -> Row:
    """A schema that says "this or null" in either of the usual ways, as just this."""
    if not isinstance(schema, dict):
        return {}
    if isinstance(kinds := schema.get("type"), list):
        others = [kind for kind in kinds if kind != "null"]
        return schema | {"type": others[0]} if len(others) == 1 else schema
    if isinstance(options := schema.get("anyOf"), list):
        others = [option for option in options if option != {"type": "null"}]
        if len(others) == 1 and isinstance(others[0], dict):
            return others[0] | {key: part for key, part in schema.items() if key != "anyOf"}
    return schema


def with_parts(schema: Row, change: Callable[[Any], Any]) -> Row:
    """`schema` with `change` applied to each of the schemas directly inside it."""
    changed = dict(schema)
    for key, part in schema.items():
        if key in _SCHEMAS_BY_NAME and isinstance(part, dict):
            changed[key] = {name: change(each) for name, each in part.items()}
        elif key not in _PLAIN_DATA:
            changed[key] = [change(each) for each in part] if isinstance(part, list) else change(part)
    return changed


def moved_to(pointer: str, schema: Any) -> Any:
    """`schema` as it must be written at `pointer` in a larger one, for its references to mean the same."""
    if not isinstance(schema, dict) or "$id" in schema:
        return schema
    moved = with_parts(schema, lambda part: moved_to(pointer, part))
    reference = str(schema.get("$ref"))
    if reference == "#" or reference.startswith("#/"):
        moved["$ref"] = pointer + reference.removeprefix("#")
    return moved


def standing_alone(part: Row, root: Row) -> Row:
    """A part of `root` as a schema of its own. What it refers to is written out, unless that would have no end."""
    parts = count()

    def written_out(schema: Any) -> Any:
        if not isinstance(schema, dict):
            return schema
        if next(parts) > MOST_PARTS_WRITTEN_OUT:
            raise RecursionError
        if str(schema.get("$ref")).startswith("#"):
            return written_out(_followed(schema, root))
        return with_parts({key: each for key, each in schema.items() if key not in DEFINITIONS}, written_out)

    try:
        return written_out(part)
    except RecursionError:
        whole = {key: each for key, each in root.items() if key not in ("$id", "$schema")}
        return moved_to("#/$defs/arguments", part) | {"$defs": {"arguments": moved_to("#/$defs/arguments", whole)}}
