"""The {{variables}} in an agent's prompt, which each scenario's context fills.

Only a name is a variable, so JSON and a template's expressions stay as they are. So does a name after a backslash.
"""

import json
import re
from typing import Any

from scenarios_app.spec.base import Row

_VARIABLE = re.compile(r"(?P<escape>\\)?\{\{\s*+(?P<name>[^\W\d][\w.-]*+(?: [\w.-]++)*+)\s*\}\}")


def unfilled(prompt: str, context: Row) -> list[str]:
    """The names that have no value."""
    names = dict.fromkeys(found["name"] for found in _VARIABLE.finditer(prompt) if not found["escape"])
    return [name for name in names if _value(name, context) is None]


def filled(prompt: str, context: Row) -> str:
    """A value is never read for variables of its own. A variable with no value is left."""

    def replacement(found: re.Match[str]) -> str:
        if found["escape"]:
            return found[0].removeprefix(found["escape"])
        value = _value(found["name"], context)
        if value is None:
            return found[0]
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    return _VARIABLE.sub(replacement, prompt)


def _value(name: str, context: Row) -> Any:
    """`customer.name` is either a key itself, or the way into an object."""
    if name in context:
        return context[name]
    value: Any = context
    for key in name.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value
