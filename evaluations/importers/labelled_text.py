"""A vendor's transcript as one string, each turn starting like "AI: Hello"."""

import re

from evaluations.core.call import MAX_EVENTS
from evaluations.importers.base import speech
from evaluations.importers.limits import check_turns
from scenarios_app.spec.base import BadInput, Path, Problem, Row

SPEAKERS = {"ai": "agent", "assistant": "agent", "bot": "agent", "agent": "agent"} | dict.fromkeys(
    ("user", "customer"), "caller"
)
_LABEL = re.compile(rf"^({'|'.join(SPEAKERS)}|system|transfer[ _]target):", re.IGNORECASE | re.MULTILINE | re.ASCII)


def labelled_turns(transcript: str, at: Path) -> list[Row]:
    before, *parts = _LABEL.split(transcript.strip(), MAX_EVENTS + 1)
    check_turns(len(parts) // 2)
    if before:
        raise BadInput([Problem(at, 'This does not say who speaks. Start each turn with "Agent:" or "User:".')])
    turns = zip(map(str.lower, parts[::2]), parts[1::2], strict=True)
    return [event for label, text in turns if label in SPEAKERS for event in speech(SPEAKERS[label], text)]
