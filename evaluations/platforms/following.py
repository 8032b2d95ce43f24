"""Making a new version of an agent, and of its backend, from what its platform has now."""

import json
from itertools import count
from typing import Any

from django.utils import timezone

from evaluations.authoring import authoring
from evaluations.authoring.authoring import Author
from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.hosted.catalogue import require_platform
from evaluations.converting.agents.convert import ConvertedAgent
from evaluations.converting.names import as_label, as_name
from evaluations.models import Agent, ConnectedAgent
from scenarios_app import publishing
from scenarios_app.models import Backend, BackendVersion, Role, Team
from scenarios_app.spec import backend
from scenarios_app.spec.base import BadInput, Row, parse
from scenarios_app.spec.merging import merge

FROM_THE_PLATFORM = ("prompt", "model")
EDITS_KEPT = "The platform changed parts of the backend that your team had edited. Your edits were kept."
NOT_MERGED = "The platform's new tools do not fit your team's edits, so the backend was left as it is."


def author_for(connection: ConnectedAgent) -> Author:
    """Only an admin can connect an agent. What follows from that is nobody's own edit."""
    return Author(connection.team, None, Role.ADMIN)


def note_for(connection: ConnectedAgent) -> str:
    return f"From {connection.account}"


def free_name(model: Any, team: Team, wanted: str, numbered: str = "{} ({})") -> str:
    names = (wanted if number == 1 else numbered.format(wanted, number) for number in count(1))
    return next(name for name in names if not model.objects.filter(team=team, name__iexact=name).exists())


def follow(connection: ConnectedAgent, read: ConvertedAgent, fingerprint: str) -> None:
    """It needs a transaction, and leaves `connection` to be saved."""
    publishing.lock(connection.team_id)
    agent = Agent.objects.get(pk=connection.agent_id) if connection.agent_id else Agent(team=connection.team)
    document = agent.current.spec.document() if agent.current else {}
    if not connection.fingerprint:
        document = _first_settings(connection, document)
        _take_back_backend(connection, document)
    notes = _follow_tools(connection, read, document)
    document = {key: value for key, value in document.items() if key not in FROM_THE_PLATFORM}
    document |= {key: value for key, value in read.agent.written.items() if key in FROM_THE_PLATFORM}
    spec = parse(AgentSpec, document | {"fingerprint": fingerprint})
    connection.agent = publishing.publish(agent, spec, note=note_for(connection))
    if connection.fingerprint:
        connection.changed_at, connection.is_owed_a_run = timezone.now(), connection.runs_on_change
    connection.fingerprint, connection.reading_notes = fingerprint, [*notes, *read.notes]


def _first_settings(connection: ConnectedAgent, document: Row) -> Row:
    """An agent that the team already plays keeps its own."""
    if document.get("connector"):
        return document
    account = connection.account
    name = document.get("name") or free_name(Agent, connection.team, as_label(connection.name) or "Agent")
    settings = {"name": name, "connector": connection.connector, "agent_id": connection.external_id}
    if account.address != require_platform(account.platform).usual_address:
        settings["url"] = account.address
    return settings | ({"backend": document["backend"]} if "backend" in document else {})


def _take_back_backend(connection: ConnectedAgent, agent: Row) -> None:
    """An agent that was connected before still has the backend that was made for it then."""
    versions = BackendVersion.objects.filter(team=connection.team_id, owner__name=agent.get("backend", ""))
    if first := versions.filter(number=1, note=note_for(connection)).first():
        connection.backend, connection.read_backend = first.owner, first.document


def _follow_tools(connection: ConnectedAgent, read: ConvertedAgent, agent: Row) -> list[str]:
    """A backend that the team chose for the agent is never touched. Returns notes on what was not taken over."""
    if not connection.backend and (agent.get("backend") or not read.backend):
        return []
    row = Backend.objects.get(pk=connection.backend_id) if connection.backend_id else Backend(team=connection.team)
    name = row.name or free_name(Backend, connection.team, as_name(agent["name"]) or "agent", "{}_{}")
    platforms = (read.backend.document() if read.backend else {}) | {"name": name}
    if row.current:
        merged, clashes = merge(json.loads(connection.read_backend), row.current.spec.document(), platforms)
    else:
        merged, clashes = platforms, []
        agent["backend"] = name
    try:
        spec = parse(backend.Backend, merged)
    except BadInput as error:
        return [f"{NOT_MERGED} {error.problems[0]}"]
    authoring.save_backend(author_for(connection), row, spec, None, note_for(connection))
    connection.backend, connection.read_backend = row, json.dumps(platforms)
    return [EDITS_KEPT] if clashes else []
