"""A backend in plain English."""

from collections.abc import Iterator, Sequence

from scenarios_app.spec import tools
from scenarios_app.spec.backend import Backend, Table
from scenarios_app.spec.fields import TypedField
from scenarios_app.spec.formula_readback import in_words
from scenarios_app.spec.readback import Sections, trouble
from scenarios_app.spec.schemas import DEFINITIONS, outline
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
COMPARISONS = {
    "is": "is",
    "is_not": "is not",
    "at_least": "is at least",
    "at_most": "is at most",
    "more_than": "is more than",
    "less_than": "is less than",
    "contains": "contains",
    "is_in": "is one of",
}
LIMITS = {
    "minimum": "at least {}",
    "maximum": "at most {}",
    "exclusiveMinimum": "more than {}",
    "exclusiveMaximum": "less than {}",
    "minItems": "{} or more entries",
    "maxItems": "at most {} entries",
    "minLength": "{} or more characters",
    "maxLength": "at most {} characters",
    "pattern": "matching {}",
    "const": "always {}",
}
MOST_PARTS_WORDED = 2000
WORDED_KEYS = {
    *LIMITS,
    *DEFINITIONS,
    "type",
    "enum",
    "items",
    "properties",
    "required",
    "description",
    "title",
    "default",
}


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
    columns = [f"{c.name} ({f'numbered from {c.prefix}1001' if c.numbered else _kind(c)})" for c in table.columns]
    yield f"Has {listed(columns)}."
    yield f"Starts with {count(len(table.rows), 'row')}." if table.rows else "Starts empty."
    yield from (f"a row with {show_fields(row)}." for row in table.rows[:most_rows])


def _kind(field: TypedField, room: float = MOST_PARTS_WORDED) -> str:
    """Such as "list, each object with sku (text) and quantity (whole number, at least 1)"."""
    schema = outline(field.shape)
    words = TYPE_NAMES[field.type]
    if room < 1:  # a schema can hold itself
        return words
    room /= len(field.part_names) + 2
    if field.type == "list" and schema.get("items"):
        words = f"list, each {_kind(field.part(0), room)}"
    elif field.part_names:
        optional = {name: "" if name in schema.get("required", ()) else ", optional" for name in field.part_names}
        words += (
            f" with {listed([f'{name} ({_kind(field.part(name), room)}{note})' for name, note in optional.items()])}"
        )
    limits = [wording.format(show(schema[key])) for key, wording in LIMITS.items() if key in schema]
    choices = [show({"$one_of": schema["enum"]})] if schema.get("enum") else []
    rest = {key: part for key, part in schema.items() if key not in WORDED_KEYS}
    return ", ".join([words, *choices, *limits, *([f"with the rules {show(rest)}"] if rest else [])])


def _source(source: tools.Source) -> str:
    if source.formula:
        return in_words(source.formula)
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
        yield f"Takes {each.name} ({_kind(each)}{choices}{'' if each.required else ', optional'}){note}."
    yield from (f"Only if {_guard(guard)}. Otherwise it says {quoted(guard.message, 4000)}" for guard in tool.guards)
    yield from map(_step_in_full, tool.steps)
    if tool.effect == "unknown" and not tool.writes:
        yield "It is not known whether it stands for a write."
    elif tool.effect not in (None, "unknown"):
        yield f"It counts as a write that {tool.effect} something."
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


def _test(test: tools.Test) -> str:
    subject = in_words(test.formula) if test.formula else f"the {test.arg} given"
    return subject if test.value is None else f"{subject} {COMPARISONS[test.compare]} {show(test.value)}"


def _step_in_full(step: tools.Step) -> str:
    words = _step(step)
    if isinstance(step, tools.Forward):
        return f"{words}."
    openings = [f"for each entry of {in_words(step.for_each)}"] if step.for_each else []
    if step.when:
        openings.append(f"if {listed([_test(test) for test in step.when])}")
    if openings:
        words = f"{', '.join(openings)}: {words[0].lower()}{words[1:]}"
    if isinstance(step, tools.Reply) and step.when:
        words += ", and stops there"
    if isinstance(step, tools.OnTable) and step.name:
        words += f", and calls that {step.name}"
    if isinstance(step, tools.NamedStep) and step.quiet:
        words += ", without telling the agent"
    if isinstance(step, tools.OnRows) and step.message:
        words += f". If there is none, it says {quoted(step.message, 4000)}"
    return f"{words[0].upper()}{words[1:]}{'' if words.endswith('”') else '.'}"


def _step(step: tools.Step) -> str:
    match step:
        case tools.Get():
            return f"Takes the first of the {step.table}{_where(step.where)}"
        case tools.Compute():
            return f"Works out {step.name} as {in_words(step.formula)}"
        case tools.Refuse():
            return f"Refuses, and says {quoted(step.message, 4000)}"
        case tools.Find(capacity=None):
            return f"Lists the {step.table}{_where(step.where)}"
        case tools.Find():
            return f"Answers “available” while there are fewer than {step.capacity} {step.table}{_where(step.where)}"
        case tools.Insert():
            values = [
                _source(v) if v.column in (v.arg, v.formula) else f"{v.column} set to {_source(v)}" for v in step.values
            ]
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
