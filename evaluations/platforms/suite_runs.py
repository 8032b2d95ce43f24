"""Running a connected agent's suite, at the press of a button or because the agent has changed."""

from typing import Any

from django.db import transaction

from evaluations.models import Agent, ConnectedAgent, Run
from evaluations.models.fields import storable
from evaluations.runs import runs
from scenarios_app.spec.base import BadInput


def run_suite(connection: ConnectedAgent, user: Any = None, title: str = "", shown: int | None = None) -> Run:
    agent, suite = Agent.objects.filter(pk=connection.agent_id or 0).first(), connection.suite
    if not (agent and agent.current and suite):
        raise BadInput("This agent has no suite. Choose one on its Platform tab.")
    options = runs.RunOptions(suite=suite, user=user, title=title, shown=shown)
    return runs.start_run(agent.current, runs.versions_in(suite), options)


def start_owed_run(connection: ConnectedAgent) -> None:
    """Changes that come while the suite is played share one run after it. This leaves `connection` to be saved."""
    playing = Run.objects.filter(agent_version__owner=connection.agent_id, suite=connection.suite_id)
    if playing.filter(status__in=Run.ACTIVE).exists():
        return
    connection.is_owed_a_run, connection.run_refusal = False, ""
    if not connection.runs_on_change:
        return
    try:
        with transaction.atomic():
            run_suite(connection, title=f"{connection.name[:140]}, after a change on {connection.account}")
    except BadInput as error:
        connection.run_refusal = storable(str(error), 2000)
