"""Working out formulas, in decimal numbers so that money adds up to the cent, and with a bound on the work."""

import ast
from collections.abc import Callable, Mapping
from datetime import date
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import partial, reduce
from operator import not_
from typing import Any

from simpleeval import EvalWithCompoundTypes, InvalidExpression, safe_add

from scenarios_app.spec.base import Row, State
from scenarios_app.spec.comparisons import HOLDS, meeting
from scenarios_app.spec.fields import LARGEST_NUMBER
from scenarios_app.spec.formulas import CONSTANTS, parsed
from scenarios_app.spec.refusals import BrokenTool, Refusal
from scenarios_app.spec.values import as_number, show, show_fields
from scenarios_app.spec.wording import quoted

MOST_WORK = 300_000  # a unit is about one value handled, or ten characters or rows gone through
_EXACT = Context(prec=34, rounding=ROUND_HALF_UP)


def _number(value: Any) -> Decimal:
    number = value if isinstance(value, Decimal) else as_number(value)
    if number is None or not abs(number) < LARGEST_NUMBER:
        raise ValueError(f"{show(_as_json(value))} is not a number that can be used")
    return number


def _as_json(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, float):
        return _as_json(_number(Decimal(str(value)))) if abs(value) < LARGEST_NUMBER else str(value)
    if isinstance(value, dict):
        return {str(key): _as_json(part) for key, part in value.items()}
    return [_as_json(part) for part in value] if isinstance(value, list | tuple) else value


def _arithmetic(operation: Callable[..., Decimal]) -> Callable[..., Decimal]:
    return lambda *values: _number(operation(*map(_number, values)))


def _comparison(holds: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    return lambda left, right: holds(_as_json(left), _as_json(right))


def _add(left: Any, right: Any) -> Any:
    joins = type(left) is type(right) and isinstance(left, str | list)
    return safe_add(left, right) if joins else _arithmetic(_EXACT.add)(left, right)


def _divide(top: Decimal, bottom: Decimal) -> Decimal:
    if not bottom:
        raise ValueError("it divides by zero")
    return _EXACT.divide(top, bottom)


def _entries(value: Any) -> list[Any]:
    """A list that was left out has none."""
    if not isinstance(value, list | tuple | None):
        raise ValueError(f"{show(_as_json(value))} is not a list")
    return list(value or ())


def _extreme(beats: Callable[[Any, Any], bool], *values: Any) -> Any:
    entries = _entries(values[0]) if len(values) == 1 else values
    return reduce(lambda best, other: other if beats(other, best) else best, entries) if entries else None


def _zip(first: Any, second: Any) -> list[Any]:
    if len(_entries(first)) != len(_entries(second)):
        raise Refusal("The two lists must be of the same length.")
    return [list(pair) for pair in zip(_entries(first), _entries(second), strict=True)]


OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: _add,
    ast.Sub: _arithmetic(_EXACT.subtract),
    ast.Mult: _arithmetic(_EXACT.multiply),
    ast.Div: _arithmetic(_divide),
    ast.USub: _arithmetic(_EXACT.minus),
    ast.Not: not_,
    ast.Eq: _comparison(HOLDS["is"]),
    ast.NotEq: _comparison(HOLDS["is_not"]),
    ast.Lt: _comparison(HOLDS["less_than"]),
    ast.LtE: _comparison(HOLDS["at_most"]),
    ast.Gt: _comparison(HOLDS["more_than"]),
    ast.GtE: _comparison(HOLDS["at_least"]),
    ast.In: _comparison(HOLDS["is_in"]),
    ast.NotIn: _comparison(lambda part, whole: not HOLDS["is_in"](part, whole)),
}
PURE_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sum": lambda values: reduce(_arithmetic(_EXACT.add), _entries(values), Decimal(0)),
    "count": lambda values: len(_entries(values)),
    "min": partial(_extreme, OPERATORS[ast.Lt]),
    "max": partial(_extreme, OPERATORS[ast.Gt]),
    "abs": _arithmetic(_EXACT.abs),
    "round": lambda value, places=0: _EXACT.quantize(_number(value), _EXACT.scaleb(1, -_number(places))),
    "any": lambda values: any(_entries(values)),
    "all": lambda values: all(_entries(values)),
    "zip": _zip,
    "text": lambda value: value if isinstance(value, str) else show(_as_json(value)),
    "days": lambda first, last: (date.fromisoformat(last) - date.fromisoformat(first)).days,
}


class Calculator(EvalWithCompoundTypes):
    """For one tool call, whose formulas share one bound on their work."""

    def __init__(self) -> None:
        super().__init__(OPERATORS, dict(PURE_FUNCTIONS), {})
        self.nodes |= {ast.Attribute: self._key, ast.Subscript: self._entry}
        self._work = 0

    def value_of(self, formula: str, names: Mapping[str, Any], state: State) -> Any:
        self.names = {**CONSTANTS, **names}
        self.functions |= {"row": partial(self._row, state), "rows": partial(self._rows, state)}
        try:
            return _as_json(self.eval(formula, parsed(formula)))
        except (InvalidExpression, ValueError, TypeError, ArithmeticError) as error:
            cause = "a number is too large" if isinstance(error, ArithmeticError) else str(error).rstrip(".")
            raise BrokenTool(f"The backend's formula {quoted(formula)} cannot be worked out: {cause}.") from None

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > MOST_WORK:
            raise ValueError("it takes too much work")

    def _check_disallowed_items(self, item: Any) -> None:
        """The library calls this for every value that it works out, and for every part of that value."""
        self._spend(1 + len(item) // 10 if isinstance(item, str) else 1)
        super()._check_disallowed_items(item)

    def _key(self, node: ast.Attribute) -> Any:
        """A dot reads a key of the data, and never an attribute of a Python object."""
        return self._part_of(self._eval(node.value), node.attr)

    def _entry(self, node: ast.Subscript) -> Any:
        return self._part_of(self._eval(node.value), _as_json(self._eval(node.slice)))

    @staticmethod
    def _part_of(whole: Any, key: Any) -> Any:
        """What is not there is null, as an optional argument is."""
        if isinstance(whole, list) and isinstance(key, int):
            return whole[key] if -len(whole) <= key < len(whole) else None
        if not isinstance(whole, dict | None):
            raise ValueError(f"{show(_as_json(whole))} has no {key}")
        return (whole or {}).get(str(key))

    def _rows(self, state: State, table: str, /, **wanted: Any) -> list[Row]:
        rows = state[table]
        for column, value in wanted.items():
            self._spend(len(rows) // 10)
            fits = meeting("is", _as_json(value))
            rows = [row for row in rows if fits(row[column])]
        return rows

    def _row(self, state: State, table: str, /, **wanted: Any) -> Row:
        if not (rows := self._rows(state, table, **wanted)):
            raise Refusal(f"None of the {table} has {show_fields(_as_json(wanted)) or 'a row'}.")
        return rows[0]
