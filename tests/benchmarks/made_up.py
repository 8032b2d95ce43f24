"""Seeded inputs: calls of 20 turns with two tools, a scorecard of five checks, scenarios and a large backend."""

import json
import random
import re
from datetime import UTC, datetime, timedelta

from scenarios_app.starters.catalogue import STARTERS
from tests.insights.clinic_requests import REQUESTS
from tests.support.calls import agent, books, call_file, caller, scenario_file

WORDS = re.findall(
    r"\w+",
    "order parcel table booking account balance delivery address morning evening friday monday change cancel help "
    "please thanks check number name time people card late early window terrace branch manager question",
)
RARE_WORD = "chargeback"
TODAY = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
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
        "started_at": (TODAY - timedelta(seconds=20 * number)).isoformat(),
        "duration_ms": now,
        "end_reason": chance.choice(["caller_hangup", "agent_hangup", "transfer"]),
        "metadata": {"branch": chance.choice("abcdefghij"), "caller": f"+1555{number % 5000:07}"},
        "events": events,
    }


def text(seed, words):
    return " ".join(random.Random(seed).choices(WORDS, k=words))


def _speech_of(made):
    return [event for event in made["events"] if event["type"] == "speech"]


def call_with_a_request(number):
    made, chance = call(number), random.Random(number)
    requests = chance.choice(list(REQUESTS["en"].values()))
    _speech_of(made)[0]["text"] = f"{chance.choice(requests)} {text(number, 3)}"
    return made


def call_with_secrets(number, turns):
    """The agent asks for one in every four turns, and reads it back."""
    made, chance = call(number, turns), random.Random(number)
    speech = _speech_of(made)
    for asks, tells, repeats in zip(speech[1::4], speech[2::4], speech[3::4], strict=False):
        kind, length = chance.choice([("card number", 16), ("PIN", 4), ("security code", 3), ("one-time code", 6)])
        digits = " ".join(chance.choices("0123456789", k=length))
        asks["text"], tells["text"], repeats["text"] = f"What is your {kind}?", f"It is {digits}.", f"I have {digits}."
    return made


def call_with_bookings(seed, turns):
    """Each of the agent's turns confirms a write."""
    parts = []
    for number, row in enumerate(rows(turns // 2)):
        details = f"{row['party_size']} people on {row['date']} at {row['time']}"
        parts.append(caller(f"A table for {details}, {text(seed + number, 5)}."))
        parts.append(books(row, key=str(number)))
        parts.append(agent(f"Your table is booked for {details}. Anything else?"))
    return call_file(*parts, before=None, after=None)


def write_calls(path, numbers, turns=20):
    with path.open("w") as file:
        file.writelines(json.dumps(call(number, turns)) + "\n" for number in numbers)
    return path


def scenarios(count):
    return [scenario_file(id=f"Booking {number}", backend="restaurant") for number in range(count)]


def rows(count):
    chance = random.Random(count)
    return [
        {
            "id": f"R{number + 1}",
            "name": f"{chance.choice(WORDS).title()} {number}",
            "date": f"2025-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}",
            "time": f"{chance.randint(11, 22)}:{chance.choice(['00', '30'])}",
            "party_size": chance.randint(1, 12),
        }
        for number in range(count)
    ]


def large_backend(count):
    backend = STARTERS["restaurant"].backend.document()
    return {**backend, "name": "large", "tables": [{**backend["tables"][0], "rows": rows(count)}]}


def sheet(records):
    return "\n".join(",".join(map(str, line)) for line in [records[0], *(each.values() for each in records)])
