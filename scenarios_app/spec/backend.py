"""A backend: the tables and tools that an agent works with."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property
from itertools import islice
from typing import Any, Self

from pydantic import Field, model_validator

from scenarios_app.spec.addresses import Address, origin
from scenarios_app.spec.base import PROBLEMS_SOUGHT, Name, Path, Problem, Row, Spec, Text, faults, suggestion
from scenarios_app.spec.fields import TypedField
from scenarios_app.spec.tools import AfterTool, ArgumentGuard, Source, Tool
from scenarios_app.spec.values import matcher_of, with_dates

MAX_ROWS = 50_000
DATABASE = "database"  # the audience of the secret that holds the outside database's address
ANY_DAY = date(2000, 1, 1)


class Column(TypedField):
    """With `numbered`, new rows get the next number here, after `prefix` in a text column."""

    numbered: bool = False
    prefix: str = Field("", max_length=20)


class Table(Spec):
    name: Name
    columns: list[Column] = Field(min_length=1, max_length=100)
    rows: list[Row] = Field([], max_length=MAX_ROWS)

    @cached_property
    def column(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def starting_rows(self, today: date) -> list[Row]:
        """Kept for each day, since every scenario of a run asks for them and a table can be large."""
        if today not in self._typed:
            self._typed[today] = [self.typed_row(row, today) for row in self.rows]
        return self._typed[today]

    @cached_property
    def _typed(self) -> dict[date, list[Row]]:
        return {}

    def typed_row(self, row: Row, today: date | None) -> Row:
        """A starting row with every column, in its own type."""
        values = with_dates(row, today)
        return {c.name: None if values.get(c.name) is None else c.typed(values[c.name]) for c in self.columns}

    def row_problems(self, rows: Sequence[Row], path: Path) -> Iterator[Problem]:
        return islice(self._row_problems(rows, path), PROBLEMS_SOUGHT)

    def _row_problems(self, rows: Sequence[Row], path: Path) -> Iterator[Problem]:
        for index, row in enumerate(rows):
            for name, value in row.items():
                if name not in self.column:
                    yield unknown((*path, index, name), "column", name, self.column)
                elif value is not None:
                    yield from type_problems(self.column[name], value, (*path, index, name))


class Outside(Spec):
    """State that lives in the team's own system: reset by a hook, and read by a hook or by queries."""

    reset_url: Address | None = None
    state_url: Address | None = None
    queries: dict[Name, Text] = {}

    @model_validator(mode="after")
    def _read_one_way(self) -> Self:
        if self.state_url and self.queries:
            raise faults(Problem(("state_url",), "Read the data through this address or through queries, not both."))
        return self


class Backend(Spec):
    name: Name
    description: str = Field("", max_length=2000)
    tables: list[Table] = Field([], max_length=50)
    tools: list[Tool] = Field([], max_length=128)
    outside: Outside | None = None

    @cached_property
    def table(self) -> dict[str, Table]:
        return {table.name: table for table in self.tables}

    @cached_property
    def tool(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in self.tools}

    @property
    def addresses(self) -> list[str]:
        hooks = [self.outside.reset_url, self.outside.state_url] if self.outside else []
        return [url for url in [*hooks, *(tool.forward and tool.forward.url for tool in self.tools)] if url]

    @property
    def audiences(self) -> list[str]:
        """Who may be sent one of this backend's secrets."""
        origins = sorted({origin(url) for url in self.addresses})
        return [*origins, DATABASE] if self.outside and self.outside.queries else origins

    @property
    def shares_state(self) -> bool:
        """Would two trials at once see each other's writes?"""
        return self.outside is not None or any(tool.forward and tool.writes for tool in self.tools)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        problems = [*_repeats(self.tables, ("tables",)), *_repeats(self.tools, ("tools",))]
        for index, table in enumerate(self.tables):
            problems += _table_problems(table, ("tables", index))
        for index, tool in enumerate(self.tools):
            problems += self._tool_problems(tool, ("tools", index))
        for name in self.outside.queries if self.outside else ():
            if name not in self.table:
                problems.append(unknown(("outside", "queries", name), "table", name, self.table))
        if problems:
            raise faults(*problems)
        return self

    def _tool_problems(self, tool: Tool, path: Path) -> Iterator[Problem]:
        yield from _repeats(tool.parameters, (*path, "parameters"))
        parameters = {parameter.name: parameter for parameter in tool.parameters}
        for index, parameter in enumerate(tool.parameters):
            for choice in parameter.choices:
                yield from type_problems(parameter, choice, (*path, "parameters", index, "choices"))
        if tool.forward and len(tool.steps) > 1:
            yield Problem((*path, "steps"), "A tool that forwards to your system can have no other step.")
        elif self.outside and not tool.forward and any(hasattr(part, "table") for part in [*tool.steps, *tool.guards]):
            yield Problem((*path, "steps"), "The data lives in your own system, so this tool must forward to it.")
        for group in ("guards", "steps"):
            for index, part in enumerate(getattr(tool, group)):
                yield from self._part_problems(part, parameters, (*path, group, index))

    def _part_problems(self, part: Any, parameters: dict[str, Any], path: Path) -> Iterator[Problem]:
        if isinstance(part, AfterTool) and part.tool not in self.tool:
            yield unknown((*path, "tool"), "tool", part.tool, self.tool)
        elif isinstance(part, AfterTool) and part.same:
            shared = [each.name for each in self.tool[part.tool].parameters if each.name in parameters]
            if part.same not in shared:
                yield unknown((*path, "same"), "shared argument", part.same, shared)
        if hasattr(part, "arg") and part.arg not in parameters:
            yield unknown((*path, "arg"), "argument", part.arg, parameters)
        elif isinstance(part, ArgumentGuard):
            yield from type_problems(parameters[part.arg], part.value, (*path, "value"))
        if not hasattr(part, "table"):
            return
        if part.table not in self.table:
            yield unknown((*path, "table"), "table", part.table, self.table)
            return
        for group in ("where", "values"):
            for index, source in enumerate(getattr(part, group, ())):
                yield from _source_problems(source, self.table[part.table], parameters, (*path, group, index))


