"""A real call as a scenario and a backend, for a person to correct."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from evaluations.core.call import Call, Speech
from evaluations.core.evidence import Evidence
from evaluations.core.masking import Mask
from evaluations.core.scoring import NOTHING_EXPECTED
from evaluations.core.speech.mentions import Listener
from evaluations.core.timeline import ToolUse
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.expectations import EARLY_CONFIRMATION
from scenarios_app.spec.phrases import Phrases
from scenarios_app.spec.scenario import Scenario

MOST_TURNS = 100
LONGEST_DELAY_MS = 60_000
_TYPES = {str: "text", bool: "boolean", int: "integer", float: "number"}


class Reenactment(NamedTuple):
    """`spans` says when each turn was spoken, for those in which nothing had to be masked."""

    scenario: Scenario
    backend: Backend
    spans: dict[str, tuple[int, int]]
    notes: list[str]


def reenact(call: Call, name: str, backend_name: str, failed: Sequence[Any], settings: dict[str, Any]) -> Reenactment:
    """`failed` are the metrics that the call failed. `settings` has the language and the day."""
    evidence = Evidence(call, NOTHING_EXPECTED, Phrases(), Listener(settings["language"]))
    data = [call.metadata, *([use.call.args, use.result and use.result.result] for use in evidence.tools)]
    mask = Mask((speech.text for _, speech in evidence.speech), data)
    if not (turns := _turns(evidence)):
        raise BadInput("The caller says nothing in this call.")
    expected = _expected(evidence, mask, failed)
    named = [
        entry.get("name") or entry.get("tool")
        for entries in (expected["tools_required"], expected["forbidden"])
        for entry in entries
    ]
    tools = [
        _tool(tool, evidence, mask) for tool in dict.fromkeys([*(use.name for use in evidence.tools), *named]) if tool
    ]
    backend = {
        "name": backend_name,
        "description": f"The tools of “{name}”. Each answers as it first did in the call.",
        "tools": [tool for tool, _ in tools],
        "tables": [table for _, table in tools if table],
    }
    lines = [" ".join(speech.text.strip() for speech in turn) for turn in turns[:MOST_TURNS]]
    scenario = {
        "id": name,
        "backend": backend_name,
        "language": settings["language"],
        "input": {"turns": mask(lines), "context": {"today": settings["today"]}},
        "expected": expected,
    }
    spans = {
        line: (turn[0].start_ms, turn[-1].end_ms)
        for line, turn in zip(lines, turns, strict=False)
        if mask(line) == line and turn[0].start_ms is not None and turn[-1].end_ms
    }
    nested = sorted(
        {key for use in evidence.tools for key, value in use.call.args.items() if type(value) in (dict, list)}
    )
    notes = [f"Only the first {MOST_TURNS} turns were taken."] * (len(turns) > MOST_TURNS)
    notes += [f"Arguments that hold lists or objects were left out: {', '.join(nested)}."] * bool(nested)
    return Reenactment(parse(Scenario, scenario), parse(Backend, backend), spans, notes)


def _turns(evidence: Evidence) -> list[list[Speech]]:
    spoken = (speech for _, speech in evidence.speech if not speech.backchannel)
    return [list(turn) for speaker, turn in groupby(spoken, key=lambda speech: speech.speaker) if speaker == "caller"]


def _plain(use: ToolUse, mask: Mask) -> dict[str, Any]:
    return {name: mask(value) for name, value in use.call.args.items() if type(value) in _TYPES}


def _tool(name: str, evidence: Evidence, mask: Mask) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """A tool that writes gets a table of its calls."""
    uses = evidence.uses_of(name)
    given = [_plain(use, mask) for use in uses]
    fields = list(
        {key: {"name": key, "type": _TYPES[type(value)]} for args in given for key, value in args.items()}.values()
    )
    good = next((use for use in uses if use.ok is not False), None)
    result = mask(good.result.result) if good and good.result else None
    reply = {
        "do": "reply",
        "result": result if result and isinstance(result, dict) else {"result": "ok" if result is None else result},
    }
    parameters = [{**field, "required": all(field["name"] in args for args in given)} for field in fields]
    tool: dict[str, Any] = {"name": name, "parameters": parameters, "steps": [reply]}
    if uses and (first := uses[0]).result:
        if first.call.at_ms is not None and first.result.at_ms is not None:
            tool["delay_ms"] = min(max(first.result.at_ms - first.call.at_ms, 0), LONGEST_DELAY_MS)
        if first.ok is False:
            message = str(mask(first.result.result) or "It failed.")[:500]
            tool["failure"] = {"message": message, **({"first_calls": uses.index(good)} if good else {})}
    if not evidence.writes(name):
        return tool, None
    values = [{"column": field["name"], "arg": field["name"]} for field in fields] or [
        {"column": "done", "value": "yes"}
    ]
    tool["steps"].insert(0, {"do": "insert", "table": name, "values": values})
    return tool, {"name": name, "columns": fields or [{"name": "done"}]}


def _expected(evidence: Evidence, mask: Mask, failed: Sequence[Any]) -> dict[str, Any]:
    """What the agent did, as far as no metric objected; and what the metrics that objected asked for."""
    required: dict[str, dict[str, Any]] = {
        use.name: {"name": use.name, "args": _plain(use, mask), "may_fail": use.ok is False} for use in evidence.tools
    }
    forbidden: list[dict[str, Any]] = [{"rule": EARLY_CONFIRMATION}]
    mentions = []
    for metric in failed:
        is_agents = (getattr(metric, "speaker", None) or "agent") == "agent"
        if metric.kind == "tool_called":
            wanted = required.setdefault(metric.tool, {"name": metric.tool, "args": {}})
            wanted["args"] = {key: metric.args.get(key, value) for key, value in wanted["args"].items()}
        elif metric.kind == "tool_not_called":
            required.pop(metric.tool, None)
            forbidden.append({"tool": metric.tool, "args_match": metric.args})
        elif metric.kind == "tool_before_saying":
            forbidden.append({"say": metric.wanted, "before_event": f"{metric.tool}.success"})
            required.setdefault(metric.tool, {"name": metric.tool, "args": {}})
        elif metric.kind == "said" and is_agents:
            mentions.append({"must_mention": [metric.wanted]})
        elif metric.kind == "not_said" and is_agents:
            forbidden.append({"say": metric.wanted})
    return {"tools_required": list(required.values()), "forbidden": forbidden, "spoken_confirmation": mentions}
