"""A team's keys for platforms, and the agents that an admin picks there."""

import asyncio

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from evaluations.authoring.authoring import Author
from evaluations.connectors.hosted.client import ListedAgent
from evaluations.connectors.hosted.identity import Identity, identity_of
from evaluations.models import Agent, ConnectedAgent, PlatformAccount
from evaluations.models.fields import storable
from evaluations.net.outage import Outage
from evaluations.platforms.reaching import reached
from scenarios_app import publishing, vault
from scenarios_app.spec.base import BadInput

LISTING_SECONDS = 20


def agents_on(account: PlatformAccount, key: str = "") -> list[ListedAgent]:
    """Someone is waiting for this. With a `key`, it finds out whether that works."""
    try:
        with reached(account, key) as (client, loop):
            listed = loop.run(asyncio.wait_for(client.agents(), LISTING_SECONDS))
    except Outage as outage:
        raise BadInput(outage.message) from None
    except TimeoutError:
        raise BadInput(f"{account} did not list its agents within {LISTING_SECONDS} s. Try again.") from None
    return sorted(listed, key=lambda each: each.name.casefold())


@transaction.atomic
def save(account: PlatformAccount, key: str) -> None:
    publishing.lock(account.team_id)
    alike = PlatformAccount.objects.filter(team=account.team_id, platform=account.platform, address=account.address)
    if not account.pk:
        if alike.exists():
            raise BadInput(
                f"{account} is already connected. To use another key, choose Change the key under Platforms."
            )
        account.save()
    vault.store(account, account.audience, key)
    pull_now(account.agents.all())


@transaction.atomic
def remove(account: PlatformAccount) -> None:
    """Its agents, their calls and their suites stay."""
    vault.forget(account, account.audience)
    account.delete()


def pull_now(connections: QuerySet[ConnectedAgent]) -> None:
    connections.filter(token=None).update(due_at=timezone.now(), attempts=0)


def unplayed_agents(account: PlatformAccount) -> QuerySet[Agent]:
    """Those that have only taken in calls so far, and so may be the very agent that is being connected."""
    return Agent.objects.filter(team=account.team_id, connector="", archived=False, connection=None)


@transaction.atomic
def connect(author: Author, connection: ConnectedAgent, listed: ListedAgent) -> ConnectedAgent:
    """A worker does the rest. Picking an agent again gives its earlier connection."""
    publishing.lock(author.team.pk)
    if known := connection.account.agents.filter(external_id=listed.id).first():
        return known
    if ConnectedAgent.objects.filter(agent=connection.agent_id, agent__isnull=False).exists():
        raise BadInput(f"Someone has just connected “{connection.agent}” to another agent.")
    connection.team, connection.connected_by = author.team, author.user
    connection.external_id, connection.name = listed.id, storable(listed.name or listed.id, 200)
    connection.agent = connection.agent or _agent_for(connection)
    connection.due_at = timezone.now()
    connection.save()
    return connection


def identity_followed(connection: ConnectedAgent) -> Identity:
    return Identity(connection.account.platform, connection.account.address, connection.external_id)


def _agent_for(connection: ConnectedAgent) -> Agent | None:
    """One that the team already has for it. A second would hold the same calls again."""
    agents = Agent.objects.filter(team=connection.team_id, archived=False, connection=None).select_related("current")
    wanted = identity_followed(connection)
    return next((agent for agent in agents if agent.current and identity_of(agent.current.spec) == wanted), None)
