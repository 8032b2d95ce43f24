"""Importing and exporting scenarios. An import is planned first, shown, and only then applied."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import PurePath
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from evaluations.authoring import authoring, imported_agents
from evaluations.authoring.authoring import Author
from evaluations.authoring.standings import (
    Standing,
    Standings,
    broken_by,
    label_of,
    standings_of,
    suite_standing,
    touched_by,
)
from evaluations.connectors.agent import AgentSpec
from evaluations.converting.agents.convert import convert_agent, holds_an_agent
from evaluations.converting.suites.convert import convert_suite, holds_tests
from evaluations.models import Agent
from scenarios_app import publishing
from scenarios_app.models import Backend, Document, ReferenceDocument, Scenario, Suite, Team
from scenarios_app.spec import scenario, scenario_rows
from scenarios_app.spec.addresses import refuse_written_keys
from scenarios_app.spec.authored import SUFFIXES, Authored, authored_in
from scenarios_app.spec.base import BadInput, Problem, parse, suggestion
from scenarios_app.spec.bundle import MAX_SCENARIOS, Bundle, SuiteEntry, bundle_in, parts_of
from scenarios_app.spec.documents import documents_named_in
from scenarios_app.spec.drafts import scenario_from
from scenarios_app.spec.fit import misfits, unfilled_blanks
from scenarios_app.spec.wording import count, some_named
from scenarios_app.starters.catalogue import STARTERS

KEEP_BOTH = "To keep both backends, rename the one in the file."


@dataclass
class Entry:
    """One row of a file. `stored` is what the team has under its name."""

    place: str
    name: str
    spec: Any = None
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    stored: Standing = field(default_factory=Standing)
    unchanged: bool = False
    is_draft: bool = False

    @property
    def replaces(self) -> int:
        return self.stored.number


class Imported(NamedTuple):
    """What was added, changed or taken out of the archive, and the team's scenarios that no longer fit."""

    scenarios: list[Scenario]
    backends: list[Backend]
    documents: list[ReferenceDocument]
    agents: list[Agent]
    unchanged: int
    broken: list[str]


@dataclass
class ImportPlan:
    """`converted` says what became of another tool's file."""

    standings: Standings
    scenarios: list[Entry]
    backends: list[Entry] = field(default_factory=list)
    documents: list[Entry] = field(default_factory=list)
    agents: list[Entry] = field(default_factory=list)
    suites: list[SuiteEntry] = field(default_factory=list)
    drafts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    broken: list[str] = field(default_factory=list)
    converted: list[str] = field(default_factory=list)

    @property
    def entries(self) -> list[Entry]:
        return [*self.agents, *self.backends, *self.documents, *self.scenarios]

    @property
    def usable(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.problems]

    @property
    def agent(self) -> AgentSpec | None:
        return next(iter(_usable_specs(self.agents)), None)

    def bundle(self) -> Bundle:
        return Bundle.model_construct(
            backends=_usable_specs(self.backends),
            scenarios=_usable_specs(self.scenarios),
            documents=_usable_specs(self.documents),
            suites=self.suites,
            drafts=self.drafts,
        )

    def seen(self) -> Standings:
        """How all that the import bears on stood when it was planned."""
        labels = touched_by(self.bundle(), self.broken, self.agent)
        return {label: self.standings[label] for label in labels if label in self.standings}


def _usable_specs(entries: list[Entry]) -> list[Any]:
    return [entry.spec for entry in entries if not entry.problems]


def plan_file(author: Author, data: bytes, source: str, backend: str) -> ImportPlan:
    if source.lower().endswith((*SUFFIXES, ".jsonl")):
        file, converted = _as_ours(author.team, authored_in(data, source), backend)
        with file.naming_lines():
            planner = _plan_agent if _is_an_agent(file.value) else plan_document
            return replace(planner(author, file, backend), converted=converted)
    rows, notes = scenario_rows.read_scenario_rows(data, source)
    if not 0 < len(rows) <= MAX_SCENARIOS:
        raise BadInput(f"The file must hold from 1 to {MAX_SCENARIOS:,} scenarios under its headings.", source)
    return replace(plan_rows(author.team, rows, backend), notes=notes)


