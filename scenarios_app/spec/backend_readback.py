"""A backend in plain English."""

from collections.abc import Iterator, Sequence

from scenarios_app.spec import tools
from scenarios_app.spec.backend import Backend, Table
from scenarios_app.spec.readback import Sections, trouble
from scenarios_app.spec.values import show, show_fields
from scenarios_app.spec.wording import count, listed, quoted

TYPE_NAMES = {
    "text": "text",
    "integer": "whole number",
    "number": "number",
    "boolean": "yes or no",
    "date": "date",
    "time": "time",
    "list": "list",
    "object": "object",
    "any": "anything",
}
COMPARISONS = {"is": "is", "is_not": "is not", "at_least": "is at least", "at_most": "is at most"}


def read_back(backend: Backend, most_rows: int | None = None) -> Sections:
    sections = [(f"Table {table.name}", list(_table(table, most_rows))) for table in backend.tables]
    sections += [(f"Tool {tool.name}", list(_tool(tool))) for tool in backend.tools]
    if outside := backend.outside:
        lines = []
        if outside.reset_url:
            lines.append(f"Before each trial, {outside.reset_url} resets the data.")
        if outside.state_url:
            lines.append(f"The data is read from {outside.state_url}.")
        lines += [f"{table} is read with: {query}" for table, query in outside.queries.items()]
        sections.append(("Your own system", [*lines, "Its trials are played one at a time."]))
    if backend.description:
        sections.append(("Description", [backend.description]))
    return sections


def _table(table: Table, most_rows: int | None) -> Iterator[str]:
    columns = [
        f"{c.name} ({f'numbered from {c.prefix}1001' if c.numbered else TYPE_NAMES[c.type]})" for c in table.columns
    ]
    yield f"Has {listed(columns)}."
    yield f"Starts with {count(len(table.rows), 'row')}." if table.rows else "Starts empty."
    yield from (f"a row with {show_fields(row)}." for row in table.rows[:most_rows])


def _source(source: tools.Source) -> str:
    return f"the {source.arg} given" if source.arg else show(source.value)


def _where(conditions: Sequence[tools.Condition]) -> str:
    parts = [f"{each.column} {COMPARISONS[each.compare]} {_source(each)}" for each in conditions]
    return f" where {listed(parts)}" if parts else ""


def _tool(tool: tools.Tool) -> Iterator[str]:
    if tool.description:
        yield f"The agent reads: {quoted(tool.description, 4000)}"
    for each in tool.parameters:
        choices = f", {show({'$one_of': each.choices})}" if each.choices else ""
        note = f": {each.description.rstrip('.')}" if each.description else ""
        yield f"Takes {each.name} ({TYPE_NAMES[each.type]}{choices}{'' if each.required else ', optional'}){note}."
    yield from (f"Only if {_guard(guard)}. Otherwise it says {quoted(guard.message, 4000)}" for guard in tool.guards)
    yield from (f"{_step(step)}." for step in tool.steps)
    if tool.ends_call:
        yield "Then it hangs up." if tool.ends_call == "hang_up" else "Then it transfers the call."
    yield from trouble("It", tool)


def _guard(guard: tools.Guard) -> str:
    if isinstance(guard, tools.AfterTool):
        return f"{guard.tool} has succeeded in this call" + (f", for the same {guard.same}" if guard.same else "")
    if isinstance(guard, tools.ArgumentGuard):
        return f"{guard.arg} {COMPARISONS[guard.compare]} {show(guard.value)}"
    amount = "at least" if guard.only_if == "row_exists" else "fewer than"
    return f"{guard.table} has {amount} {count(guard.count, 'row')}{_where(guard.where)}".replace(
        "fewer than 1 row", "no row", 1
    )


def _step(step: tools.Step) -> str:
    match step:
        case tools.Find(capacity=None):
            return f"Lists the {step.table}{_where(step.where)}"
        case tools.Find():
            return f"Answers “available” while there are fewer than {step.capacity} {step.table}{_where(step.where)}"
        case tools.Insert():
            values = [_source(v) if v.arg == v.column else f"{v.column} set to {_source(v)}" for v in step.values]
            return f"Adds a row to {step.table} with {listed(values)}"
        case tools.Update():
            verbs = {"set": "set to", "add": "raised by", "subtract": "lowered by"}
            changes = [f"{value.column} {verbs[value.how]} {_source(value)}" for value in step.values]
            return f"Changes the {step.table}{_where(step.where)}: {listed(changes)}"
        case tools.Delete():
            return f"Deletes the {step.table}{_where(step.where)}"
        case tools.Validate():
            return f"Fails unless {step.arg} matches {step.pattern}"
        case tools.Reply():
            return f"Answers with {show_fields(step.result) if isinstance(step.result, dict) else show(step.result)}"
    does = step.effect or ("writes" if step.writes else "only reads")
    return f"Forwards the call to {step.url}, where it {does}" + (f" ({step.thing})" if step.thing else "")
