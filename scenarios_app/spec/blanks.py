"""The {{blanks}} of a scenario, and filling them from its variations."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from scenarios_app.spec.base import BadInput, Path, Problem, Row, suggestion
from scenarios_app.spec.cells import Habits, read_cell
from scenarios_app.spec.fields import FieldType, TypedField
from scenarios_app.spec.values import PLACEHOLDER, matcher_of

VARIED_PARTS = ("description", "input", "expected", "setup")
# The settings, of an entry in a list of expectations, that are words and not values.
SPOKEN = ("must_mention", "say", "text", "pattern", "phrases", "reference", "document")
_LIKE_A_BLANK = re.compile(r"\{\{[^{}\"]{0,100}\}\}")


def leaves(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    """A matcher is one leaf."""
    if isinstance(value, dict | list) and not matcher_of(value)[0]:
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(part, (*path, key))
    else:
        yield path, value


def unfilled(part: Any, at: Path = ()) -> Iterator[Problem]:
    """The blanks that are still there, even those that are miswritten."""
    for path, value in leaves(part, at):
        if not (blank := _LIKE_A_BLANK.search(str(value))):
            continue
        if path[0] not in VARIED_PARTS:
            mend = "A blank cannot be used here."
        elif PLACEHOLDER.fullmatch(blank[0]):
            mend = "Add variations with a column of that name."
        else:
            mend = "Use only letters, digits, _ and - in a blank's name."
        yield Problem(path, f"{blank[0]} has no value. {mend}")


def blamed_on_row(problem: Problem, template: Row, number: int) -> Problem:
    """A variant's problem, moved to the cell that caused it. One where no blank stands is no row's, and stays."""
    value: Any = template
    for part in problem.path:
        try:
            value = value[part]
        except (LookupError, TypeError):
            break
    is_one_value = not isinstance(value, dict | list) or matcher_of(value)[0]
    if not (is_one_value and (blank := PLACEHOLDER.search(str(value)))):
        return problem
    return Problem(("variations", number, blank[1]), f"Row {number + 1}: {problem.message}")


class Filler:
    """A value is said as it was written, such as "8pm", and compared in its blank's type, such as 20:00."""

    def __init__(self, rows: Sequence[Row], types: Mapping[str, FieldType]) -> None:
        self.rows = rows
        self.fields = {name: TypedField(name=name, type=kind) for name, kind in types.items()}
        self.habits = {name: Habits.of((row.get(name) for row in rows), ".") for name in types}

    def filled(self, value: Any, number: int, path: Path) -> Any:
        """An expected value that is one whole blank keeps its cell's type."""
        is_expected = path[0] == "setup" or bool(_among_expectations(path))
        matcher, setting = matcher_of(value)
        text = setting if matcher == "$date" else value
        whole = PLACEHOLDER.fullmatch(text) if isinstance(text, str) else None
        if whole and is_expected and whole[1] in self.fields and not _is_spoken(path):
            return self._typed(number, whole[1])
        if isinstance(value, dict):
            return {key: self.filled(part, number, (*path, key)) for key, part in value.items()}
        if isinstance(value, list):
            return [self.filled(part, number, (*path, index)) for index, part in enumerate(value)]
        if not isinstance(value, str):
            return value
        if whole and is_expected:
            return self._cell(number, whole[1])
        return PLACEHOLDER.sub(lambda blank: str(self._cell(number, blank[1])), value)

    def _cell(self, number: int, name: str) -> Any:
        row = self.rows[number]
        if row.get(name) in (None, ""):
            is_a_column = any(name in each for each in self.rows)
            mend = suggestion(name, row) if row and not is_a_column else "Fill it in."
            raise _fault(number, name, f"{{{{{name}}}}} has no value. {mend}")
        return row[name]

    def _typed(self, number: int, name: str) -> Any:
        try:
            return read_cell(self.fields[name], self._cell(number, name), self.habits[name])
        except ValueError as error:
            raise _fault(number, name, f"{error}.") from None


def _among_expectations(path: Path) -> Path:
    """The path from the nearest set of expectations, such as ("checks", 0, "text"). Empty if it is in none."""
    if path[:2] == ("expected", "any_of"):
        return path[3:]
    if path[:2] == ("input", "turns") and path[3:4] == ("expect",):
        return path[3:]
    return path[1:] if path[0] == "expected" else ()


def _is_spoken(path: Path) -> bool:
    """An entry that is text alone is a criterion."""
    inner = _among_expectations(path)
    return len(inner) == 2 or (len(inner) > 2 and inner[2] in SPOKEN)


def _fault(number: int, name: str, message: str) -> BadInput:
    return BadInput([Problem(("variations", number, name), f"Row {number + 1}: {message}")])