def _as_ours(team: Team, file: Authored, backend: str) -> tuple[Authored, list[str]]:
    """Another tool's file is converted, and comes with the notes on that."""
    if holds_tests(file.value):
        suite = convert_suite([file], authoring.team_backend(team, backend))
        return Authored(suite.document(), file.source), suite.notes
    if holds_an_agent(file.value):
        agent = convert_agent(file.value, name=PurePath(file.source).stem)
        return Authored(agent.document(), file.source), agent.notes
    return file, []


def _is_an_agent(document: Any) -> bool:
    """As `convert-agent` prints it."""
    return isinstance(document, dict) and set(document) == {"agent", "backends"}


def _plan_agent(author: Author, file: Authored, backend: str) -> ImportPlan:
    plan = plan_document(author, replace(file, value={"backends": file.value["backends"]}), backend)
    brought = parse(AgentSpec, file.value["agent"], file.source, ("agent",))
    spec = imported_agents.as_it_would_be(author.team, brought)
    entry = Entry("Agent", spec.name, spec, warnings=imported_agents.warnings_for(author.team, brought))
    try:
        authoring.check_admin_settings(author, publishing.named(Agent, author.team, spec.name), spec)
        refuse_written_keys(spec.address)
    except BadInput as error:
        entry.problems = [str(error)]
    plan.agents = [entry]
    _compare(Agent, plan.standings, plan.agents)
    return plan


def plan_rows(team: Team, rows: Iterable[tuple[str, Mapping[str, str]]], backend: str) -> ImportPlan:
    standings = standings_of(team)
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
    _compare(Scenario, standings, entries)
    return ImportPlan(standings, entries)


def plan_document(author: Author, file: Authored, backend: str) -> ImportPlan:
    """A scenario that has faults is reported and left out. A fault elsewhere in the file refuses the whole file."""
    parts, _ = parts_of(file.value)
    listed = parts.get("scenarios", [])
    if not isinstance(listed, list) or len(listed) > MAX_SCENARIOS:
        raise BadInput([Problem(("scenarios",), f"This must be a list of at most {MAX_SCENARIOS:,}.")], file.source)
    bundle = bundle_in(_without_scenarios(file.value), file.source)
    plan = ImportPlan(standings_of(author.team), [], [_backend_entry(author, each) for each in bundle.backends])
    _compare(Backend, plan.standings, plan.backends)
    _add_scenarios(plan, author.team, file, listed, backend)
    _compare(Scenario, plan.standings, plan.scenarios)
    plan.documents = [Entry("Document", each.name, each) for each in bundle.documents]
    _compare(ReferenceDocument, plan.standings, plan.documents)
    _warn_of_missing_documents(plan)
    plan.drafts, drafts = bundle.drafts, set(bundle.drafts)
    for entry in plan.scenarios:
        entry.is_draft |= entry.name in drafts and (entry.stored.archived or not entry.unchanged)
    _add_suites(plan, bundle.suites)
    _warn_of_replaced_backends(plan, author.team)
    return plan


def _without_scenarios(document: Any) -> Any:
    """A backend's own file is left as it is, so that its faults are placed where they stand in it."""
    parts, _ = parts_of(document)
    return {**parts, "scenarios": []} if "scenarios" in parts else document


def _warn_of_missing_documents(plan: ImportPlan) -> None:
    brought = {entry.name for entry in plan.documents}
    for entry in (entry for entry in plan.scenarios if not entry.problems):
        for name in documents_named_in(entry.spec):
            if name not in brought and label_of("document", name) not in plan.standings:
                entry.warnings.append(f"There is no document “{name}”, so it cannot be run until there is.")


