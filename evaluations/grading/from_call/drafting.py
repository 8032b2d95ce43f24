"""A real call as a scenario and a backend, for a person to correct."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from evaluations.core.call import CallRecord, Speech, ToolCall
from evaluations.facts.evidence import Evidence
from evaluations.grading.from_call.arguments import asked_for, examples_in, given_in, is_nested, plain_name, type_for
from evaluations.grading.from_call.stand_ins import StandIns
from evaluations.grading.scoring import NOTHING_EXPECTED
from evaluations.language.mentions import Listener
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.expectations import EARLY_CONFIRMATION
from scenarios_app.spec.phrases import Phrases
from scenarios_app.spec.scenario import Scenario

MOST_TURNS = 100
LONGEST_DELAY_MS = 60_000


class DraftFromCall(NamedTuple):
    """`spans` says when each turn was spoken, for those in which nothing had to be masked."""

    scenario: Scenario
    backend: Backend
    spans: dict[str, tuple[int, int]]
    notes: list[str]


def draft_from_call(
    call: CallRecord, name: str, backend_name: str, failed: Sequence[Any], settings: dict[str, Any]
) -> DraftFromCall:
    """`failed` are the metrics that the call failed. `settings` has the language and the day."""
    call, renamed = _with_plain_names(call)
    evidence = Evidence(call, NOTHING_EXPECTED, Phrases(), Listener(settings["language"]))
    data = [call.metadata, *([use.call.args, use.result and use.result.result] for use in evidence.tools)]
    mask = StandIns([speech for _, speech in evidence.speech], data)
    if not (turns := _turns(evidence)):
        raise BadInput("The caller says nothing in this call.")
    expected = _expected(evidence, mask, failed)
    asked: dict[str, list[dict[str, Any]]] = {use.name: [] for use in evidence.tools}
    for entry in (*expected["tools_required"], *expected["forbidden"]):
        if tool := entry.get("name") or entry.get("tool"):
            asked.setdefault(tool, []).append(entry.get("args") or entry.get("args_match") or {})
    tools = [_tool(tool, wishes, evidence, mask) for tool, wishes in asked.items()]
    backend = {
        "name": backend_name,
        "description": f"The tools of “{name}”. Each answers as it last did in the call.",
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
        if mask(line) == line and mask.private.isdisjoint(speech.text for speech in turn)
        if turn[0].start_ms is not None and turn[-1].end_ms
    }
    nested = sorted(
        {key for use in evidence.tools for key, value in use.call.args.items() if type(value) in (dict, list)}
        | {key for metric in failed for key, value in getattr(metric, "args", {}).items() if is_nested(value)}
    )
    notes = []
    if len(turns) > MOST_TURNS:
        notes.append(f"Only the first {MOST_TURNS} turns were taken.")
    if nested:
        notes.append(f"Arguments that hold lists or objects were left out: {', '.join(nested)}.")
    if renamed:
        notes.append(f"These were renamed, so the agent must know them by the new names: {', '.join(renamed)}.")
    for tool in dict.fromkeys(use.name for use in evidence.tools):
        if len({str(use.result.result) for use in evidence.uses_of(tool) if use.result and use.ok is not False}) > 1:
            notes.append(f"{tool} gave several answers in the call, and now always gives the last.")
    return DraftFromCall(parse(Scenario, scenario), parse(Backend, backend), spans, notes)


def _with_plain_names(call: CallRecord) -> tuple[CallRecord, list[str]]:
    """Also returns the new names."""
    used = [name for event in call.events if type(event) is ToolCall for name in (event.name, *event.args)]
    events = [
        event.model_copy(
            update={"name": plain_name(event.name), "args": {plain_name(k): v for k, v in event.args.items()}}
        )
        if type(event) is ToolCall
        else event
        for event in call.events
    ]
    return call.model_copy(update={"events": events}), sorted({plain_name(name) for name in used} - set(used))


def _turns(evidence: Evidence) -> list[list[Speech]]:
    spoken = (speech for _, speech in evidence.speech if not speech.backchannel)
    return [list(turn) for speaker, turn in groupby(spoken, key=lambda speech: speech.speaker) if speaker == "caller"]


def _tool(
    name: str, wishes: list[dict[str, Any]], evidence: Evidence, mask: StandIns
) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """It takes the arguments that were given or are expected. One that writes gets a table of its calls."""
    uses = evidence.uses_of(name)
    given = [given_in(use, mask) for use in uses]
    examples: dict[str, list[Any]] = {}
    for args in (*given, *wishes):
        for key, value in args.items():
            examples.setdefault(key, []).extend(examples_in(value))
    fields = [{"name": key, "type": type_for(values)} for key, values in examples.items()]
    good = [use for use in uses if use.ok is not False]
    result = mask(good[-1].result.result) if good and good[-1].result else None
    reply = {
        "do": "reply",
        "result": result if result and isinstance(result, dict) else {"result": "ok" if result is None else result},
    }
    parameters = [{**field, "required": all(field["name"] in args for args in given or [{}])} for field in fields]
    tool: dict[str, Any] = {"name": name, "parameters": parameters, "steps": [reply]}
    if uses and (first := uses[0]).result:
        if first.call.at_ms is not None and first.result.at_ms is not None:
            tool["delay_ms"] = min(max(first.result.at_ms - first.call.at_ms, 0), LONGEST_DELAY_MS)
        if first.ok is False:
            message = str(mask(first.result.result) or "It failed.")[:500]
            tool["failure"] = {"message": message, **({"first_calls": uses.index(good[0])} if good else {})}
    if not evidence.writes(name):
        return tool, None
    values = [{"column": field["name"], "arg": field["name"]} for field in fields] or [
        {"column": "done", "value": "yes"}
    ]
    tool["steps"].insert(0, {"do": "insert", "table": name, "values": values})
    return tool, {"name": name, "columns": fields or [{"name": "done"}]}


def _add_wish(wishes: list[dict[str, Any]], metric: Any, args: dict[str, Any]) -> None:
    """Metrics that ask for one tool describe one call, unless they want different values for an argument."""
    agreeing = (wish for wish in wishes if all(wish["args"].get(key, value) == value for key, value in args.items()))
    if (wish := next(agreeing, None)) is None:
        wishes.append(wish := {"args": {}})
    wish["args"] |= args
    if metric.max_calls:
        wish["max_calls"] = metric.max_calls
    if metric.may_fail:
        wish["may_fail"] = True


def _expected(evidence: Evidence, mask: StandIns, failed: Sequence[Any]) -> dict[str, Any]:
    """What the agent did, as far as no metric objected; and what the metrics that objected asked for."""
    required: dict[str, dict[str, Any]] = {
        use.name: {"name": use.name, "args": given_in(use, mask), "may_fail": use.ok is False} for use in evidence.tools
    }
    forbidden: list[dict[str, Any]] = [{"rule": EARLY_CONFIRMATION}]
    asked: dict[str, list[dict[str, Any]]] = {}
    mentions: list[dict[str, Any]] = []
    for metric in failed:
        tool = plain_name(getattr(metric, "tool", ""))
        is_agents = (getattr(metric, "speaker", None) or "agent") == "agent"
        if metric.kind == "tool_called":
            _add_wish(asked.setdefault(tool, []), metric, asked_for(metric, mask))
        elif metric.kind == "tool_not_called":
            when = {}
            if metric.before_tool:
                first = plain_name(metric.before_tool)
                when = {"before_event": f"{first}.success"}
                required.setdefault(first, {"name": first, "args": {}})
            else:
                required.pop(tool, None)
            if not any(map(is_nested, metric.args.values())):  # else it would forbid more than the metric does
                forbidden.append({"tool": tool, "args_match": asked_for(metric, mask), **when})
        elif metric.kind == "tool_before_saying":
            forbidden.append({"say": metric.wanted, "before_event": f"{tool}.success"})
            required.setdefault(tool, {"name": tool, "args": {}})
        elif metric.kind == "said" and is_agents:
            mentions.append({"must_mention": [metric.wanted]})
        elif metric.kind == "spoken_confirmation":
            mentions.append({"must_mention": metric.must_mention})
            if metric.after_tool:
                first = plain_name(metric.after_tool)
                mentions[-1]["after_event"] = f"{first}.success"
                required.setdefault(first, {"name": first, "args": {}})
        elif metric.kind == "not_said" and is_agents:
            forbidden.append({"say": metric.wanted})
    calls = []
    for tool in required | asked:
        made = required.get(tool, {"name": tool, "args": {}})
        calls += [made | wish | {"args": made["args"] | wish["args"]} for wish in asked.get(tool, [])] or [made]
    return {"tools_required": calls, "forbidden": forbidden, "spoken_confirmation": mentions}
