"""What an agent can act through, and which of those things a test can redirect.

Retell lets a call change nothing about a tool but the variables in it. So a function can be redirected only if its
address starts with one, and all the functions that share a variable are redirected together or not at all.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from evaluations.connectors.retell.document import COMPONENT_ID, all_in, engine_of, fields_in, shared_component_ids
from evaluations.sources.shared.payloads import dig
from scenarios_app.spec.base import Row

# These touch nothing but the call itself. Any kind that is not named here is unsafe.
HARMLESS_TOOLS = ("end_call", "press_digit", "extract_dynamic_variable", "adjust_voice_speed")
HARMLESS_NODES = ("conversation", "branch", "end", "press_digit", "extract_dynamic_variables")
HOLDING_NODES = ("subagent", "function", "component")  # what they hold or name is judged by itself
TRANSFER = "transfer_call"
USUAL_TIMEOUT_MS = 120_000
_ADDRESS = re.compile(r"\{\{\s*(?P<variable>[A-Za-z_][\w-]*)\s*\}\}(?P<rest>.*)", re.DOTALL | re.ASCII)
_ONE_PART = re.compile(r"/[\w-]+", re.ASCII)


@dataclass(frozen=True)
class Function:
    """A custom function whose address is `variable` and then `rest`."""

    document: Row
    variable: str
    rest: str

    @property
    def name(self) -> str:
        return _name_of(self.document)

    @property
    def route(self) -> str:
        """The last part of its address in a test."""
        return self.rest.removeprefix("/") or self.variable

    @property
    def has_bare_arguments(self) -> bool:
        return bool(self.document.get("args_at_root"))

    @property
    def most_retries(self) -> int:
        return self.document.get("max_retry") or 0

    @property
    def timeout_seconds(self) -> float:
        return (self.document.get("timeout_ms") or USUAL_TIMEOUT_MS) / 1000

    def declares(self, argument: str) -> bool:
        return dig(self.document, "parameters", "properties", argument) is not None

    def variable_for(self, tools_url: str) -> str:
        return tools_url if self.rest else f"{tools_url}/{self.route}"


class AgentTools:
    """`can_mock` is for the playground, which can be given a fixed answer in place of a transfer."""

    def __init__(self, agent: Row, *, can_mock: bool) -> None:
        self._agent = agent
        self._tools, self._nodes = all_in(agent, "tools"), all_in(agent, "nodes")
        self._templated = [function for tool in self._tools if (function := _templated(tool))]
        self.address_variables = {function.variable for function in self._templated}
        self.mocked = self.named(TRANSFER) if can_mock else set()
        self._obstacles = dict(self._find_obstacles())

    def named(self, *kinds: str) -> set[str]:
        return {each["name"] for each in (*self._tools, *self._nodes) if each.get("type") in kinds and each.get("name")}

    def redirectable(self, among: Collection[str] | None = None) -> list[Function]:
        """With `among`, only those whose variable serves no function of another name."""
        barred = set(self._obstacles)
        if among is not None:
            barred |= {function.variable for function in self._templated if function.name not in among}
        return [function for function in self._templated if function.variable not in barred]

    def beyond_redirection(self) -> list[str]:
        """All that could act for real in a test, in words that the agent's owner would know."""
        found = [self._described(tool) for tool in self._tools if self._is_unsafe(tool)]
        for node in self._nodes:
            if node.get("type") not in (*HARMLESS_NODES, *HOLDING_NODES) and not self._is_mocked(node):
                found.append(f'the {node.get("type") or "unknown"} node "{node.get("name") or node.get("id")}"')
        found += [f'the MCP server "{_name_of(server)}"' for server in all_in(self._agent, "mcps")]
        if not engine_of(self._agent):
            found.append("the custom LLM, with any tools of its own,")
        return [*found, *self._unread()]

    def _is_unsafe(self, tool: Row) -> bool:
        if function := _templated(tool):
            return function.variable in self._obstacles
        return tool.get("type") not in HARMLESS_TOOLS and not self._is_mocked(tool)

    def _is_mocked(self, tool: Row) -> bool:
        return tool.get("type") == TRANSFER and tool.get("name") in self.mocked

    def _described(self, tool: Row) -> str:
        if function := _templated(tool):
            return f"{function.name} ({self._obstacles[function.variable]})"
        if tool.get("type") == "custom":
            return f"{_name_of(tool)} (its address does not start with a variable)"
        return f"{_name_of(tool)} (a tool of the kind {tool.get('type') or 'unknown'})"

    def _find_obstacles(self) -> Iterator[tuple[str, str]]:
        """Each variable that cannot redirect its functions, with the reason."""
        sharing: defaultdict[str, list[Function]] = defaultdict(list)
        for function in self._templated:
            sharing[function.route].append(function)
        set_in_call = set(_variables_set_by(self._agent))
        bare = {function.variable for function in self._templated if not function.rest}
        for function in self._templated:
            name, variable = function.name, function.variable
            if variable in set_in_call:
                yield variable, f"the agent can change {variable} during a call"
            elif (function.document.get("method") or "POST") != "POST":
                yield variable, f"{name} does not use POST"
            elif function.rest and (variable in bare or not _ONE_PART.fullmatch(function.rest)):
                yield variable, f"the address of {name} must be a base that is in {variable} and one more part"
            elif function.has_bare_arguments and any(each.name != name for each in sharing[function.route]):
                yield variable, f"{name} sends only its arguments to an address that another function has"
            elif function.document in (self._agent.get("post_session_tools") or ()):
                yield variable, f"{name} runs after the call is over"

    def _unread(self) -> Iterator[str]:
        """What a node names, and the document lacks."""
        tool_ids = {tool.get("tool_id") for tool in self._tools}
        for node in self._nodes:
            for tool_id in filter(None, [node.get("tool_id"), *(node.get("tool_ids") or ())]):
                if tool_id not in tool_ids:
                    yield f'the tool "{tool_id}" (which could not be read)'
        component_ids = {component.get(COMPONENT_ID) for component in all_in(self._agent, "components")}
        for component_id in shared_component_ids(self._agent) - component_ids:
            yield f'the component "{component_id}" (which could not be read)'


def _name_of(tool: Row) -> str:
    return str(tool.get("name") or tool.get("type") or "a tool with no name")


def _templated(tool: Row) -> Function | None:
    address = _ADDRESS.fullmatch(str(tool.get("url")).strip())
    return Function(tool, address["variable"], address["rest"]) if address and tool.get("type") == "custom" else None


def _variables_set_by(agent: Row) -> Iterator[str]:
    for key, value in fields_in(agent):
        if key == "response_variables":
            yield from value or ()
    for variable in all_in(agent, "variables"):
        yield _name_of(variable)
    for edge in all_in(agent, "edges"):
        yield from dig(edge, "parameters", "properties") or ()
