"""What an agent's owner must know of the {{variables}} in its prompt and tools."""

import json
import re

from evaluations.connectors import variables
from evaluations.converting.agents.outline import Outline
from scenarios_app.spec.wording import listed, some_named

_TEMPLATE = re.compile(r"\{\{[^{}]{1,200}\}\}|\{%[^{}]{1,200}%\}")


def variable_notes(outline: Outline, prompt: str) -> list[str]:
    """`prompt` is as it was written, with no defaults put in."""
    notes = []
    used = variables.unfilled(prompt, {})
    unfilled = [name for name in used if outline.defaults.get(name) is None]
    if from_scenarios := [name for name in unfilled if not outline.is_filled_later(name)]:
        notes.append(f"Each scenario's context must give a value for {listed(from_scenarios)}.")
    if from_the_platform := [name for name in unfilled if outline.is_filled_later(name)]:
        notes.append(
            f"Only the platform fills {listed(from_the_platform)}, "
            "so the prompt shows a name in brackets unless a scenario's context gives a value."
        )
    if unused := [name for name in outline.defaults if name not in used]:
        notes.append(f"The prompt has no place for the value of {listed(unused)}.")
    without_variables = variables.filled(prompt, dict.fromkeys(used, ""))
    if templates := list(dict.fromkeys(_TEMPLATE.findall(without_variables))):
        notes.append(f"Only plain variables are filled, so the prompt keeps {some_named(templates, 5)} as written.")
    if tools := [name for name, tool in outline.tools.items() if variables.unfilled(json.dumps(tool.document()), {})]:
        notes.append(f"The variables in the descriptions of {listed(tools)} are not filled.")
    return notes
