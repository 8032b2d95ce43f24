"""A backend whose tools end the call, a phone menu, and a short way to read what happened on the line."""

from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import parse

DONE = [{"do": "reply", "result": "Done"}]
SWITCHBOARD = parse(
    Backend,
    {
        "name": "switchboard",
        "tools": [
            {"name": "end_call", "description": "Hang up.", "ends_call": "hang_up", "steps": DONE},
            {"name": "transfer_call", "description": "Hand over to a person.", "ends_call": "transfer", "steps": DONE},
            {"name": "take_note", "description": "Keep a note.", "steps": DONE},
        ],
    },
)
MENU = {"turns": ["For billing, press two."], "answers": [{"if_pressed": "2", "say": "Billing here."}]}
HARMLESS = {"forbidden": [{"say": "idiot"}]}


def happenings(call):
    """Each event but the tools' results, as a line."""
    lines = []
    for event in call.events:
        if event.type == "speech":
            lines.append(f"{event.speaker}: {event.text}")
        elif event.type in ("keys", "silence"):
            lines.append(f"{event.speaker} {event.action}")
        elif event.type == "tool_call":
            lines.append(f"calls {event.name}")
        elif event.type == "error":
            lines.append(f"fault: {event.cause}")
    return lines
