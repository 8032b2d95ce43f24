"""Which team a request or a command is for, and what its user may do there."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

from scenarios_app.models import Membership, Role, Team
from scenarios_app.names import named
from scenarios_app.spec.base import BadInput, suggestion

SESSION_KEY = "team"
FIRST_TEAM = "My team"


class TeamRequest(HttpRequest):
    """A request that has been through the teams middleware. Its role is 0 for someone in no team."""

    team: Team
    role: int
    user: Any
    crumbs: list[dict[str, str]]
    audit_note: str


def team_named(name: str | None) -> Team:
    """With no name, the only team; the first use makes it."""
    if name:
        if team := named(Team.objects.all(), "name", name):
            return team
        raise BadInput(f'There is no team "{name}". {suggestion(name, Team.objects.values_list("name", flat=True))}')
    teams = list(Team.objects.all()[:2])
    if len(teams) > 1:
        raise BadInput("There are several teams. Name one with --team.")
    return teams[0] if teams else Team.objects.get_or_create(name=FIRST_TEAM)[0]


def teams_of(user: Any) -> QuerySet[Team]:
    if user.is_superuser:
        return Team.objects.all()
    return Team.objects.filter(pk__in=Membership.objects.filter(user=user).values("team"))


def roles_of(user: Any) -> dict[Team, int]:
    """The user's role in each of their teams, from the first that they joined."""
    if not user.is_authenticated:
        return {}
    if user.is_superuser:
        return dict.fromkeys(Team.objects.order_by("pk") or [team_named(None)], Role.ADMIN)
    memberships = Membership.objects.filter(user=user).select_related("team").order_by("pk")
    return {membership.team: membership.role for membership in memberships}
