"""From stored rows to the plain plan that the simulation takes."""

from collections.abc import Callable

from django.conf import settings
from django.core import signing
from django.urls import reverse

from evaluations.models import AgentVersion, Price, Run
from evaluations.simulation.plan import Plan, Task
from scenarios_app import vault
from scenarios_app.models import BackendVersion, ScenarioVersion
from scenarios_app.spec.phrases import Phrases

TOOLS_SALT = "voiceproof.tools"


def agent_plan(version: AgentVersion) -> Plan:
    agent = version.spec
    return Plan(
        agent=agent,
        key=vault.reveal(version.owner, [agent.audience]).get(agent.audience),
        prices={price.model: price.rates for price in Price.objects.filter(team=version.team_id)},
        tool_host=settings.WORKER_HOST,
        publish_tools=_tools_publisher(),
    )


def run_plan(run: Run) -> Plan:
    plan = agent_plan(run.agent_version)
    plan.concurrency, plan.caller_model = run.concurrency, run.caller_model
    plan.phrases = Phrases.model_validate_json(run.phrases)
    plan.has_worked = bool(run.passed + run.failed)
    return plan


def backend_keys(version: BackendVersion) -> dict[str, str]:
    return vault.reveal(version.owner, version.spec.audiences) if version.spec.audiences else {}


def run_tasks(run: Run) -> dict[int, Task]:
    """By the id of the run's item."""
    items = list(run.items.all())
    scenarios = ScenarioVersion.objects.in_bulk({item.scenario_version_id for item in items})
    backends = BackendVersion.objects.in_bulk({item.backend_version_id for item in items})
    keys = {pk: backend_keys(version) for pk, version in backends.items()}
    return {
        item.pk: Task(
            scenarios[item.scenario_version_id].spec.variants[item.variation],
            backends[item.backend_version_id].spec,
            keys[item.backend_version_id],
        )
        for item in items
    }


def _tools_publisher() -> Callable[[str], str]:
    """With a public address, agents elsewhere reach their tools through the portal. Without, only this host can."""
    if not settings.PORTAL_URL:
        return str
    prefix = settings.PORTAL_URL + reverse("tools", args=["-", "-"]).removesuffix("-/-")
    return lambda address: prefix + signing.dumps(address, salt=TOOLS_SALT)
