"""The scenario files that a command or a Python program gave."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from portal.cli.documents import read_documents
from scenarios_app.spec.authored import Authored, Given, read_authored
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput, Problem
from scenarios_app.spec.bundle import bundle_of, parts_of
from scenarios_app.spec.scenario import Scenario


class Source(NamedTuple):
    """`name` is for messages, and `part` is the scenario as it stands in the file."""

    name: str
    file: Authored
    part: Any

    def fault(self, problems: Iterable[Problem]) -> BadInput:
        return BadInput(self.file.with_lines(problems, self.part), self.name)


def read_scenarios(given: Sequence[Given]) -> tuple[list[tuple[Source, Scenario]], dict[str, Backend]]:
    """Each scenario with its source, and any backends that the files bring along. Drafts are left out."""
    scenarios: list[tuple[Source, Scenario]] = []
    backends: dict[str, Backend] = {}
    names = []
    for each in given:
        file = read_authored(each, "scenario")
        names.append(file.source)
        bundle = bundle_of(file)
        backends |= {backend.name: backend for backend in bundle.backends}
        drafts, parts = set(bundle.drafts), parts_of(file.value)[0].get("scenarios", [])
        reviewed = [pair for pair in zip(bundle.scenarios, parts, strict=True) if pair[0].id not in drafts]
        for scenario, part in reviewed:
            name = f"{file.source}: {scenario.id}" if len(reviewed) > 1 else file.source
            scenarios.append((Source(name, file, part), scenario))
    if not scenarios:
        raise BadInput("There are no scenarios in this.", ", ".join(names))
    return scenarios, backends


def read_one_scenario(given: Given, name: str | None, option: str) -> tuple[Scenario, dict[str, str]]:
    """With its documents. `option` is how the user gives `name`, which is needed when there are several."""
    file = read_authored(given, "scenario")
    found = {variant.id: variant for each in bundle_of(file).scenarios for variant in each.variants}
    if not found:
        raise BadInput("The file holds no scenarios.", file.source)
    if name in found or (name is None and len(found) == 1):
        scenario = found[name or next(iter(found))]
        return scenario, read_documents([(file, scenario)])
    choices = "; ".join(list(found)[:20])
    raise BadInput(f"Say which scenario with {option}. This file has: {choices}.", file.source)
