"""The {{variables}} in an agent's prompt, which each scenario's context fills.

Only a name is a variable, with or without a default: {{name | default: "there"}}. JSON and a template's other
expressions stay as they are. So does a variable after a backslash.
"""

import json
import re
from typing import Any

from scenarios_app.spec.base import Row
from scenarios_app.spec.files import json_value

_VARIABLE = re.compile(
    r"(?P<escape>\\)?\{\{\s*+(?P<name>[^\W\d][\w.-]*+(?: [\w.-]++)*+)\s*+"
    r'(?:\|\s*+default:\s*+(?P<default>"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-f]{4})*+")\s*+)?\}\}'
)


def unfilled(prompt: str, context: Row) -> list[str]:
    """The names that have no value."""
    needed = (found for found in _VARIABLE.finditer(prompt) if not (found["escape"] or found["default"]))
    names = dict.fromkeys(found["name"] for found in needed)
    return [name for name in names if _value(name, context) is None]


def filled(prompt: str, context: Row) -> str:
    """A value is never read for variables of its own. A variable with no value or default is left."""

    def replacement(found: re.Match[str]) -> str:
        if found["escape"]:
            return found[0].removeprefix(found["escape"])
        value = _value(found["name"], context)
        if value is None:
            return json_value(found["default"]) if found["default"] else found[0]
        return as_written(value)

    return _VARIABLE.sub(replacement, prompt)


def with_defaults(prompt: str, defaults: Row) -> str:
    """Each variable that has a value here is given it as its default."""

    def replacement(found: re.Match[str]) -> str:
        value = _value(found["name"], defaults)
        if found["escape"] or value is None:
            return found[0]
        default = json.dumps(as_written(value), ensure_ascii=False)
        return "{{" + f"{found['name']} | default: {default}" + "}}"

    return _VARIABLE.sub(replacement, prompt)


def as_written(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _value(name: str, context: Row) -> Any:
    """`customer.name` is either a key itself, or the way into an object."""
    if name in context:
        return context[name]
    value: Any = context
    for key in name.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value
