"""What every platform's agent comes down to: a prompt, steps, tools and variables."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from evaluations.converting.names import as_name
from evaluations.converting.parts import Part
from evaluations.grading.tool_definitions import tool_with
from scenarios_app.spec.base import BadInput, Row
from scenarios_app.spec.tools import MOST_TOOLS, Tool
from scenarios_app.spec.wording import quoted

Ending = Literal["hang_up", "transfer"]
ID_KEYS = ("id", "llm_id", "conversation_flow_id", "conversation_flow_component_id")


class Edge(NamedTuple):
    """With no `condition`, it is taken once the step is done."""

    target: str
    condition: str = ""


@dataclass
class Step:
    """A state, a node or a member of a squad. Edges name it by its `key`."""

    key: str
    title: str = ""
    instructions: list[str] = field(default_factory=list)
    tools: list[str] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)

    def call(self, tool: str) -> None:
        if tool:
            self.instructions.append(f"Call the tool {tool}.")


class Outline:
    """A format's module fills this in. `related` are the documents that the agent's own may name by id."""

    def __init__(self, related: list[Part]) -> None:
        self.name = ""
        self.model = ""
        self.language = ""
        self.instructions: list[str] = []
        self.first_speaker: Literal["caller", "agent"] = "agent"
        self.steps: list[Step] = []
        self.first_step = ""
        self.tools: dict[str, Tool] = {}
        self.defaults: Row = {}
        self.set_in_call: set[str] = set()  # variables that a tool or a step fills
        self.compared: list[str] = []  # variables that decide which step comes next
        self.own_variables: re.Pattern[str] | None = None  # those that the platform gives to every call
        self.notes: list[str] = []
        self.without_ids = [each for each in related if not any(each[key] for key in ID_KEYS)]
        self._related = {str(each[key].value): each for each in related for key in ID_KEYS if each[key]}

    def is_filled_later(self, variable: str) -> bool:
        """By the platform, so that no test of its own would give it a value."""
        return variable in self.set_in_call or bool(self.own_variables and self.own_variables.fullmatch(variable))

    def read_language(self, code: Part) -> None:
        """English needs no word in the prompt."""
        if isinstance(code.value, str) and code.value.partition("-")[0] not in ("en", "multi"):
            self.language = code.text()

    def has_document(self, reference: Part) -> bool:
        return str(reference.value) in self._related

    def find(self, kind: str, reference: Part) -> Part | None:
        """The related document with this id. That there is none is noted."""
        if not (wanted := reference.text()):
            return None
        if wanted not in self._related:
            self.notes.append(f"The {kind} {quoted(wanted)} was left out, since only its id is here. Add its file.")
        return self._related.get(wanted)

    def add_tool(
        self,
        name: str,
        description: str,
        schema: Row | None = None,
        ending: Ending | None = None,
        *,
        changes_nothing: bool = False,
    ) -> str:
        """It gets a fixed reply, so no address or key has a place in it. Returns its name, or "" if it is left out.

        What it does is guessed from its name, unless it has an `ending` or `changes_nothing`.
        """
        settings = {"ends_call": ending, "effect": None} if ending or changes_nothing else {}
        try:
            tool, notes = tool_with(name, description, schema or {}, settings)
        except BadInput as error:
            self.notes.append(f"The tool {quoted(name)} was left out. {error.problems[0]}")
            return ""
        if tool.name not in self.tools and len(self.tools) == MOST_TOOLS:
            self.notes.append(f"The tool {tool.name} was left out, since a backend can have only {MOST_TOOLS}.")
            return ""
        if self.tools.setdefault(tool.name, tool) != tool:
            notes = ["Several tools have this name, and only the first was kept."]
        self.notes += [f"{tool.name}: {note}" for note in notes]
        return tool.name

    def add_hang_up(self) -> str:
        """For a step or a setting that ends the call, where the platform needs no tool for that."""
        known = [tool.name for tool in self.tools.values() if tool.ends_call == "hang_up"]
        return known[0] if known else self.add_tool("end_call", "End the call.", ending="hang_up")

    def add_step_tool(self, step: Step, kind: str, name: str = "", ending: Ending | None = None) -> str:
        """For a step that is itself an action. With no `name`, the tool is named after the step, if providers allow."""
        after_the_step = as_name(step.title) if as_name(step.title).isascii() else ""
        tool = self.add_tool(name or after_the_step or kind, step.title, ending=ending)
        step.call(tool)
        return tool

    def note_unknown_arguments(self, tool: str) -> None:
        if tool:
            self.notes.append(f"{tool}: The platform decides its arguments, so it has none here. Add them.")


def saying(when: str, words: str) -> str:
    return f"{when}, say: “{words}”" if words else ""
