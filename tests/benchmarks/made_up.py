"""Seeded calls of 20 turns with two tools, and a scorecard of five checks."""

import json
import random
from datetime import UTC, datetime, timedelta

WORDS = [
    "order",
    "parcel",
    "table",
    "booking",
    "account",
    "balance",
    "delivery",
    "address",
    "morning",
    "evening",
    "friday",
    "monday",
    "change",
    "cancel",
    "help",
    "please",
    "thanks",
    "check",
    "number",
    "name",
    "time",
    "people",
    "card",
    "late",
    "early",
    "window",
    "terrace",
    "branch",
    "manager",
    "question",
]
RARE_WORD = "chargeback"
SCORECARD = {
    "agent": {
        "metrics": [
            {"name": "Verified", "kind": "tool_called", "tool": "verify"},
            {"name": "In order", "kind": "tool_order", "tools": ["verify", "update_order"]},
            {"name": "No early claim", "kind": "no_early_claim"},
            {"name": "Quick", "kind": "response_latency", "max_ms": 1500},
        ]
    },
    "caller": {"metrics": [{"name": "Calm", "kind": "not_said", "text": RARE_WORD}]},
}


def call(number, turns=20):
    chance, events, now = random.Random(number), [], 0
    for turn in range(turns):
        if turn % 20 in (3, 11) and chance.random() < 0.95:
            name = "verify" if turn % 20 == 3 else "update_order"
            events.append({"type": "tool_call", "id": str(turn), "at_ms": now, "name": name, "args": {"id": number}})
            events.append({"type": "tool_result", "id": str(turn), "at_ms": now + 150, "ok": True, "result": {}})
        words = chance.choices(WORDS, k=chance.randint(5, 16)) + [RARE_WORD] * (chance.random() < 0.0001)
        start = now + chance.randint(200, 2000)
        now = start + 300 * len(words)
        speaker = "agent" if turn % 2 else "caller"
        events.append({"type": "speech", "speaker": speaker, "start_ms": start, "end_ms": now, "text": " ".join(words)})
    return {
        "id": f"call-{number}",
        "started_at": (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=20 * number)).isoformat(),
        "duration_ms": now,
        "end_reason": chance.choice(["caller_hangup", "agent_hangup", "transfer"]),
        "metadata": {"branch": chance.choice("abcdefghij")},
        "events": events,
    }


def write_calls(path, numbers, turns=20):
    with path.open("w") as file:
        file.writelines(json.dumps(call(number, turns)) + "\n" for number in numbers)
    return path
