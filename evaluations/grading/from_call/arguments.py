"""The arguments that a call gave or a metric asks for, as a backend's tool can take them."""

import re
from typing import Any

from evaluations.core.timeline import ToolUse
from evaluations.grading.from_call.stand_ins import StandIns
from scenarios_app.spec.values import matcher_of

_TYPES = {str: "text", bool: "boolean", int: "integer", float: "number"}


def plain_name(name: str) -> str:
    return re.sub(r"[^\w-]", "_", name, flags=re.ASCII)[:64] or "_"


def given_in(use: ToolUse, mask: StandIns) -> dict[str, Any]:
    return mask({name: value for name, value in use.call.args.items() if type(value) in _TYPES and str(value).strip()})


def examples_in(wanted: Any) -> list[Any]:
    """The plain values that an expected value names."""
    match matcher_of(wanted):
        case "$one_of", choices:
            return [example for choice in choices for example in examples_in(choice)]
        case "$range", bounds:
            return [example for bound in bounds.values() for example in examples_in(bound)]
        case "$date", day:
            return [day]
        case None, _:
            return [] if wanted is None else [wanted]
    return []


def is_nested(wanted: Any) -> bool:
    return any(type(example) not in _TYPES for example in examples_in(wanted))


def type_for(values: list[Any]) -> str:
    types = {_TYPES[type(value)] for value in values}
    if len(types) == 1:
        return types.pop()
    return "number" if types == {"integer", "number"} else "text"


def asked_for(metric: Any, mask: StandIns) -> dict[str, Any]:
    """A metric's arguments, with the stand-ins that the caller now says."""
    args = {plain_name(name): value for name, value in metric.args.items() if not is_nested(value)}
    return args | mask({name: value for name, value in args.items() if matcher_of(value)[0] in (None, "$one_of")})
