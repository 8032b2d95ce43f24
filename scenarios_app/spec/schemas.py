"""JSON Schemas of tool arguments: checking one, and checking a value against it. Nothing is ever fetched."""

import json
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from scenarios_app.spec.base import Problem, Row

if TYPE_CHECKING:
    from jsonschema_rs import Validator

FAULTS_TOLD = 5
LONGEST_FAULT = 300
_SCHEMAS_BY_NAME = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
_PLAIN_DATA = ("const", "default", "enum", "examples")


def validator_of(schema: Row) -> "Validator":
    """Raises ValueError for a schema that is not valid, or that refers to another document."""
    return _validator(json.dumps(schema))


@lru_cache(maxsize=1024)
def _validator(schema: str) -> "Validator":
    import jsonschema_rs

    try:
        return jsonschema_rs.validator_for(schema, offline=True, validate_formats=True)
    except jsonschema_rs.ValidationError as error:
        if isinstance(error.kind, jsonschema_rs.ValidationErrorKind.Referencing):
            mend = "A $ref must point to a part of this schema, since nothing is fetched"
            raise ValueError(f"{mend}. {error.message[:LONGEST_FAULT]}") from None
        fault = Problem(tuple(error.instance_path), error.message[:LONGEST_FAULT])
        raise ValueError(f"This is not a valid JSON Schema. {fault}") from None


def value_faults(validator: "Validator", name: str, value: Any) -> list[str]:
    """Each names its place, as in `items[0].quantity: 0 is less than the minimum of 1`."""
    if validator.is_valid(value):
        return []
    errors = zip(range(FAULTS_TOLD), validator.iter_errors(value), strict=False)
    return [str(Problem((name, *error.instance_path), error.message[-LONGEST_FAULT:])) for _, error in errors]


def without_null(schema: Any) -> Row:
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
