"""From what the backend editor holds to a typed and checked backend."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import Path
from scenarios_app.spec.fields import TYPE_HINTS, TypedField, field_type
from scenarios_app.spec.limits import check_authored
from scenarios_app.spec.setting_text import loosely_typed
from scenarios_app.spec.typist import Typist


def backend_from(draft: Any) -> Backend:
    check_authored(draft)
    typist = _BackendTypist(draft)
    with suppress(*Typist.MISSHAPEN):
        typist.backend()
    return typist.parsed(Backend)


def _fields(entries: list[Any]) -> dict[str, TypedField]:
    for entry in entries:
        if isinstance(entry.get("schema"), dict):
            entry["type"] = field_type(entry["schema"])
    fields = [
        TypedField.model_construct(name=entry["name"], type=entry.get("type", "text"), shape=entry.get("schema"))
        for entry in entries
        if entry.get("name")
    ]
    return {field.name: field for field in fields if field.type in TYPE_HINTS}


class _BackendTypist(Typist):
    def backend(self) -> None:
        columns = {table.get("name"): _fields(table.get("columns", [])) for table in self.draft.get("tables", [])}
        for number, table in enumerate(self.draft.get("tables", [])):
            for index, row in enumerate(table.get("rows", [])):
                self.row(row, columns[table.get("name")], ("tables", number, "rows", index))
        for number, tool in enumerate(self.draft.get("tools", [])):
            parameters = _fields(tool.get("parameters", []))
            for index, parameter in enumerate(tool.get("parameters", [])):
                path = ("tools", number, "parameters", index, "choices")
                field = parameters.get(parameter.get("name"))
                parameter["choices"] = [self.value(each, field, path) for each in parameter.get("choices", [])]
            for group in ("guards", "steps"):
                for index, part in enumerate(tool.get(group, [])):
                    self._part(part, parameters, columns.get(part.get("table"), {}), ("tools", number, group, index))

    def _part(self, part: Any, parameters: Mapping[str, Any], columns: Mapping[str, Any], path: Path) -> None:
        self._fixed_value(part, parameters.get(part.get("arg")), path)
        if isinstance(part.get("result"), dict):
            part["result"] = {name: loosely_typed(value) for name, value in part["result"].items()}
        for group in ("where", "values"):
            for index, source in enumerate(part.get(group, [])):
                self._fixed_value(source, columns.get(source.get("column")), (*path, group, index))
        for index, test in enumerate(part.get("when", [])):
            if "formula" in test and "value" in test:
                test["value"] = loosely_typed(test["value"])
            self._fixed_value(test, parameters.get(test.get("arg")), (*path, "when", index))

    def _fixed_value(self, holder: Any, field: TypedField | None, path: Path) -> None:
        if "value" not in holder:
            return
        value, compare, path = holder["value"], holder.get("compare"), (*path, "value")
        if compare == "is_in" and isinstance(value, list):
            holder["value"] = [self.value(each, field, path) for each in value if each != ""]
        elif compare == "contains":
            holder["value"] = self.value(value, field.part(0) if field and field.type == "list" else None, path)
        else:
            holder["value"] = self.value(value, field, path)
