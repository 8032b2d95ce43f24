"""Which team a request or a command is for, and what its user may do there."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from scenarios_app.models import Membership, Role, Team
from scenarios_app.spec.base import BadInput, suggestion

SESSION_KEY = "team"
FIRST_TEAM = "My team"


class TeamRequest(HttpRequest):
    """A request that has been through `team_middleware`. Its role is 0 for someone in no team."""

    team: Team
    role: int
    user: Any
    crumbs: list[dict[str, str]]
    audit_note: str


def team_named(name: str | None) -> Team:
    """With no name, the only team; the first use makes it."""
    if name:
        if team := Team.objects.filter(name__iexact=name).first():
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


def team_middleware(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[Any], HttpResponse]:
    def middleware(request: Any) -> HttpResponse:
        request.team, request.role = _place_of(request.user, request.session.get(SESSION_KEY, 0))
        with timezone.override(request.team.zone if request.team else None):
            return get_response(request)

    return middleware


def _place_of(user: Any, chosen: int) -> tuple[Team | None, int]:
    if not user.is_authenticated:
        return None, 0
    if user.is_superuser:
        team = Team.objects.filter(pk=chosen).first() or Team.objects.order_by("pk").first() or team_named(None)
        return team, Role.ADMIN
    memberships = list(Membership.objects.filter(user=user).select_related("team").order_by("pk"))
    membership = next((each for each in memberships if each.team_id == chosen), memberships[0] if memberships else None)
    return (membership.team, membership.role) if membership else (None, 0)
