"""A backend whose tools answer as one test's mocks say."""

from evaluations.connectors.variables import as_written
from evaluations.converting.suites.cases import Mock
from evaluations.grading.tool_definitions import FIXED_REPLY, tool_with
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import Row, parse
from scenarios_app.spec.tools import Tool

NO_MATCH = {"do": "refuse", "message": "The test has no answer for these arguments."}


def mocked_backend(name: str, mocks: list[Mock], base: Backend | None) -> Backend:
    """A copy of the agent's backend `base`, or else one that has only the mocked tools."""
    tools = {tool.name: tool.document() for tool in base.tools} if base else {}
    by_tool: dict[str, list[Mock]] = {}
    for mock in mocks:
        by_tool.setdefault(mock.tool, []).append(mock)
    for tool_name, its_mocks in by_tool.items():
        known = base.tool.get(tool_name) if base else None
        tool = known or tool_with(tool_name, "", {}, {})[0]
        tools[tool.name] = _mocked(tool, its_mocks)
    return parse(Backend, (base.document() if base else {}) | {"name": name, "tools": list(tools.values())})


def _mocked(tool: Tool, mocks: list[Mock]) -> Row:
    document = tool.document()
    named = {parameter.name for parameter in tool.parameters}
    missing = dict.fromkeys(name for mock in mocks for name in mock.args if name not in named)
    added = [{"name": name, "type": "any", "required": False} for name in missing]
    steps = [_step(mock) for mock in mocks if mock.args]
    for_any_call = [_step(mock) for mock in mocks if not mock.args]
    steps += for_any_call[:1] or [NO_MATCH]
    if tool.writes and not tool.effect:  # the steps that showed it are gone
        document["effect"] = (tool.forward and tool.forward.effect) or "unknown"
    return document | {"parameters": [*document.get("parameters", []), *added], "guards": [], "steps": steps}


def _step(mock: Mock) -> Row:
    when = [{"arg": name, "value": value} for name, value in mock.args.items()]
    has_answer = mock.answer not in (None, "", {})
    if not mock.succeeds:
        return {"do": "refuse", "when": when, "message": as_written(mock.answer) if has_answer else "It failed."}
    return {"do": "reply", "when": when, "result": mock.answer if has_answer else FIXED_REPLY["result"]}
