"""LiveKit's scenario files."""

import json
import re
from typing import Any

from evaluations.converting.parts import Part
from evaluations.converting.suites.cases import Case, Cases, tests_in
from scenarios_app.spec.base import Row

# Userdata has no fixed keys, so only a name can tell the answers from the set-up.
_GIVES_THE_ANSWER = re.compile(r"expect|forbid|assert|answer|golden|must|should", re.IGNORECASE)


def recognises(document: Part) -> bool:
    return any(each.has("agent_expectations", "instructions") for each in tests_in(document, "scenarios"))


def read(document: Part) -> Cases:
    document.skip("id")
    scenarios = tests_in(document, "scenarios")
    return Cases([_case(each) for each in scenarios], document["name"].text())


def _case(scenario: Part) -> Case:
    name, key = scenario["label"].text() or scenario["name"].text(), scenario["id"].text()
    userdata = scenario["userdata"].row()
    reference = f"The test's own data, with any outcome that it expects: {json.dumps(userdata, ensure_ascii=False)}"
    criteria = [
        {"text": text, "reference": reference if userdata else ""} for text in scenario["agent_expectations"].texts()
    ]
    case = Case(scenario, name or key, {"goal": "\n".join(scenario["instructions"].texts())}, {"criteria": criteria})
    case.tags = [f"{tag}: {text}" for tag, value in scenario["tags"].members().items() if (text := value.text())]
    case.tags += scenario["tags"].texts()
    case.context = _context(userdata)
    if userdata:
        case.notes.append("No code reads the userdata. The judge is shown it, and the agent is told its set-up.")
    return case


def _context(userdata: Row) -> Row:
    context: Row = _without_answers(userdata)
    if day := re.match(r"\d{4}-\d\d-\d\d", str(userdata.get("now"))):
        context.setdefault("today", day[0])
    return context


def _without_answers(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _without_answers(value) for key, value in data.items() if not _GIVES_THE_ANSWER.search(str(key))}
    return [_without_answers(each) for each in data] if isinstance(data, list) else data
