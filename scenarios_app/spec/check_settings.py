"""A metric's settings as forms, sheets and the fit to a backend need them, all read from its class."""

from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, NamedTuple

from scenarios_app.spec.base import Row
from scenarios_app.spec.metrics import SCORECARD_FIELDS, Metric, library

Control = Literal[
    "text", "integer", "number", "boolean", "choice", "lines", "pairs", "words", "phrases", "tool", "tools", "arguments"
]
LIST_CONTROLS = ("lines", "phrases", "tools")
CONTROL_OF_TYPE: dict[str, Control] = {
    "integer": "integer",
    "number": "number",
    "boolean": "boolean",
    "array": "lines",
    "object": "pairs",
}


class Setting(NamedTuple):
    """A setting inside another is named like "rubric.score_1". It shows `only_if` a setting has a given value."""

    name: str
    control: Control
    label: str
    help: str
    default: Any
    choices: list[Any]
    rows: int | None
    only_if: list[str] | None


@cache
def settings_of(model: type[Metric]) -> list[Setting]:
    return list(_settings(schema_of(model), "", None))


def controls_of(kind: Any) -> dict[str, Control]:
    """By setting. An unknown kind has none."""
    model = library().check_classes().get(kind)
    return {setting.name: setting.control for setting in settings_of(model)} if model else {}


def schema_of(model: type[Metric]) -> Row:
    """Its JSON Schema with no references, so that it can stand inside any other."""
    schema = model.model_json_schema()
    return _inlined(schema, schema.pop("$defs", {}))


def _inlined(part: Any, definitions: Row) -> Any:
    if isinstance(part, list):
        return [_inlined(each, definitions) for each in part]
    if not isinstance(part, dict):
        return part
    own = {key: _inlined(value, definitions) for key, value in part.items() if key != "$ref"}
    if "$ref" not in part:
        return own
    name = part["$ref"].rpartition("/")[2]
    others = {key: value for key, value in definitions.items() if key != name}  # a model may hold itself
    return _inlined(definitions.get(name, {}), others) | own


def _settings(schema: Row, prefix: str, only_if: list[str] | None) -> Iterator[Setting]:
    for name, stated in schema["properties"].items():
        if not prefix and name in ("kind", *SCORECARD_FIELDS):
            continue
        setting = {**stated.get("anyOf", [{}])[0], **stated}
        if "properties" in setting:
            yield from _settings(setting, f"{prefix}{name}.", setting.get("only_if"))
            continue
        choices = setting.get("enum", [])
        control = "choice" if choices else CONTROL_OF_TYPE.get(setting.get("type", ""), "text")
        yield Setting(
            name=prefix + name,
            control=setting.get("control", control),
            label=setting.get("title", name),
            help=setting.get("description", ""),
            default=setting.get("default"),
            choices=["", *choices] if choices and setting.get("default") is None else choices,
            rows=setting.get("rows"),
            only_if=only_if,
        )