def unknown(path: Path, kind: str, name: str, known: Any) -> Problem:
    return Problem(path, f'There is no {kind} "{name}". {suggestion(name, known)}')


def type_problems(field: TypedField, value: Any, path: Path) -> Iterator[Problem]:
    """For a value that is stored as it stands, but for its relative dates."""
    try:
        typed = field.typed(with_dates(value, ANY_DAY))
    except ValueError as error:
        yield Problem(path, f"{error}.")
    else:
        yield from (Problem(path, f"{fault}.") for fault in field.schema_faults(typed))


def wanted_problems(field: TypedField, wanted: Any, path: Path) -> Iterator[Problem]:
    """For an expected value, which can hold matchers at any depth, and can leave out an object's keys."""
    matcher, setting = matcher_of(wanted)
    if matcher in ("$pattern", "$any") or wanted is None:
        return
    if matcher in ("$one_of", "$range"):
        for value in setting if matcher == "$one_of" else setting.values():
            yield from wanted_problems(field, value, path)
        return
    value = setting if matcher == "$unordered" else wanted
    if problems := list(type_problems(field.model_copy(update={"shape": None}), value, path)):
        yield from problems
    elif isinstance(value, list):
        for index, entry in enumerate(value):
            yield from wanted_problems(field.part(index), entry, (*path, index))
    elif isinstance(value, dict) and not matcher:
        for key, part in value.items():
            if field.part_names and key not in field.part_names and not field.takes_other_keys:
                yield unknown((*path, key), "key", key, field.part_names)
            else:
                yield from wanted_problems(field.part(key), part, (*path, key))


def _table_problems(table: Table, path: Path) -> Iterator[Problem]:
    yield from _repeats(table.columns, (*path, "columns"))
    for index, column in enumerate(table.columns):
        if column.numbered and column.type not in ("text", "integer"):
            yield Problem((*path, "columns", index, "type"), "A numbered column holds text or whole numbers.")
    yield from table.row_problems(table.rows, (*path, "rows"))


def _source_problems(source: Source, table: Table, parameters: dict[str, Any], path: Path) -> Iterator[Problem]:
    if source.column not in table.column:
        yield unknown((*path, "column"), "column", source.column, table.column)
        return
    column = table.column[source.column]
    if getattr(source, "how", "set") != "set" and column.type not in ("integer", "number"):
        yield Problem((*path, "how"), f"{column.name} does not hold numbers, so it can only be set.")
    if source.arg is None:
        yield from type_problems(column, source.value, (*path, "value"))
    elif source.arg not in parameters:
        yield unknown((*path, "arg"), "argument", source.arg, parameters)
    elif (given := parameters[source.arg].type) != column.type and (given, column.type) != ("integer", "number"):
        yield Problem((*path, "arg"), f"The argument {source.arg} and the column {column.name} need the same type.")


def _repeats(named: Sequence[Any], path: Path) -> Iterator[Problem]:
    counts = Counter(item.name for item in named)
    for index, item in enumerate(named):
        if counts[item.name] > 1:
            yield Problem((*path, index, "name"), f'"{item.name}" is used twice. Rename one.')
