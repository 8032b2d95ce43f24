"""A backend: the tables and tools that an agent works with."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property
from itertools import islice
from typing import Self

from pydantic import Field, model_validator

from scenarios_app.spec.addresses import Address, origin
from scenarios_app.spec.base import PROBLEMS_SOUGHT, Name, Path, Problem, Row, Spec, Text, faults
from scenarios_app.spec.field_problems import repeats, type_problems, unknown
from scenarios_app.spec.fields import TypedField
from scenarios_app.spec.tool_problems import ToolProblems
from scenarios_app.spec.tools import MOST_TOOLS, Tool
from scenarios_app.spec.values import with_dates

MAX_ROWS = 50_000
DATABASE = "database"  # the audience of the secret that holds the outside database's address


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
    tools: list[Tool] = Field([], max_length=MOST_TOOLS)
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
        problems = [*repeats(self.tables, ("tables",)), *repeats(self.tools, ("tools",))]
        for index, table in enumerate(self.tables):
            problems += _table_problems(table, ("tables", index))
        for index, tool in enumerate(self.tools):
            problems += ToolProblems(self, tool).at(("tools", index))
        for name in self.outside.queries if self.outside else ():
            if name not in self.table:
                problems.append(unknown(("outside", "queries", name), "table", name, self.table))
        if problems:
            raise faults(*problems)
        return self


def _table_problems(table: Table, path: Path) -> Iterator[Problem]:
    yield from repeats(table.columns, (*path, "columns"))
    for index, column in enumerate(table.columns):
        if column.numbered and column.type not in ("text", "integer"):
            yield Problem((*path, "columns", index, "type"), "A numbered column holds text or whole numbers.")
    yield from table.row_problems(table.rows, (*path, "rows"))
