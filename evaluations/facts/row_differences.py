"""Expected rows against actual rows, one to one."""

from typing import Any, Literal

from evaluations.core.results import RowDifference
from evaluations.facts.pairing import pair
from scenarios_app.spec.base import Row
from scenarios_app.spec.values import canonical, matches

NEAREST_AMONG = 200
MOST_EXPLAINED = 100
Change = Literal["held", "added", "changed", "removed"]


def compare_rows(table: str, expected: list[Row], actual: list[Row], change: Change) -> list[RowDifference]:
    """Every row of either list, once. A row that nearly matches is shown beside the one that it resembles."""
    paired = pair(_candidates(expected, actual))
    taken = set(paired.values())
    spare = [row for index, row in enumerate(actual) if index not in taken]
    differences, explained = [], 0
    for index, wanted in enumerate(expected):
        found: dict[str, Any] = {"status": "missing"}
        if index in paired:
            found = {"status": "matched", "actual": actual[paired[index]]}
        elif spare and (explained := explained + 1) <= MOST_EXPLAINED:
            nearest = min(spare[:NEAREST_AMONG], key=lambda row: len(_wrong_columns(wanted, row)))
            if len(columns := _wrong_columns(wanted, nearest)) < max(len(wanted), 2):
                spare.remove(nearest)
                found = {"status": "different", "actual": nearest, "columns": columns}
        differences.append(RowDifference(table=table, change=change, expected=wanted, **found))
    return differences + [RowDifference(table=table, change=change, status="unexpected", actual=row) for row in spare]


def _wrong_columns(wanted: Row, row: Row) -> list[str]:
    return [name for name, value in wanted.items() if name not in row or not matches(value, row[name])]


def _candidates(expected: list[Row], actual: list[Row]) -> list[list[int]]:
    """Actual rows are indexed by the plain values asked for, so a large table is not compared row by row."""
    indexes: dict[tuple[str, ...], dict[Any, list[int]]] = {}
    known: dict[str, list[int]] = {}
    found = []
    for wanted in expected:
        plain = tuple(name for name, value in wanted.items() if not isinstance(value, dict | list))
        if plain not in indexes:
            indexes[plain] = {}
            for number, row in enumerate(actual):
                if all(name in row for name in plain):
                    indexes[plain].setdefault(tuple(canonical(row[name]) for name in plain), []).append(number)
        alike = indexes[plain].get(tuple(canonical(wanted[name]) for name in plain), [])
        if len(plain) < len(wanted) and (key := repr(wanted)) not in known:
            known[key] = [number for number in alike if matches(wanted, actual[number])]
        found.append(alike if len(plain) == len(wanted) else known[key])
    return found
