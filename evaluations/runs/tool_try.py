"""Trying one of a backend's tools from its editor."""

import asyncio
import json
from datetime import date
from typing import Any

from evaluations.connectors.base import ToolRequest
from evaluations.facts.row_changes import row_changes
from evaluations.models import Hold, PageTask
from evaluations.net.outage import Outage
from evaluations.runs.connection_test import GREETING
from evaluations.runs.playing import places_of
from evaluations.simulation.plan import Task
from scenarios_app import vault
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput, Row, parse
from scenarios_app.spec.sandbox import Sandbox
from scenarios_app.spec.scenario import Scenario
from scenarios_app.spec.tools import Tool
from scenarios_app.spec.typist import Typist
from scenarios_app.spec.values import show_fields, with_dates


def try_for_page(task: PageTask) -> dict[str, Any]:
    asked, keys = task.request, json.loads(task.attachment)
    vault.handled.update(keys.values())
    return try_tool(parse(Backend, asked["backend"]), keys, asked["tool"], asked["args"])


def try_tool(backend: Backend, keys: dict[str, str], name: str, typed: Row) -> dict[str, Any]:
    """On fresh starting rows, as if the tools that must come first had succeeded."""
    if not (tool := backend.tool.get(name)):
        raise BadInput("Give the tool a name first.")
    args = _arguments(tool, typed)
    task = Task(Scenario.model_validate(GREETING), backend, keys)
    if tool.forward and Hold.objects.filter(place__in=places_of(task)).exists():
        raise BadInput("A trial is using that system now, and a call from here would spoil it. Try again afterwards.")
    sandbox = Sandbox(task.stage)
    sandbox.successes = [(earlier, args) for earlier in backend.tool]
    try:
        ok, result = asyncio.run(_use(task, sandbox, ToolRequest("", name, args)))
    except Outage as outage:
        raise BadInput(outage.message) from None
    changes = []
    for table, before in task.stage.state.items():
        added, changed, removed, _ = row_changes(table, before, sandbox.state[table])
        for verb, rows in (("Added to", added), ("Changed in", [row for _, row in changed]), ("Removed from", removed)):
            changes += [f"{verb} {table}: {show_fields(row)}" for row in rows[:10]]
    return {"ok": ok, "result": result, "changes": changes}


def _arguments(tool: Tool, typed: Row) -> Row:
    fields = {parameter.name: parameter for parameter in tool.parameters}
    args = {name: value for name, value in typed.items() if name in fields and value != ""}
    typist = Typist({})
    try:
        typist.row(args, fields, ())
        dated = with_dates(args, date.today())
    except (ValueError, *Typist.MISSHAPEN):
        raise BadInput("Give each argument a plain value.") from None
    if typist.problems:
        raise BadInput(typist.problems[0].message)
    return dated


async def _use(task: Task, sandbox: Sandbox, request: ToolRequest) -> tuple[bool, Any]:
    from evaluations.net.outbound import Http
    from evaluations.simulation.outside import OutsideSystem
    from evaluations.simulation.recorder import Recorder
    from evaluations.simulation.toolbox import Toolbox

    http = Http()
    try:
        answer = await Toolbox(sandbox, OutsideSystem(task.backend, task.keys, http), Recorder(), "try").use(request)
    finally:
        await http.close()
    return answer.ok, answer.result
