"""A scenario, backend, agent or scorecard as it was given: a JSON or YAML file, or a value from Python."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scenarios_app.spec.base import BadInput, Problem
from scenarios_app.spec.files import as_json, authored_json, authored_yaml, read_bytes

YAML_SUFFIXES = (".yaml", ".yml")
SUFFIXES = (".json", *YAML_SUFFIXES)
Given = str | os.PathLike[str] | Mapping[str, Any] | Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Authored:
    """`source` is for messages, and paths in the document start from `folder`. Only YAML has `lines`."""

    value: Any
    source: str
    folder: Path = Path()
    lines: Mapping[int, Mapping[str | int, int]] = field(default_factory=dict)

    def with_lines(self, problems: Iterable[Problem], part: Any) -> list[Problem]:
        """For problems whose paths start at `part` of the document."""
        return [self._with_line(problem, part) for problem in problems]

    @contextmanager
    def naming_lines(self) -> Iterator[None]:
        try:
            yield
        except BadInput as error:
            if error.source != self.source:
                raise
            raise BadInput(self.with_lines(error.problems, self.value), self.source) from None

    def _with_line(self, problem: Problem, part: Any) -> Problem:
        line = None
        for step in problem.path:
            line = self.lines.get(id(part), {}).get(step, line)
            try:
                part = part[step]
            except (LookupError, TypeError):
                break
        return problem._replace(message=f"{problem.message} See line {line}.") if line else problem


def names_a_file(name: str) -> bool:
    """Where either the name of something stored or a path may be given."""
    return name.lower().endswith(SUFFIXES)


def authored_in(data: bytes, source: str, folder: Path = Path()) -> Authored:
    if source.lower().endswith(YAML_SUFFIXES):
        value, lines = authored_yaml(data, source)
        return Authored(value, source, folder, lines)
    return Authored(authored_json(data, source), source, folder)


def read_authored(given: Given, name: str) -> Authored:
    """A value is held to the same rules as a file, and is called `name` in messages."""
    if isinstance(given, str | os.PathLike):
        path = Path(given)
        return authored_in(read_bytes(path), str(path), path.parent)
    return authored_in(as_json(given, name), name)
