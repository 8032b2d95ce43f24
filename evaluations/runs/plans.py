"""From stored rows to the plain plan that the simulation takes."""

from collections.abc import Callable, Collection, Mapping
from typing import cast

from django.conf import settings
from django.core import signing
from django.urls import reverse

from evaluations.agents.platform_access import stored_key
from evaluations.agents.prices import price_list
from evaluations.agents.team_models import TeamModels
from evaluations.agents.tools import confirmed_tools
from evaluations.authoring import takes
from evaluations.connectors import permission
from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.hosted.identity import identity_of
from evaluations.connectors.settings import KEY
from evaluations.grading.known_tools import effects_of
from evaluations.grading.trial_card import TrialCard
from evaluations.models import Agent, PlatformAccount, Run, ScorecardVersion, Take
from evaluations.simulation.plan import Plan, Task
from scenarios_app import vault
from scenarios_app.models import BackendVersion, ScenarioVersion, Team
from scenarios_app.spec.fit import NO_BACKEND
from scenarios_app.spec.phrases import Phrases

TOOLS_SALT = "voiceproof.tools"


def agent_secrets(row: Agent, agent: AgentSpec, names: Collection[str] | None = None) -> dict[str, str]:
    """Those that are stored, by their settings' names: all of them, or only `names`."""
    audiences = agent.secret_audiences()
    if names is not None:
        audiences = {name: audiences[name] for name in names}
    stored = vault.reveal(row, list(audiences.values()))
    return {name: stored[audience] for name, audience in audiences.items() if audience in stored}


def _platform_key(team: Team, agent: AgentSpec) -> str | None:
    """That of the connected platform which hosts the agent."""
    if not (identity := identity_of(agent)):
        return None
    account = PlatformAccount.objects.filter(team=team, platform=identity.platform, address=identity.address).first()
    return stored_key(account) if account else None


def agent_plan(team: Team, agent: AgentSpec, secrets: Mapping[str, str] | None = None) -> Plan:
    others = dict(secrets or {})
    key = others.pop(KEY, None) or _platform_key(team, agent)
    return Plan(
        agent,
        key,
        other_secrets=others,
        prices=price_list(team),
        tool_host=settings.WORKER_HOST,
        publish_tools=_tools_publisher(),
        listed_numbers=team.listed_numbers,
    )


def run_plan(run: Run) -> Plan:
    version = run.agent_version
    agent = permission.as_allowed_by((version.owner.current or version).spec, version.spec)
    plan = agent_plan(run.team, agent, agent_secrets(run.agent_version.owner, agent))
    plan.concurrency = run.concurrency
    plan.caller_model = TeamModels(run.team).choice("caller", run.caller_model)
    plan.phrases = Phrases.model_validate_json(run.phrases)
    plan.tools = effects_of(confirmed_tools(run.agent_version.owner))
    plan.has_worked = bool(run.passed + run.failed)
    return plan


def backend_keys(version: BackendVersion) -> dict[str, str]:
    return vault.reveal(version.owner, version.spec.audiences) if version.spec.audiences else {}


def run_tasks(run: Run) -> dict[int, Task]:
    """By the id of the run's item."""
    items = list(run.items.all())
    scenarios = ScenarioVersion.objects.in_bulk({item.scenario_version_id for item in items})
    backends = BackendVersion.objects.in_bulk({item.backend_version_id for item in items} - {None})
    keys = {pk: backend_keys(version) for pk, version in backends.items()}
    recorded = Take.objects.in_bulk({take for item in items for take in item.takes})
    cards = ScorecardVersion.objects.in_bulk({item.card_id for item in items if item.card_id})
    tasks = {}
    for item in items:
        scenario, backend = scenarios[item.scenario_version_id].spec.variants[item.variation], item.backend_version_id
        remaining = [recorded[take] for take in item.takes if take in recorded]
        chosen = takes.chosen_for(scenario, remaining) if item.takes else []
        playable = [takes.playable(take, scenario.language) for take in chosen]
        card = cast(TrialCard, cards[item.card_id].spec) if item.card_id else None
        spec, its_keys = (backends[backend].spec, keys[backend]) if backend else (NO_BACKEND, {})
        tasks[item.pk] = Task(scenario, spec, its_keys, playable, card)
    return tasks


def _tools_publisher() -> Callable[[str], str]:
    """With a public address, agents elsewhere reach their tools through the portal. Without, only this host can."""
    if not settings.PORTAL_URL:
        return str
    prefix = settings.PORTAL_URL + reverse("tools", args=["-", "-"]).removesuffix("-/-")
    return lambda address: prefix + signing.dumps(address, salt=TOOLS_SALT)
