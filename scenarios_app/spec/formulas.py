"""The formulas in a tool's steps: what can be written, and which names one uses. `calculator.py` works them out."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator, StringConstraints

from scenarios_app.spec.base import suggestion

MOST_LEVELS = 40
CONSTANTS = {"true": True, "false": False, "null": None}
# How many values each function takes, at least and at most.
FUNCTIONS = {
    "sum": (1, 1),
    "count": (1, 1),
    "min": (1, 20),
    "max": (1, 20),
    "abs": (1, 1),
    "round": (1, 2),
    "any": (1, 1),
    "all": (1, 1),
    "zip": (2, 2),
    "text": (1, 1),
    "days": (2, 2),
    "row": (1, 1),
    "rows": (1, 1),
}
LOOK_UPS = ("row", "rows")
_VALUES = (ast.Expression, ast.Constant, ast.Name, ast.Attribute, ast.Subscript, ast.List, ast.Tuple, ast.Dict)
_ARITHMETIC = (ast.BinOp, ast.UnaryOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.USub)
_LOGIC = (ast.BoolOp, ast.And, ast.Or, ast.Not, ast.IfExp)
_COMPARISONS = (ast.Compare, ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.In, ast.NotIn)
_CALLS_AND_LOOPS = (ast.Call, ast.keyword, ast.GeneratorExp, ast.ListComp, ast.comprehension, ast.Load, ast.Store)
_ALLOWED = (*_VALUES, *_ARITHMETIC, *_LOGIC, *_COMPARISONS, *_CALLS_AND_LOOPS)


@lru_cache(maxsize=1024)
def parsed(formula: str) -> ast.expr:
    """Raises ValueError, with the mend."""
    try:
        tree = ast.parse(" ".join(formula.splitlines()), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        example = "price * quantity, or status == 'paid'"
        raise ValueError(
            f"This formula cannot be read. Check its brackets and quotes. Write it like {example}"
        ) from None
    _check(tree, 0)
    return tree.body


def _check(node: ast.AST, level: int) -> None:
    if level > MOST_LEVELS:
        raise ValueError("This formula has too many parts inside each other. Work it out in several steps")
    for part in ast.iter_child_nodes(node):
        is_odd_value = isinstance(part, ast.Constant) and not isinstance(part.value, str | int | float | None)
        sets_a_key = isinstance(part, ast.Attribute | ast.Subscript) and isinstance(part.ctx, ast.Store)
        if is_odd_value or sets_a_key or not isinstance(part, _ALLOWED):
            raise ValueError(f"{ast.unparse(part) or ast.unparse(node)} cannot be used in a formula")
        _check(part, level + 1)
    if isinstance(node, ast.Call):
        _check_call(node)


def _check_call(call: ast.Call) -> None:
    name = ast.unparse(call.func)
    if name not in FUNCTIONS:
        raise ValueError(f'There is no function "{name}". {suggestion(name, FUNCTIONS)}')
    least, most = FUNCTIONS[name]
    if name in LOOK_UPS:
        names_a_table = len(call.args) == 1 and isinstance(call.args[0], ast.Constant)
        if not (names_a_table and all(keyword.arg for keyword in call.keywords)):
            raise ValueError(f"Write this like {name}('products', sku=sku)")
    elif call.keywords or not least <= len(call.args) <= most:
        raise ValueError(f"{name} is given the wrong number of values")


def _usable(formula: str) -> str:
    parsed(formula)
    return formula


Formula = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000), AfterValidator(_usable)
]


def names_in(formula: str) -> list[str]:
    """The names that must be given to it, which those of functions and of its own loops are not."""
    nodes = list(ast.walk(parsed(formula)))
    functions = [node.func for node in nodes if isinstance(node, ast.Call)]
    names = [node for node in nodes if isinstance(node, ast.Name) and node not in functions]
    own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return list(dict.fromkeys(name.id for name in names if name.id not in own and name.id not in CONSTANTS))


def keys_in(formula: str) -> Iterator[tuple[ast.expr, str]]:
    """Each `thing.key` in it."""
    return ((node.value, node.attr) for node in ast.walk(parsed(formula)) if isinstance(node, ast.Attribute))


def look_ups_in(formula: str) -> Iterator[tuple[str, list[str]]]:
    """Each table that it reads, with the columns that it searches by."""
    for node in ast.walk(parsed(formula)):
        if isinstance(node, ast.Call) and (table := table_read_by(node)) is not None:
            yield table, [str(keyword.arg) for keyword in node.keywords]


def table_read_by(node: ast.expr) -> str | None:
    match node:
        case ast.Call(func=ast.Name(id=function), args=[ast.Constant(value=table)]) if function in LOOK_UPS:
            return str(table)
    return None
