"""Does a tool speak of arguments, tables, columns and earlier steps that are really there?"""

import ast
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from scenarios_app.spec import formulas, tools
from scenarios_app.spec.base import Path, Problem
from scenarios_app.spec.field_problems import repeats, type_problems, unknown
from scenarios_app.spec.fields import TypedField

if TYPE_CHECKING:
    from scenarios_app.spec.backend import Backend, Table


class ToolProblems:
    def __init__(self, backend: "Backend", tool: tools.Tool) -> None:
        self.backend, self.tool = backend, tool
        self.parameters = {parameter.name: parameter for parameter in tool.parameters}
        # What a formula can name so far, each with its keys where those are known.
        self.names: dict[str, list[str]] = {"today": [], "args": list(self.parameters)}
        self.names |= {parameter.name: _known_keys(parameter) for parameter in tool.parameters}

    def at(self, path: Path) -> Iterator[Problem]:
        tool = self.tool
        yield from repeats(tool.parameters, (*path, "parameters"))
        for index, parameter in enumerate(tool.parameters):
            for choice in parameter.choices:
                yield from type_problems(parameter, choice, (*path, "parameters", index, "choices"))
        uses_tables = any(hasattr(part, "table") for part in [*tool.steps, *tool.guards])
        if tool.forward and len(tool.steps) > 1:
            yield Problem((*path, "steps"), "A tool that forwards to your system can have no other step.")
        elif self.backend.outside and not tool.forward and uses_tables:
            yield Problem((*path, "steps"), "The data lives in your own system, so this tool must forward to it.")
        if tool.effect and tool.forward:
            yield Problem((*path, "effect"), "Say this in the step that forwards the call.")
        for index, guard in enumerate(tool.guards):
            yield from self._guard(guard, (*path, "guards", index))
        for index, step in enumerate(tool.steps):
            yield from self._step(step, (*path, "steps", index))

    def _guard(self, guard: tools.Guard, path: Path) -> Iterator[Problem]:
        if isinstance(guard, tools.ArgumentGuard):
            yield from self._argument(guard.arg, path) or self._compared(self.parameters[guard.arg], guard, path)
        elif isinstance(guard, tools.RowGuard):
            yield from self._on_table(guard, self.names, path)
        elif guard.tool not in self.backend.tool:
            yield unknown((*path, "tool"), "tool", guard.tool, self.backend.tool)
        elif guard.same:
            shared = [each.name for each in self.backend.tool[guard.tool].parameters if each.name in self.parameters]
            if guard.same not in shared:
                yield unknown((*path, "same"), "shared argument", guard.same, shared)

    def _step(self, step: tools.Step, path: Path) -> Iterator[Problem]:
        if isinstance(step, tools.Forward):
            return
        names = self.names
        if step.for_each:
            yield from self._formula(step.for_each, names, (*path, "for_each"))
            listed = self.parameters.get(step.for_each)
            names = names | {"each": _known_keys(listed.part(0)) if listed else []}
            if listed and listed.type not in ("list", "any"):
                yield Problem((*path, "for_each"), f"{listed.name} is not a list.")
        for index, test in enumerate(step.when):
            yield from self._test(test, names, (*path, "when", index))
        if isinstance(step, tools.Validate):
            yield from self._argument(step.arg, path)
        elif isinstance(step, tools.Compute):
            yield from self._formula(step.formula, names, (*path, "formula"))
        elif isinstance(step, tools.OnTable):
            yield from self._on_table(step, names, path)
        if isinstance(step, tools.NamedStep) and step.name:
            if step.name in self.parameters or step.name in ("each", "args", "today", *formulas.CONSTANTS):
                yield Problem((*path, "name"), f'"{step.name}" already means something else here. Choose another name.')
            table = self.backend.table.get(step.table) if isinstance(step, tools.OnTable) else None
            self.names[step.name] = list(table.column) if table else []

    def _argument(self, name: str, path: Path) -> list[Problem]:
        return [] if name in self.parameters else [unknown((*path, "arg"), "argument", name, self.parameters)]

    def _test(self, test: tools.Test, names: Mapping[str, list[str]], path: Path) -> Iterator[Problem]:
        if test.formula:
            yield from self._formula(test.formula, names, (*path, "formula"))
        elif test.arg:
            yield from self._argument(test.arg, path) or self._compared(self.parameters[test.arg], test, path)

    def _on_table(self, part: Any, names: Mapping[str, list[str]], path: Path) -> Iterator[Problem]:
        if not (table := self.backend.table.get(part.table)):
            yield unknown((*path, "table"), "table", part.table, self.backend.table)
            return
        for group in ("where", "values"):
            for index, source in enumerate(getattr(part, group, ())):
                yield from self._source(source, table, names, (*path, group, index))

    def _source(
        self, source: tools.Source, table: "Table", names: Mapping[str, list[str]], path: Path
    ) -> Iterator[Problem]:
        if not (column := table.column.get(source.column)):
            yield unknown((*path, "column"), "column", source.column, table.column)
            return
        if getattr(source, "how", "set") != "set" and column.type not in ("integer", "number"):
            yield Problem((*path, "how"), f"{column.name} does not hold numbers, so it can only be set.")
        if source.formula:
            yield from self._formula(source.formula, names, (*path, "formula"))
        elif not source.arg:
            yield from self._compared(column, source, path)
        elif problems := self._argument(source.arg, path):
            yield from problems
        elif not _go_together(self.parameters[source.arg], column, getattr(source, "compare", "is")):
            yield Problem((*path, "arg"), f"The argument {source.arg} and the column {column.name} need the same type.")

    @staticmethod
    def _compared(field: TypedField, part: Any, path: Path) -> Iterator[Problem]:
        """The fixed value of a condition, a guard or an assignment."""
        compare, path = getattr(part, "compare", None), (*path, "value")
        if compare:  # a bound, or a part of a value, need not itself be a value that the schema allows
            if compare == "contains":
                field = field.part(0) if field.type == "list" else field.model_copy(update={"type": "any"})
            field = field.model_copy(update={"shape": None})
        if compare == "is_in" and not isinstance(part.value, list):
            yield Problem(path, "This must be a list, written […].")
        else:
            for value in part.value if compare == "is_in" else [part.value]:
                yield from type_problems(field, value, path)

    def _formula(self, formula: str, names: Mapping[str, list[str]], path: Path) -> Iterator[Problem]:
        given = formulas.names_in(formula)
        yield from (unknown(path, "argument or earlier step", name, names) for name in given if name not in names)
        for name, columns in formulas.look_ups_in(formula):
            if self.backend.outside:
                yield Problem(path, "The data lives in your own system, so a formula cannot read it.")
            elif table := self.backend.table.get(name):
                yield from (unknown(path, "column", each, table.column) for each in columns if each not in table.column)
            else:
                yield unknown(path, "table", name, self.backend.table)
        for owner, key in formulas.keys_in(formula):
            table = self.backend.table.get(formulas.table_read_by(owner) or "")
            known = list(table.column) if table else []
            if isinstance(owner, ast.Name) and owner.id in given:
                known = names.get(owner.id, [])
            if known and key not in known:
                yield unknown(path, "column or key", key, known)


def _known_keys(field: TypedField) -> list[str]:
    return [] if field.takes_other_keys else field.part_names


def _go_together(parameter: TypedField, column: TypedField, compare: str) -> bool:
    if compare == "is_in" and parameter.type == "list":
        parameter = parameter.part(0)
    elif compare == "contains" and column.type == "list":
        column = column.part(0)
    elif compare == "contains":
        return True
    types = (parameter.type, column.type)
    return parameter.type == column.type or types == ("integer", "number") or "any" in types
