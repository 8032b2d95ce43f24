"""Importing and exporting scenarios. An import is planned first, shown, and only then applied."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from evaluations.services import authoring
from evaluations.services.authoring import Author
from scenarios_app import publishing
from scenarios_app.models import Backend, Scenario, Suite, Team
from scenarios_app.spec import scenario, scenario_rows
from scenarios_app.spec.base import BadInput, Problem, parse, suggestion
from scenarios_app.spec.bundle import MAX_SCENARIOS, Bundle, SuiteEntry, parts_of
from scenarios_app.spec.drafts import scenario_from
from scenarios_app.spec.files import authored_json
from scenarios_app.spec.fit import misfits
from scenarios_app.starters.catalogue import STARTERS


@dataclass
class Entry:
    """One row of a file. `replaces` is the number of the version that it would follow."""

    place: str
    name: str
    spec: Any = None
    problems: list[str] = field(default_factory=list)
    replaces: int = 0
    unchanged: bool = False


@dataclass
class ImportPlan:
    scenarios: list[Entry]
    backends: list[Entry] = field(default_factory=list)
    suites: list[SuiteEntry] = field(default_factory=list)
    drafts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def entries(self) -> list[Entry]:
        return [*self.backends, *self.scenarios]

    @property
    def usable(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.problems]

    def bundle(self) -> Bundle:
        backends, scenarios = ([e.spec for e in group if not e.problems] for group in (self.backends, self.scenarios))
        return Bundle.model_construct(backends=backends, scenarios=scenarios, suites=self.suites, drafts=self.drafts)

    def bases(self) -> list[int]:
        return [entry.replaces for entry in self.usable]


def plan_file(author: Author, data: bytes, source: str, backend: str) -> ImportPlan:
    if source.lower().endswith((".json", ".jsonl")):
        return plan_document(author, authored_json(data, source), source, backend)
    rows, notes = scenario_rows.read_scenario_rows(data, source)
    if not 0 < len(rows) <= MAX_SCENARIOS:
        raise BadInput(f"The file must hold from 1 to {MAX_SCENARIOS:,} scenarios under its headings.", source)
    return replace(plan_rows(author.team, [(f"Row {number}", row) for number, row in rows], backend), notes=notes)


def plan_rows(team: Team, rows: Iterable[tuple[str, Mapping[str, str]]], backend: str) -> ImportPlan:
    names = {name.casefold(): name for name in Backend.objects.filter(team=team).values_list("name", flat=True)}
    lookup = cache(partial(authoring.team_backend, team))
    entries = []
    for place, row in rows:
        entries.append(entry := Entry(place, row.get("name", "")))
        draft: dict[str, Any] = {}
        try:
            draft = scenario_rows.draft_of(row, backend, timezone.localdate().isoformat())
            if (name := draft["backend"]) and name.casefold() not in names:
                raise BadInput(f'Backend: There is no backend "{name}". {suggestion(name, names.values())}')
            draft["backend"] = names.get(name.casefold(), "")
            entry.spec = scenario_from(draft, lookup(draft["backend"]))
        except BadInput as error:
            entry.problems = [
                ": ".join(filter(None, [scenario_rows.column_of(p, draft), p.message])) for p in error.problems
            ]
    _compare(Scenario, team, entries)
    return ImportPlan(entries)


def plan_document(author: Author, document: Any, source: str, backend: str = "") -> ImportPlan:
    """A scenario that has faults is reported and left out. A fault elsewhere in the file refuses the whole file."""
    parts, _ = parts_of(document)
    listed = parts.get("scenarios", [])
    if not isinstance(listed, list) or len(listed) > MAX_SCENARIOS:
        raise BadInput([Problem(("scenarios",), f"This must be a list of at most {MAX_SCENARIOS:,}.")], source)
    bundle = parse(Bundle, {**parts, "scenarios": []}, source)
    backends = [Entry("Backend", each.name, each) for each in bundle.backends]
    for entry in backends:
        try:
            authoring.check_addresses(author, publishing.named(Backend, author.team, entry.name), entry.spec)
        except BadInput as error:
            entry.problems = [str(error)]
    brought = {entry.name: entry.spec for entry in backends if not entry.problems}
    lookup = cache(partial(authoring.team_backend, author.team))
    entries = []
    for number, each in enumerate(listed, 1):
        entries.append(entry := Entry(f"Scenario {number}", str(each.get("id", "")) if isinstance(each, dict) else ""))
        try:
            spec = parse(scenario.Scenario, each)
            entry.spec = spec if spec.backend or not backend else spec.model_copy(update={"backend": backend})
            entry.name, name = spec.id, entry.spec.backend
            if name and not (brought.get(name) or lookup(name)) and name in STARTERS:
                brought[name] = STARTERS[name].backend
                backends.append(Entry("Backend", name, brought[name]))
            # An export must come back whole, so a scenario that no longer fits the backend beside it is let in.
            if name not in brought and (known := lookup(name)) and (problems := misfits(entry.spec, known)):
                raise BadInput(problems)
        except BadInput as error:
            entry.problems = [str(problem) for problem in error.problems]
    _compare(Backend, author.team, backends)
    _compare(Scenario, author.team, entries)
    return ImportPlan(entries, backends, bundle.suites, bundle.drafts)


def _compare(model: Any, team: Team, entries: list[Entry]) -> None:
    rows = model.objects.filter(team=team).values_list("name", "current__number", "current__digest")
    stored = {name: (number, digest) for name, number, digest in rows}
    seen: dict[str, str] = {}
    for entry in (entry for entry in entries if not entry.problems):
        name = model.name_of(entry.spec)
        if name in seen:
            entry.problems = [f"{seen[name]} has the same name. Rename one."]
        seen.setdefault(name, entry.place)
        entry.replaces, digest = stored.get(name, (0, ""))
        entry.unchanged = digest == publishing.digest_of(entry.spec)


@transaction.atomic
def apply(author: Author, bundle: Bundle, bases: list[int], note: str) -> list[Scenario]:
    """`bases` are the versions that the preview showed. If one has moved on since, nothing is imported."""
    team, base = author.team, iter(bases)
    for backend in bundle.backends:
        authoring.save_backend(author, publishing.named(Backend, team, backend.name), backend, next(base, 0), note)
    rows = []
    for spec in bundle.scenarios:
        row = publishing.publish(
            publishing.named(Scenario, team, spec.id), spec, author.user, note=note, base=next(base, 0)
        )
        rows.append(row)
    Scenario.objects.filter(pk__in=[row.pk for row in rows if row.name in bundle.drafts]).update(is_draft=True)
    for entry in bundle.suites:
        suite, _ = Suite.objects.update_or_create(
            team=team, name=entry.name, defaults={"description": entry.description}
        )
        suite.scenarios.add(*Scenario.objects.filter(team=team, name__in=entry.scenarios))
    return rows


def export(team: Team, scenarios: QuerySet[Scenario], *, everything: bool = False) -> Bundle:
    rows = list(scenarios.select_related("current"))
    names = {row.name for row in rows}
    needed = {row.backend_name for row in rows}
    backends = Backend.objects.filter(team=team).select_related("current")
    used = [each for each in backends if each.name in needed or (everything and not each.archived)]
    suites = [
        SuiteEntry(name=suite.name, description=suite.description, scenarios=members)
        for suite in Suite.objects.filter(team=team).prefetch_related("scenarios")
        if (members := [each.name for each in suite.scenarios.all() if each.name in names]) or everything
    ]
    return Bundle.model_construct(
        backends=[backend.current.spec for backend in used],
        scenarios=[row.current.spec for row in rows if row.current],
        suites=suites,
        drafts=[row.name for row in rows if row.is_draft],
    )
