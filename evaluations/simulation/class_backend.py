"""A Python class as a backend: its public methods are the tools, and its lists, sets and dicts are the tables."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cached_property, wraps
from typing import Any, NamedTuple, get_type_hints

from pydantic import InstanceOf, PydanticUserError, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from evaluations.grading.tool_definitions import tool_with
from scenarios_app.spec.backend import Backend, Column, Table
from scenarios_app.spec.base import BadInput, Path, Problem, Row, State, parse, problems_in
from scenarios_app.spec.field_problems import ANY_DAY
from scenarios_app.spec.tools import Tool
from scenarios_app.spec.values import with_dates

SETTINGS = "voiceproof_settings"  # the attribute in which `voiceproof.tool` leaves what it was told of a method
logger = logging.getLogger(__name__)


class _AnyColumns(dict[str, Column]):
    def __contains__(self, name: object) -> bool:
        return True

    def __missing__(self, name: str) -> Column:
        return Column.model_construct(name=name, type="any")


class AttributeTable(Table):
    """Its rows can have any keys. `adapter` turns a scenario's starting rows into what the attribute holds."""

    columns: list[Column] = []
    adapter: InstanceOf[TypeAdapter[Any]] | None = None

    @cached_property
    def column(self) -> dict[str, Column]:
        return _AnyColumns()

    def typed_row(self, row: Row, today: date | None) -> Row:
        return with_dates(row, today)

    def row_problems(self, rows: Sequence[Row], path: Path) -> Iterator[Problem]:
        if rows is self.rows:  # its own are whatever the class starts with
            return
        if not self.adapter:
            mend = f"Declare it in the class, like {self.name}: list[dict]"
            yield Problem(path, f"Only a list with a type hint can be given starting rows. {mend}.")
            return
        try:
            self.adapter.validate_python(with_dates(rows, ANY_DAY))
        except ValidationError as error:
            yield from (Problem(path + below, message) for below, message in problems_in(error.errors(), rows))


class Method(NamedTuple):
    """`arguments` turns JSON arguments into the positional and keyword ones that the method is called with."""

    tool: Tool
    arguments: TypeAdapter[Any]


class ClassBackend(Backend):
    """`make` gives a fresh instance. Async methods run on `loop`, if there is one."""

    make: Callable[[], object]
    arguments: dict[str, InstanceOf[TypeAdapter[Any]]]
    loop: InstanceOf[asyncio.AbstractEventLoop] | None = None


def backend_of(make: Callable[[], object], loop: asyncio.AbstractEventLoop | None = None) -> ClassBackend:
    """One instance is made here, to see which tools and tables there are."""
    instance = make()
    kind = type(instance)
    public = [name for name in dir(instance) if not name.startswith("_")]
    routines = [name for name in public if _is_own_method(kind, name)]
    if not routines:
        raise BadInput("It has no public methods to be the tools.", kind.__name__)
    methods = {name: _method(name, getattr(instance, name), kind.__name__) for name in routines}
    tables = [
        AttributeTable(name=name, adapter=_rows_adapter(kind, name))
        for name in public
        if isinstance(getattr(instance, name, None), list | set | dict) and not name.isupper()
    ]
    document = {"name": kind.__name__, "tables": tables, "tools": [method.tool for method in methods.values()]}
    arguments = {name: method.arguments for name, method in methods.items()}
    backend = parse(ClassBackend, document | {"make": make, "arguments": arguments, "loop": loop}, kind.__name__)
    try:
        state_of(instance, backend)
    except (TypeError, ValueError) as error:
        mend = "Start the name of a list or dict that holds no data with _"
        raise BadInput(f"Its data cannot be written as JSON. {mend}. ({error})", kind.__name__) from None
    return backend


def _is_own_method(kind: type, name: str) -> bool:
    member = inspect.getattr_static(kind, name, None)
    return inspect.isfunction(member) and not member.__module__.startswith("pydantic.")


def _method(name: str, method: Callable[..., Any], source: str) -> Method:
    # It has the method's signature, so that pydantic checks the arguments without running the method.
    arguments: Any = wraps(method)(lambda *positional, **named: (positional, named))
    try:
        adapter: TypeAdapter[Any] = TypeAdapter(arguments)
        schema = adapter.json_schema()
        tool, notes = tool_with(name, inspect.getdoc(method) or "", schema, getattr(method, SETTINGS, {}))
    except (PydanticUserError, NameError, BadInput) as error:
        cause = str(error).splitlines()[0]
        raise BadInput(f"{name} cannot be a tool. If it is not one, start its name with _. {cause}", source) from None
    for note in notes:
        logger.info("%s.%s: %s", source, name, note)
    return Method(tool, adapter)


def _rows_adapter(kind: type, name: str) -> TypeAdapter[Any] | None:
    try:
        adapter: TypeAdapter[Any] = TypeAdapter(get_type_hints(kind)[name])
        return adapter if adapter.json_schema().get("type") == "array" else None
    except (KeyError, NameError, PydanticUserError):
        return None


def state_of(instance: object, backend: Backend) -> State:
    """A copy, in JSON's values."""
    return {name: _rows_in(to_jsonable_python(getattr(instance, name), fallback=vars)) for name in backend.table}


def _rows_in(held: Any) -> list[Row]:
    if isinstance(held, dict):
        return [{"id": key, **_row(value)} for key, value in held.items()]
    return [_row(value) for value in held or ()]


def _row(value: Any) -> Row:
    return value if isinstance(value, dict) else {"value": value}
