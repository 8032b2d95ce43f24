"""Expected rows against actual rows, one to one."""

from typing import Any, Literal

from evaluations.core.results import RowDifference
from scenarios_app.spec.base import Row
from scenarios_app.spec.pairing import pair
from scenarios_app.spec.values import candidates, matches

NEAREST_AMONG = 200
MOST_EXPLAINED = 100
Change = Literal["held", "added", "changed", "removed"]


def compare_rows(table: str, expected: list[Row], actual: list[Row], change: Change) -> list[RowDifference]:
    """Every row of either list, once. A row that nearly matches is shown beside the one that it resembles."""
    paired = pair(candidates(expected, actual))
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
