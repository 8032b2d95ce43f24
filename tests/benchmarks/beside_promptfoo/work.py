"""The same work, written once for each program."""

import json
import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

from scenarios_app.starters.catalogue import STARTERS
from tests.benchmarks import made_up
from tests.support.calls import BOOKING, REQUEST, scenario_file

MODEL = "claude-haiku-4-5"
REQUIRED, FORBIDDEN, PATTERN = ["delivery", "thanks"], [made_up.RARE_WORD, "no idea"], r"(morning|evening) \w+"
RUBRICS = ["The agent was polite.", "The agent kept to the subject.", "The agent said what happens next."]
TRIAL_CHECKS = [
    "output.calls.some(call => call.name === 'check_availability' && call.input.party_size === 7)",
    "output.reservations.every(row => row.party_size !== 6)",
    f"JSON.stringify(output.reservations) === JSON.stringify({json.dumps([BOOKING])})",
    "output.saidBeforeBooking === '' && /seven.*eight/.test(output.said)",
]


class Job(NamedTuple):
    """In `voiceproof`, a list or a dict stands for a file that holds it. With no `at_once`, each has its default."""

    name: str
    size: int
    should_pass: int
    voiceproof: list
    promptfoo: dict
    delay: float
    at_once: int | None


def calls(name, size, rubrics=(), delay=0, at_once=None):
    records = [made_up.call(number) for number in range(size)]
    metrics = [{"kind": "said", "text": text} for text in REQUIRED] + [{"kind": "said", "pattern": PATTERN}]
    metrics += [{"kind": "not_said", "text": text} for text in FORBIDDEN]
    metrics += [{"kind": "judge", "prompt": text} for text in rubrics]
    card = {"agent": {"metrics": [{"name": f"Metric {number}", **each} for number, each in enumerate(metrics)]}}

    asserts = [{"type": "icontains", "value": text} for text in REQUIRED] + [{"type": "regex", "value": PATTERN}]
    asserts += [{"type": "not-icontains", "value": text} for text in FORBIDDEN]
    asserts += [{"type": "llm-rubric", "value": text} for text in rubrics]
    said = [_said_by_the_agent(record) for record in records]
    config = {
        "providers": ["echo"],
        "prompts": ["{{said}}"],
        "defaultTest": {"assert": asserts, "options": {"provider": f"anthropic:messages:{MODEL}"}},
        "tests": [{"vars": {"said": text}} for text in said],
    }
    command = ["import", records, "--agent", name, "--scorecard", card]
    return Job(name, size, sum(map(_should_pass, said)), command, config, delay, at_once)


def _said_by_the_agent(record):
    """promptfoo cannot tell the speakers apart, so it gets the agent's half alone. That is to its advantage."""
    return "\n".join(event["text"] for event in record["events"] if event.get("speaker") == "agent")


def _should_pass(said):
    has_all = all(text in said for text in REQUIRED) and re.search(PATTERN, said)
    return bool(has_all) and not any(text in said for text in FORBIDDEN)


def trials(name, size, at_once=None):
    agent = {"name": "Bistro", "connector": "claude", "model": MODEL, "backend": "restaurant"}
    tools = [
        {"name": tool["name"], "description": tool.get("description", ""), "input_schema": {"type": "object"}}
        for tool in STARTERS["restaurant"].backend.document()["tools"]
    ]
    provider = {"id": f"file://{Path(__file__).with_name('booking.mjs')}", "config": {"model": MODEL, "tools": tools}}
    config = {
        "providers": [provider],
        "prompts": [REQUEST],
        "tests": [{"assert": [{"type": "javascript", "value": check} for check in TRIAL_CHECKS]}],
        "evaluateOptions": {"repeat": size},
    }
    return Job(name, size, size, ["run", scenario_file(), "--agent", agent, "--repeats", size], config, 0.2, at_once)


JOBS = {
    "judged-calls": partial(calls, size=5000, rubrics=RUBRICS, delay=0.5, at_once=1000),
    "checked-calls": partial(calls, size=5000),
    "tuned-trials": partial(trials, size=6000, at_once=500),
    "default-trials": partial(trials, size=800),
}
