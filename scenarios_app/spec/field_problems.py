"""What can be wrong with a name or a value that is given for a column or an argument."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from scenarios_app.spec.base import Path, Problem, suggestion
from scenarios_app.spec.fields import TypedField
from scenarios_app.spec.values import matcher_of, with_dates

ANY_DAY = date(2000, 1, 1)


def unknown(path: Path, kind: str, name: str, known: Any) -> Problem:
    return Problem(path, f'There is no {kind} "{name}". {suggestion(name, known)}')


def type_problems(field: TypedField, value: Any, path: Path) -> Iterator[Problem]:
    """For a value that is stored as it stands, but for its relative dates."""
    try:
        typed = field.typed(with_dates(value, ANY_DAY))
    except ValueError as error:
        yield Problem(path, f"{error}.")
    else:
        yield from (Problem(path, f"{fault}.") for fault in field.schema_faults(typed))


def wanted_problems(field: TypedField, wanted: Any, path: Path) -> Iterator[Problem]:
    """For an expected value, which can hold matchers at any depth, and can leave out an object's keys."""
    matcher, setting = matcher_of(wanted)
    if matcher in ("$pattern", "$any") or wanted is None:
        return
    if matcher in ("$one_of", "$range"):
        for value in setting if matcher == "$one_of" else setting.values():
            yield from wanted_problems(field, value, path)
        return
    value = setting if matcher == "$unordered" else wanted
    if problems := list(type_problems(field.model_copy(update={"shape": None}), value, path)):
        yield from problems
    elif isinstance(value, list):
        for index, entry in enumerate(value):
            yield from wanted_problems(field.part(index), entry, (*path, index))
    elif isinstance(value, dict) and not matcher:
        for key, part in value.items():
            if field.part_names and key not in field.part_names and not field.takes_other_keys:
                yield unknown((*path, key), "key", key, field.part_names)
            else:
                yield from wanted_problems(field.part(key), part, (*path, key))


def repeats(named: Sequence[Any], path: Path) -> Iterator[Problem]:
    counts = Counter(item.name for item in named)
    for index, item in enumerate(named):
        if counts[item.name] > 1:
            yield Problem((*path, index, "name"), f'"{item.name}" is used twice. Rename one.')
