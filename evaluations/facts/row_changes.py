"""What happened to a table's rows between two states."""

from collections import Counter
from itertools import islice
from typing import Any, NamedTuple

from evaluations.core.tool_effects import words_of
from scenarios_app.spec.base import Row
from scenarios_app.spec.values import canonical

_KEY_ENDINGS = ("id", "reference", "number", "code")


class RowChanges(NamedTuple):
    added: list[Row]
    changed: list[tuple[Row, Row]]
    removed: list[Row]
    key: str | None = None


def row_changes(table: str, before: list[Row], after: list[Row]) -> RowChanges:
    """Rows are the same row if their key is. In a table with no key, they are if at least half their columns are."""
    if before == after:
        return RowChanges([], [], [])
    gone, new = _without_shared(before, after)
    key = _key(table, before, after) if gone and new else None
    by_key = {canonical(row[key]): row for row in gone} if key else {}
    unclaimed = {id(row): row for row in gone}
    added, changed = [], []
    for row in new:
        earlier = by_key.get(canonical(row[key])) if key else _most_alike(row, list(islice(unclaimed.values(), 50)))
        if earlier is None:
            added.append(row)
        else:
            changed.append((unclaimed.pop(id(earlier)), row))
    return RowChanges(added, changed, list(unclaimed.values()), key)


def differing(left: Row, right: Row) -> list[str]:
    return [name for name in {**left, **right} if _exact(left.get(name)) != _exact(right.get(name))]


def _exact(value: Any) -> Any:
    """Unlike an expectation, stored text has changed when only its letter case has."""
    return value if isinstance(value, str) else canonical(value)


def _without_shared(before: list[Row], after: list[Row]) -> tuple[list[Row], list[Row]]:
    # The sandbox keeps an untouched row as the same object, which spares comparing most of a large table.
    kept = {id(row) for row in before} & {id(row) for row in after}
    before, after = ([dict(row) for row in rows if id(row) not in kept] for rows in (before, after))
    forms = [[frozenset((k, _exact(v)) for k, v in row.items()) for row in rows] for rows in (before, after)]
    sides = []
    for rows, own, other in ((before, forms[0], forms[1]), (after, forms[1], forms[0])):
        spare = Counter(other)
        sides.append([row for row, form in zip(rows, own, strict=True) if not _take(spare, form)])
    return sides[0], sides[1]


def _take(counts: Counter[Any], item: Any) -> bool:
    counts[item] -= 1
    return counts[item] >= 0


def _key(table: str, before: list[Row], after: list[Row]) -> str | None:
    parts = {name: words_of(name) for name in before[0]}
    names = [name for name, words in parts.items() if words[-1:] and words[-1] in _KEY_ENDINGS]
    owners = ("", "booking", "confirmation", "row", "record")
    own = [n for n in names if (stem := "".join(parts[n][:-1])) in owners or "".join(words_of(table)).startswith(stem)]
    for name in sorted(own, key=lambda name: not name.lower().endswith("id")):
        if all(
            len({canonical(r[name]) for r in rows if r.get(name) is not None}) == len(rows) for rows in (before, after)
        ):
            return name
    return None


def _most_alike(row: Row, earlier: list[Row]) -> Row | None:
    nearest = min(earlier, key=lambda other: len(differing(row, other)), default=None)
    return nearest if nearest is not None and 2 * len(differing(row, nearest)) <= len(row) else None
