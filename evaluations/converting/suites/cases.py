"""What every tool's test comes down to, before it is checked as a scenario."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from evaluations.converting.parts import Part
from scenarios_app.spec.base import Row

MOST_TURNS = 30


class Mock(NamedTuple):
    """A tool's `answer` to the calls that have these `args`."""

    tool: str
    args: Row
    answer: Any
    succeeds: bool = True


@dataclass
class Case:
    """`source` is the test as the file has it. `caller` and `expected` are those parts of a scenario."""

    source: Part
    name: str
    caller: Row
    expected: Row
    description: str = ""
    tags: list[str] = field(default_factory=list)
    context: Row = field(default_factory=dict)
    mocks: list[Mock] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Cases(NamedTuple):
    """Those of one file."""

    cases: list[Case]
    name: str = ""


def tests_in(document: Part, *keys: str) -> list[Part]:
    """A file holds one test, a list of them, or an object with such a list under one of these keys."""
    return next((document[key] for key in keys if document.has(key)), document).entries()
