"""Adding a starter to a team."""

from django.db import transaction

from evaluations.connectors.agent import AgentSpec
from evaluations.models import Agent
from evaluations.services.backends import backend_named
from scenarios_app import publishing
from scenarios_app.models import Scenario, Suite, Team
from scenarios_app.starters.catalogue import STARTERS

STARTER_MODEL = "claude-haiku-5-5"


@transaction.atomic
def install_starter(team: Team, name: str) -> Suite:
    """Whatever the team already has under the same names is left as it is."""
    starter = STARTERS[name]
    backend_named(team, name)
    suite, _ = Suite.objects.get_or_create(
        team=team,
        name=f"{name.replace('_', ' ').capitalize()} starter",
        defaults={"description": starter.backend.description},
    )
    for spec in starter.scenarios:
        scenario = publishing.named(Scenario, team, spec.id)
        suite.scenarios.add(scenario if scenario.pk else publishing.publish(scenario, spec, note="From the starter"))
    return suite


def install_starter_agent(team: Team, name: str) -> None:
    """Claude with the starter's prompt. It works once there is an Anthropic key."""
    agent = publishing.named(Agent, team, title := f"Claude with the {name.replace('_', ' ')} prompt")
    if not agent.pk:
        spec = AgentSpec(
            name=title, connector="claude", model=STARTER_MODEL, prompt=STARTERS[name].prompt, backend=name
        )
        publishing.publish(agent, spec, note="From the starter")
