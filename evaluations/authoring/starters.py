"""Adding a starter to a team."""

from typing import NamedTuple

from django.db import transaction

from evaluations.authoring.backends import backend_named
from evaluations.connectors.agent import AgentSpec
from evaluations.models import Agent
from scenarios_app import publishing
from scenarios_app.models import Backend, Scenario, Suite, Team
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.fit import misfits
from scenarios_app.starters.catalogue import STARTER_SUITES, STARTERS

STARTER_MODEL = "claude-haiku-5-5"


class Installed(NamedTuple):
    """The lists hold scenarios' names. `kept` are the team's own, and `taken` are its own for another backend."""

    suite: Suite
    has_new_suite: bool
    has_new_backend: bool
    added: list[str]
    kept: list[str]
    archived: list[str]
    taken: list[str]
    misfitting: list[str]


@transaction.atomic
def add_starter(team: Team, name: str) -> Installed:
    """Whatever the team already has under the same names is left as it is."""
    starter, has_backend = STARTER_SUITES[name], name in STARTERS
    has_new_backend = has_backend and not publishing.named(Backend, team, name).pk
    backend = backend_named(team, name).spec if has_backend else None
    suite, has_new_suite = Suite.objects.get_or_create(
        team=team, name=starter.suite_name, defaults={"description": starter.description}
    )
    done = Installed(suite, has_new_suite, has_new_backend, [], [], [], [], [])
    for spec in starter.scenarios:
        scenario = publishing.named(Scenario, team, spec.id)
        if not scenario.pk and backend and misfits(spec, backend):
            done.misfitting.append(spec.id)
        elif not scenario.pk:
            suite.scenarios.add(publishing.publish(scenario, spec, note="From the starter"))
            done.added.append(spec.id)
        elif scenario.backend_name not in (name, ""):
            done.taken.append(spec.id)
        else:
            suite.scenarios.add(scenario)
            (done.archived if scenario.archived else done.kept).append(spec.id)
    if done.misfitting and not (done.added or done.kept):
        raise BadInput(f"Your team has its own backend called “{name}”, and the starter's scenarios do not fit it.")
    return done


def install_starter(team: Team, name: str) -> Suite:
    return add_starter(team, name).suite


def starter_suite(team: Team, name: str) -> Suite | None:
    """The suite of the starter with this name, which is added to the team when it is first asked for."""
    for starter in STARTER_SUITES.values():
        if name.casefold() in (starter.name, starter.title.casefold(), starter.suite_name.casefold()):
            added = Suite.objects.filter(team=team, name=starter.suite_name).first()
            return added or install_starter(team, starter.name)
    return None


def install_starter_agent(team: Team, name: str) -> bool:
    """Claude with the starter's prompt, which works once there is an Anthropic key. False if the name is taken."""
    agent = publishing.named(Agent, team, title := f"Claude with the {name.replace('_', ' ')} prompt")
    if agent.pk:
        return False
    spec = AgentSpec(name=title, connector="claude", model=STARTER_MODEL, prompt=STARTERS[name].prompt, backend=name)
    publishing.publish(agent, spec, note="From the starter")
    return True
