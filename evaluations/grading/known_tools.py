"""What tools do and act on, as a backend's steps show it or as a person has said."""

from collections.abc import Mapping

from evaluations.core.tool_effects import Effect, ToolEffect, words_of
from evaluations.facts.tools import guess_in_any_language
from scenarios_app.spec.base import Row
from scenarios_app.spec.tools import LONGEST_THING, Delete, Find, Get, Insert, Tool, ToolPurpose, Update


def effects_of(purposes: Mapping[str, ToolPurpose]) -> dict[str, ToolEffect]:
    return {
        name: ToolEffect(each.effect, each.thing or guess_in_any_language(name).thing, each.effect != "reads")
        for name, each in purposes.items()
    }


def described(tool: Tool | None) -> Row:
    """The fields of a `ToolCall` that a backend knows. It knows none for a tool that it does not have."""
    if not tool or (tool.effect == "unknown" and not tool.writes):
        return {}
    return {"writes": tool.writes, "effect": _effect(tool), "thing": _thing(tool)}


def _effect(tool: Tool) -> Effect | None:
    """None for a forwarded write whose author has not said which kind it is."""
    if not tool.writes:
        return "reads"
    if tool.forward:
        return tool.forward.effect
    if tool.effect and tool.effect != "unknown":
        return tool.effect
    steps = {step.do for step in tool.steps if isinstance(step, Insert | Update | Delete)}
    if steps == {"delete"}:
        return "cancels"
    # A new or changed row can stand for any act: a payment is inserted, and a cancellation updates a status.
    named = guess_in_any_language(tool.name)
    if named.writes:
        return named.effect
    return "creates" if "insert" in steps and "delete" not in steps else "changes"


def _thing(tool: Tool) -> str:
    if tool.forward and tool.forward.thing:
        return tool.forward.thing
    written = [step.table for step in tool.steps if isinstance(step, Insert | Update | Delete)]
    tables = written or [step.table for step in tool.steps if isinstance(step, Find | Get)]
    words = guess_in_any_language(tool.name).thing.split() + words_of(" ".join(tables))
    return " ".join(dict.fromkeys(words))[:LONGEST_THING]