def _warn_of_replaced_backends(plan: ImportPlan, team: Team) -> None:
    """Other rows or guards can change a verdict too, so a backend that every scenario still fits gets a word."""
    broken = broken_by(team, plan.bundle())
    for entry in plan.backends:
        if entry.problems or entry.unchanged:
            continue
        users = Scenario.objects.filter(team=team, backend_name=entry.name, archived=False).count()
        if names := broken.get(entry.name):
            plan.broken += names
            effect = f"breaks {count(len(names), 'scenario')} of yours, since it lacks something that is used by"
            entry.warnings.append(f"Importing this {effect} {some_named(names)}. {KEEP_BOTH}")
        elif users and entry.replaces:
            effect = f"changes the data and tools for {count(users, 'scenario')} of yours"
            entry.warnings.append(f"Importing this {effect}. {KEEP_BOTH}")


def _backend_entry(author: Author, spec: Any) -> Entry:
    try:
        authoring.check_addresses(author, publishing.named(Backend, author.team, spec.name), spec)
        for address in Backend.addresses_in(spec):
            refuse_written_keys(address)
    except BadInput as error:
        return Entry("Backend", spec.name, spec, [str(error)])
    return Entry("Backend", spec.name, spec)


def _add_scenarios(plan: ImportPlan, team: Team, file: Authored, listed: list[Any], default_backend: str) -> None:
    """With the backend of any starter that they name and the team lacks."""
    brought = {entry.name for entry in plan.backends}
    refused = {entry.name for entry in plan.backends if entry.problems}
    lookup = cache(partial(authoring.team_backend, team))
    starters = {}
    for number, each in enumerate(listed, 1):
        entry = Entry(f"Scenario {number}", str(each.get("id", "")) if isinstance(each, dict) else "")
        plan.scenarios.append(entry)
        try:
            spec = parse(scenario.Scenario, each)
            name = spec.backend or default_backend
            entry.name, entry.spec = spec.id, spec.model_copy(update={"backend": name or None})
            if name in refused:
                raise BadInput(f"Its backend “{name}” is left out.")
            if name in brought:  # an export must come back whole, even a scenario that no longer fits
                continue
            known = lookup(name) or (STARTERS[name].backend if name in STARTERS else None)
            if problems := misfits(entry.spec, known) if known else unfilled_blanks(entry.spec):
                raise BadInput(problems)
            if known and not lookup(name):
                starters[name] = Entry("Backend", name, known)
            elif name and not known:
                entry.warnings.append(f"There is no backend “{name}”, so it cannot be run until there is.")
        except BadInput as error:
            entry.problems = [str(problem) for problem in file.with_lines(error.problems, each)]
    plan.backends += starters.values()


def _add_suites(plan: ImportPlan, suites: list[SuiteEntry]) -> None:
    usable = {entry.name for entry in plan.scenarios if not entry.problems}
    left_out = {entry.name for entry in plan.scenarios} - usable
    for suite in suites:
        stored = {name for name in suite.scenarios if label_of("scenario", name) in plan.standings} - left_out
        members = [name for name in suite.scenarios if name in usable or name in stored]
        if suite.scenarios and not members:
            plan.notes.append(f"The suite “{suite.name}” is left out, since all its scenarios are.")
            continue
        plan.suites.append(suite.model_copy(update={"scenarios": members}))
        standing = plan.standings.get(label_of("suite", suite.name))
        if standing and suite.description and standing != suite_standing(suite.description):
            plan.notes.append(f"Your suite “{suite.name}” takes the description that it has in the file.")


def _compare(model: Any, standings: Standings, entries: list[Entry]) -> None:
    seen: dict[str, str] = {}
    for entry in (entry for entry in entries if not entry.problems):
        name = model.name_of(entry.spec)
        if name in seen:
            entry.problems = [f"{seen[name]} has the same name. Rename one."]
        seen.setdefault(name, entry.place)
        entry.stored = standings.get(label_of(model._meta.verbose_name, name), Standing())
        entry.is_draft = entry.stored.is_draft
        entry.unchanged = entry.stored.digest == publishing.digest_of(entry.spec)


