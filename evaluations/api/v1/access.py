"""Who is asking. Every route gets its rows through here, so none can reach another team's."""

from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja.errors import HttpError
from ninja.security import HttpBearer

from evaluations.authoring.authoring import Author
from scenarios_app.models import ApiToken, Role, TokenRole

NOTE_USE_EVERY = timedelta(minutes=1)


class TeamToken(HttpBearer):
    def authenticate(self, request: Any, token: str) -> Author | None:
        found = ApiToken.objects.filter(digest=ApiToken.digest_of(token)).select_related("team", "made_by").first()
        if not found or (role := found.role_now) is None:
            return None
        if not found.used_at or abs(timezone.now() - found.used_at) > NOTE_USE_EVERY:
            ApiToken.objects.filter(pk=found.pk).update(used_at=timezone.now())
        self.check_role(request, role)
        request.token = found
        timezone.activate(found.team.zone)  # until the team middleware puts it back
        return Author(found.team, None, role)

    def check_role(self, request: HttpRequest, role: int) -> None:
        if role == TokenRole.SENDER:
            raise HttpError(403, "This token can only send traces.")
        if request.method != "GET" and role < Role.AUTHOR:
            raise HttpError(403, "This token can only read.")


class SendersToken(TeamToken):
    """For the one route that a sender's token opens."""

    def check_role(self, request: HttpRequest, role: int) -> None:
        if role != TokenRole.SENDER:
            super().check_role(request, role)


class ApiRequest(HttpRequest):
    auth: Author


def rows(request: ApiRequest, model: Any) -> QuerySet[Any]:
    return model.objects.filter(team=request.auth.team)


def row(request: ApiRequest, model: Any, pk: int) -> Any:
    return get_object_or_404(rows(request, model), pk=pk)
