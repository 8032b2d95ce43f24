"""A platform's agent, as an agent file and a backend."""

from collections.abc import Sequence
from types import ModuleType
from typing import Any, Literal, NamedTuple

from evaluations.connectors import variables
from evaluations.connectors.agent import AgentSpec
from evaluations.converting.agents import elevenlabs, retell, vapi
from evaluations.converting.agents.outline import ID_KEYS, Outline
from evaluations.converting.agents.prompt import prompt_of
from evaluations.converting.agents.variable_notes import variable_notes
from evaluations.converting.names import as_label, as_name
from evaluations.converting.parts import Part, not_carried_over
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput, Row, parse

FORMATS = (elevenlabs, retell, vapi)
UNKNOWN = "This is not a Vapi assistant or squad, a Retell agent, LLM or conversation flow, or an ElevenLabs agent."


class ConvertedAgent(NamedTuple):
    """The `agent` has no connector. `variables` has None for one with no default. `notes` list what was left behind."""

    agent: AgentSpec
    backend: Backend | None
    variables: Row
    first_speaker: Literal["caller", "agent"]
    notes: list[str]

    def document(self) -> Row:
        return {"agent": self.agent.document(), "backends": [self.backend.document()] if self.backend else []}


def holds_an_agent(document: Any) -> bool:
    return any(map(_format_of, Part(document).entries()))


def convert_agent(document: Any, related: Sequence[Any] = (), name: str = "Agent") -> ConvertedAgent:
    """`related` are the documents that it names by id: tools, a squad's assistants, or a Retell LLM or flow.

    They can also follow the agent in a list. `name` is for an agent that has none.
    """
    given = [*Part(document).entries(), *(each for file in related for each in _documents_in(Part(file)))]
    agent, reader = next(((each, found) for each in given if (found := _format_of(each))), (None, None))
    if not (agent and reader):
        raise BadInput(UNKNOWN)
    others = [each for each in given if each is not agent]
    outline = Outline([*others, *agent["tools"].entries()])
    reader.read(agent, outline)
    left_behind = not_carried_over(agent)
    for number, other in enumerate(others, 2):
        place = next((as_label(str(other[key].value)) for key in ID_KEYS if other[key]), f"document {number}")
        left_behind += not_carried_over(other, place)
    return _assembled(outline, as_label(outline.name) or as_label(name) or "Agent", left_behind)


def _format_of(document: Part) -> ModuleType | None:
    return next((each for each in FORMATS if each.recognises(document)), None)


def _documents_in(file: Part) -> list[Part]:
    """ElevenLabs lists its tools under one key."""
    return file["tools"].entries() if list(file.members()) == ["tools"] else file.entries()


def _assembled(outline: Outline, name: str, left_behind: list[str]) -> ConvertedAgent:
    written = prompt_of(outline)
    texts = [*outline.instructions, *(text for step in outline.steps for text in step.instructions)]
    if not (any(texts) or outline.tools):
        raise BadInput(" ".join(["This agent has no prompt and no tools here.", *outline.notes[:3]]))
    placeholders = {name: f"[{name}]" for name in variables.unfilled(written, {}) if outline.is_filled_later(name)}
    prompt = variables.with_defaults(written, placeholders | outline.defaults)
    document = {"name": name, "prompt": prompt}
    if model := as_label(outline.model):
        document["model"] = model
    backend = None
    if outline.tools:
        backend = Backend(name=as_name(name) or "agent", tools=list(outline.tools.values()))
        document["backend"] = backend.name
    notes = [*_general_notes(outline), *variable_notes(outline, written), *dict.fromkeys(outline.notes), *left_behind]
    values = dict.fromkeys(variables.unfilled(prompt, {})) | outline.defaults
    return ConvertedAgent(parse(AgentSpec, document), backend, values, outline.first_speaker, notes)


def _general_notes(outline: Outline) -> list[str]:
    notes = []
    if outline.tools:
        notes.append("Each tool gives a fixed reply. No tool's address, headers or keys are carried over.")
    if outline.steps:
        notes.append("The steps were written out as one prompt, in which every tool is on offer all the time.")
    return notes