@transaction.atomic
def apply(author: Author, bundle: Bundle, seen: Standings, note: str, agent: AgentSpec | None = None) -> Imported:
    """`seen` is what the preview was made from. If any of it has moved on since, nothing is imported."""
    team = author.team
    publishing.lock(team.pk)
    standings = standings_of(team)
    broken = [name for names in broken_by(team, bundle).values() for name in names]
    for label in touched_by(bundle, broken, agent):
        if standings.get(label) != seen.get(label):
            raise BadInput(f"Someone changed {label} after the preview. Import again.")
    backends, scenarios = [], []
    for backend in bundle.backends:
        if _needs_saving(stored := publishing.named(Backend, team, backend.name), backend):
            authoring.save_backend(author, stored, backend, None, note)
            backends.append(stored)
    for spec in bundle.scenarios:
        if _needs_saving(row := publishing.named(Scenario, team, spec.id), spec):
            scenarios.append(publishing.publish(row, spec, author.user, note=note))
    documents = [
        publishing.publish(document, text, author.user, note=note)
        for text in bundle.documents
        if _needs_saving(document := publishing.named(ReferenceDocument, team, text.name), text)
    ]
    agents = []
    if agent and _needs_saving(agent_row := publishing.named(Agent, team, agent.name), agent):
        authoring.save_agent(author, agent_row, agent, None, note)
        Agent.objects.filter(pk=agent_row.pk).update(archived=False)
        agents.append(agent_row)
    ReferenceDocument.objects.filter(pk__in=[row.pk for row in documents]).update(archived=False)
    Backend.objects.filter(pk__in=[row.pk for row in backends]).update(archived=False)
    Scenario.objects.filter(pk__in=[row.pk for row in scenarios]).update(archived=False)
    drafts = set(bundle.drafts)
    for row in scenarios:
        row.is_draft |= row.name in drafts
    Scenario.objects.filter(pk__in=[row.pk for row in scenarios if row.is_draft]).update(is_draft=True)
    for entry in bundle.suites:
        described = {"description": entry.description} if entry.description else {}
        suite, _ = Suite.objects.update_or_create(team=team, name=entry.name, defaults=described)
        suite.scenarios.add(*Scenario.objects.filter(team=team, name__in=entry.scenarios))
    offered = len(bundle.backends) + len(bundle.scenarios) + len(bundle.documents) + bool(agent)
    unchanged = offered - len(backends) - len(scenarios) - len(documents) - len(agents)
    return Imported(scenarios, backends, documents, agents, unchanged, broken)


def _needs_saving(row: Document, spec: Any) -> bool:
    return not row.current or row.archived or row.current.digest != publishing.digest_of(spec)


def export(team: Team, scenarios: QuerySet[Scenario], *, everything: bool = False) -> Bundle:
    rows = list(scenarios.select_related("current"))
    names = {row.name for row in rows}
    needed = {row.backend_name for row in rows}
    backends = Backend.objects.filter(team=team).select_related("current")
    used = [each for each in backends if each.name in needed or (everything and not each.archived)]
    specs = [row.current.spec for row in rows if row.current]
    wanted = Q(name__in=documents_named_in(*specs))
    documents = ReferenceDocument.objects.filter(wanted | Q(archived=False) if everything else wanted, team=team)
    suites = [
        SuiteEntry(name=suite.name, description=suite.description, scenarios=members)
        for suite in Suite.objects.filter(team=team).prefetch_related("scenarios")
        if (members := [each.name for each in suite.scenarios.all() if each.name in names]) or everything
    ]
    return Bundle.model_construct(
        backends=[backend.current.spec for backend in used],
        scenarios=specs,
        documents=[document.current.spec for document in documents.select_related("current")],
        suites=suites,
        drafts=[row.name for row in rows if row.is_draft],
    )
