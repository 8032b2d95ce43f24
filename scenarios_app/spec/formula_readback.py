"""A formula in plain English."""

import ast

from scenarios_app.spec.formulas import parsed
from scenarios_app.spec.wording import listed

OPERATORS = {
    ast.Add: "plus",
    ast.Sub: "minus",
    ast.Mult: "times",
    ast.Div: "divided by",
    ast.And: "and",
    ast.Or: "or",
    ast.Eq: "is",
    ast.NotEq: "is not",
    ast.Lt: "is less than",
    ast.LtE: "is at most",
    ast.Gt: "is more than",
    ast.GtE: "is at least",
    ast.In: "is in",
    ast.NotIn: "is not in",
}
FUNCTIONS = {
    "sum": "the total of {}",
    "count": "the number of {}",
    "min": "the lowest of {}",
    "max": "the highest of {}",
    "abs": "{} without its sign",
    "any": "at least once, {}",
    "all": "every time, {}",
    "zip": "{}, taken in pairs",
    "text": "{} as text",
    "days": "the days between {}",
}
NAMES = {"each": "that entry", "null": "empty"}


def in_words(formula: str) -> str:
    return _words(parsed(formula))


def _words(node: ast.expr) -> str:
    match node:
        case ast.Constant(value=str(text)):
            return f"“{text}”"
        case ast.Name(id=name):
            return NAMES.get(name, name)
        case ast.Attribute(value=ast.Name() as owner, attr=key):
            return f"{_words(owner)}’s {key}"
        case ast.Attribute(value=owner, attr=key):
            return f"the {key} of {_bracketed(owner)}"
        case ast.Subscript(value=owner, slice=ast.Constant(value=int(index))):
            return f"entry {index + 1} of {_bracketed(owner)}"
        case ast.Subscript(value=owner, slice=key_node):
            return f"the {_bracketed(key_node)} of {_bracketed(owner)}"
        case ast.List(elts=entries) | ast.Tuple(elts=entries):
            return listed([_bracketed(entry) for entry in entries]) or "an empty list"
        case ast.Dict(keys=keys, values=values):
            pairs = zip(keys, values, strict=True)
            return f"({', '.join(f'{_words(k)} {_bracketed(v)}' if k else _words(v) for k, v in pairs)})"
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return f"it is not so that {_bracketed(operand)}"
        case ast.UnaryOp(operand=operand):
            return f"minus {_bracketed(operand)}"
        case ast.BinOp(left=left, op=operator, right=right):
            return f"{_bracketed(left)} {OPERATORS[type(operator)]} {_bracketed(right)}"
        case ast.BoolOp(op=joint, values=values):
            return listed([_bracketed(value) for value in values], OPERATORS[type(joint)])
        case ast.Compare(left=left, ops=operators, comparators=others):
            tests = [f"{OPERATORS[type(op)]} {_bracketed(other)}" for op, other in zip(operators, others, strict=True)]
            return f"{_bracketed(left)} {', which '.join(tests)}"
        case ast.IfExp(test=test, body=body, orelse=otherwise):
            return f"{_bracketed(body)} if {_words(test)}, or else {_bracketed(otherwise)}"
        case ast.GeneratorExp(elt=entry, generators=loops) | ast.ListComp(elt=entry, generators=loops):
            return ", ".join([_words(entry), *map(_loop, loops)])
        case ast.Call():
            return _call(node)
    return ast.unparse(node)


def _bracketed(node: ast.expr) -> str:
    is_compound = isinstance(node, ast.BinOp | ast.BoolOp | ast.IfExp | ast.GeneratorExp | ast.ListComp)
    has_loop = isinstance(node, ast.Call) and any(isinstance(each, ast.GeneratorExp) for each in node.args)
    return f"({_words(node)})" if is_compound or has_loop else _words(node)


def _loop(loop: ast.comprehension) -> str:
    where = f" where {listed([_words(test) for test in loop.ifs])}" if loop.ifs else ""
    return f"for each {_words(loop.target)} in {_bracketed(loop.iter)}{where}"


def _call(call: ast.Call) -> str:
    function = ast.unparse(call.func)
    match function, call.args:
        case (("row" | "rows"), [ast.Constant(value=table)]):
            tests = [f"{keyword.arg} is {_bracketed(keyword.value)}" for keyword in call.keywords]
            return f"the {function} of {table!s}" + (f" whose {listed(tests)}" if tests else "")
        case "round", [value]:
            return f"{_bracketed(value)} rounded to a whole number"
        case "round", [value, places]:
            return f"{_bracketed(value)} rounded to {_bracketed(places)} places"
        case _, [ast.GeneratorExp() | ast.ListComp() as loop]:
            return FUNCTIONS[function].format(_words(loop))
    return FUNCTIONS[function].format(listed([_bracketed(value) for value in call.args]))
