"""Saving scenarios, backends and agents, with the rule that only admins set addresses and secrets."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from django.db import transaction

from evaluations.connectors import permission
from evaluations.connectors.agent import AgentSpec
from evaluations.grading.selftest.mistakes import self_test
from evaluations.models import Agent
from scenarios_app import publishing, vault
from scenarios_app.models import Backend, Document, Role, Scenario, Team
from scenarios_app.spec import backend, scenario
from scenarios_app.spec.base import BadInput, Problem
from scenarios_app.spec.fit import backend_misfits, needs_backend

TESTED_A_TICK = 10
ADMINS_ONLY = "Only an admin of the team can set an address or a key."
ADMIN_SETTING = "Only an admin of the team can change this setting."


class Author(NamedTuple):
    team: Team
    user: Any
    role: int


def team_backend(team: Team, name: Any) -> backend.Backend | None:
    found = Backend.objects.filter(team=team, name=str(name).replace("\0", "")).select_related("current").first()
    return found.current.spec if found and found.current else None


@transaction.atomic
def save_scenario(author: Author, row: Scenario, spec: scenario.Scenario, base: int | None, note: str = "") -> None:
    publishing.publish(row, spec, author.user, note=note, base=base)
    row.is_draft = False
    row.save(update_fields=["is_draft"])


def record_self_test(row: Scenario) -> None:
    assert row.current
    its_backend = team_backend(row.team, row.backend_name)
    if its_backend or not (row.backend_name or needs_backend(row.current.spec)):
        row.self_test = self_test(row.current.spec, its_backend, row.team.phrases).status
    else:
        row.self_test = Scenario.SelfTest.NO_BACKEND
    Scenario.objects.filter(pk=row.pk, current=row.current).update(self_test=row.self_test)


def self_test_waiting() -> None:
    """Imports, files and changes to a backend leave many scenarios untested, so the tick works through them."""
    for row in Scenario.objects.filter(self_test="", archived=False).select_related("current", "team")[:TESTED_A_TICK]:
        record_self_test(row)


def check_addresses(author: Author, row: Backend, spec: backend.Backend) -> None:
    if author.role < Role.ADMIN:
        old = row.current.spec if row.current else backend.Backend(name=spec.name)
        if spec.outside != old.outside or not set(spec.addresses) <= set(old.addresses):
            raise BadInput(ADMINS_ONLY)


@transaction.atomic
def save_backend(author: Author, row: Backend, spec: backend.Backend, base: int | None, note: str = "") -> None:
    if row.pk and spec.name != row.name:
        raise BadInput([Problem(("name",), "Scenarios and agents know a backend by its name, so that cannot change.")])
    check_addresses(author, row, spec)
    publishing.publish(row, spec, author.user, note=note, base=base)
    Scenario.objects.filter(team=author.team, backend_name=spec.name).update(self_test="")


def scenarios_that_misfit(team: Team, spec: backend.Backend) -> list[str]:
    rows = Scenario.objects.filter(team=team, backend_name=spec.name, archived=False).select_related("current")
    return [row.name for row in rows if backend_misfits(row.current.spec, spec)]


def check_admin_settings(author: Author, row: Agent, spec: AgentSpec) -> None:
    if author.role >= Role.ADMIN:
        return
    earlier = row.current.spec if row.current else None
    if earlier and permission.lapses(earlier, spec):
        earlier = permission.without_permission(earlier)
    old = earlier.admin_only_settings() if earlier else {}
    new = spec.admin_only_settings()
    problems = []
    for name in sorted({*old, *new}):
        if old.get(name) != new.get(name):
            rule, what = (ADMINS_ONLY, "address") if name == "url" else (ADMIN_SETTING, "value")
            mend = f" Keep the {what} that “{row.name}” has in the portal, or ask one." if row.current else ""
            problems.append(Problem((name,), rule + mend))
    if problems:
        raise BadInput(problems)


@transaction.atomic
def save_agent(author: Author, row: Agent, spec: AgentSpec, base: int | None, note: str = "") -> None:
    publishing.lock(row.team_id)
    if row.pk:
        row.refresh_from_db()
    spec = permission.as_edit_of(row.current.spec if row.current else None, spec)
    check_admin_settings(author, row, spec)
    publishing.publish(row, spec, author.user, note=note, base=base)


def set_secrets(author: Author, row: Document, secrets: Mapping[str, str | None]) -> None:
    """By audience. None removes a secret."""
    if secrets and author.role < Role.ADMIN:
        raise BadInput(ADMINS_ONLY)
    for audience, secret in secrets.items():
        if secret is None:
            vault.forget(row, audience)
        else:
            vault.store(row, audience, secret)
