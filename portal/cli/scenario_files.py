"""The scenario files that a command was given."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.bundle import bundle_in
from scenarios_app.spec.files import read_json
from scenarios_app.spec.scenario import Scenario


class Source(NamedTuple):
    """`name` is for messages."""

    name: str
    path: Path


def read_scenarios(paths: Sequence[Path]) -> tuple[list[tuple[Source, Scenario]], dict[str, Backend]]:
    """Each scenario with its source, and any backends that the files bring along. Drafts are left out."""
    scenarios: list[tuple[Source, Scenario]] = []
    backends: dict[str, Backend] = {}
    for path in paths:
        bundle = bundle_in(read_json(path), str(path))
        backends |= {backend.name: backend for backend in bundle.backends}
        reviewed = [each for each in bundle.scenarios if each.id not in bundle.drafts]
        scenarios += [
            (Source(f"{path}: {each.id}" if len(reviewed) > 1 else str(path), path), each) for each in reviewed
        ]
    if not scenarios:
        raise BadInput("There are no scenarios in this.", ", ".join(map(str, paths)))
    return scenarios, backends
