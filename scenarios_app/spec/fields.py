"""The types of columns and tool arguments."""

import re
from datetime import date, time
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from scenarios_app.spec.base import Name, Problem, Row, Spec, faults
from scenarios_app.spec.schemas import outline, validator_of, value_faults, with_definitions
from scenarios_app.spec.values import as_number, show

FieldType = Literal["text", "integer", "number", "boolean", "date", "time", "list", "object", "any"]
TYPE_HINTS = {
    "text": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "date": "a date like 2026-10-14",
    "time": "a 24-hour time like 20:00",
    "list": "a list",
    "object": "an object",
    "any": "any value",
}
NESTED_TYPES: dict[FieldType, type] = {"list": list, "object": dict, "any": object}
FIELD_TYPES: dict[str, FieldType] = {
    "string": "text",
    "integer": "integer",
    "number": "number",
    "boolean": "boolean",
    "array": "list",
    "object": "object",
}
LARGEST_NUMBER = 10**18


def field_type(schema: Row) -> FieldType:
    """The type of column that holds all that the schema allows. A null counts as leaving the value out."""
    schema = outline(schema)
    kind = schema.get("type")
    if kind == "string" and schema.get("format") == "date":
        return "date"
    return FIELD_TYPES.get(kind, "any") if isinstance(kind, str) else "any"


def _usable_schema(schema: Row) -> Row:
    validator_of(schema)
    return schema


class TypedField(Spec):
    """With a `schema`, which is any JSON Schema, the `type` follows from it."""

    model_config = ConfigDict(serialize_by_alias=True)

    name: Name
    type: FieldType = "text"
    shape: Annotated[Row, AfterValidator(_usable_schema)] | None = Field(None, alias="schema")

    @model_validator(mode="before")
    @classmethod
    def _type_from_schema(cls, data: Any) -> Any:
        if not (isinstance(data, dict) and isinstance(data.get("schema"), dict)):
            return data
        kind = field_type(data["schema"])
        if data.get("type", kind) != kind:
            raise faults(Problem(("type",), "Give a type or a schema, not both."))
        return data | {"type": kind}

    def schema_faults(self, value: Any) -> list[str]:
        return [] if self.shape is None else value_faults(validator_of(self.shape), self.name, value)

    @property
    def part_names(self) -> list[str]:
        """The keys of an object, as far as its schema names them."""
        return list(outline(self.shape).get("properties", ()))

    @property
    def takes_other_keys(self) -> bool:
        """Only where the schema says so, since a key that it does not name is more often misspelt than meant."""
        schema = outline(self.shape)
        widening = ("patternProperties", "allOf", "anyOf", "oneOf", "if", "$ref")
        return schema.get("additionalProperties", False) is not False or any(key in schema for key in widening)

    def part(self, key: str | int) -> "TypedField":
        """What this list holds at an index, or this object under a key. Where the schema is silent, anything."""
        schema = outline(self.shape)
        if isinstance(key, str):
            name, inner = key, schema.get("properties", {}).get(key)
        else:
            name, inner = f"each of {self.name}", None if "prefixItems" in schema else schema.get("items")
        inner = outline(with_definitions(inner, schema))
        return TypedField.model_construct(name=name, type=field_type(inner), shape=inner)

    def typed(self, value: Any) -> Any:
        """`value` in this field's own type. It accepts only what the grader would also call equal."""
        if self.type in NESTED_TYPES and isinstance(value, NESTED_TYPES[self.type]):
            return value
        number = as_number(value)
        try:
            if self.type == "text" and type(value) in (str, int, float):
                return str(value)
            if self.type == "boolean" and isinstance(value, bool):
                return value
            if self.type in ("integer", "number") and number is not None and abs(number) < LARGEST_NUMBER:
                if number == int(number):
                    return int(number)
                if self.type == "number":
                    return float(number)
            if self.type == "date" and re.fullmatch(r"\d{4}-\d\d-\d\d", text := str(value).strip()):
                return date.fromisoformat(text).isoformat()
            if self.type == "time" and re.fullmatch(r"\d\d:\d\d", text := str(value).strip()):
                return time.fromisoformat(text).isoformat("minutes")
        except ValueError:
            pass
        raise ValueError(f"{self.name} must be {TYPE_HINTS[self.type]}, not {show(value)}")
