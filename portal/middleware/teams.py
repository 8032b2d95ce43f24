"""Which team a request is for. Each tab keeps its own, and the session only says where a plain address leads."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import Resolver404, ResolverMatch, URLResolver, get_resolver, include, path, resolve
from django.utils import timezone

from evaluations.models import Agent, Run
from portal.routes import id_in, model_and_view, row_id
from scenarios_app.models import Suite, Team, TeamOwned
from scenarios_app.spec.files import MEGABYTE
from scenarios_app.teams import SESSION_KEY, roles_of

FIELD, HEADER = "_team", "X-Team"
PREFIXED = re.compile(r"/t/([0-9]{1,18})(/.*)")
# Links to a list or a comparison, such as those in alerts, name their rows in the query.
ROWS_IN_A_QUERY = {"agent": Agent, "runs": Run, "suite": Suite}
OF_NO_TEAM = {"login", "logout"}


def middleware(get_response: Callable[[Any], HttpResponse]) -> Callable[[Any], HttpResponse]:
    def handle(request: Any) -> HttpResponse:
        prefixed = PREFIXED.fullmatch(request.path_info)
        plain_path = prefixed[2] if prefixed else request.path_info
        roles, route = roles_of(request.user), _page_at(plain_path)
        teams = {team.pk: team for team in roles}
        request.team = teams.get(request.session.get(SESSION_KEY)) or next(iter(roles), None)
        request.is_a_page, request.team_prefix = bool(route), ""
        if route:
            request.path_info = plain_path
        if route and teams and route.url_name not in OF_NO_TEAM:
            stated = int(prefixed[1]) if prefixed else _sent_by_the_page(request)
            if stated is not None and stated not in teams:
                return render(request, "voiceproof/account/not_in_team.html", status=403)
            if len(teams) > 1:
                owner = _owner_of_the_row(route) or stated or _owner_in_the_query(request)
                request.team = teams.get(owner or 0) or teams.get(stated or 0) or request.team
                _keep_links_in_the_team(request)
        request.role = roles.get(request.team, 0)
        with timezone.override(request.team.zone if request.team else None):
            return get_response(request)

    return handle


def _page_at(plain_path: str) -> ResolverMatch | None:
    try:
        route = resolve(plain_path)
    except Resolver404:
        return None
    return route if route.app_name == "admin" else None


def _sent_by_the_page(request: Any) -> int | None:
    if (id_in(request.META.get("CONTENT_LENGTH", "")) or 0) <= MEGABYTE:
        _ = request.body  # once the form is parsed, a view could not read the body unless it was kept
    return id_in(request.headers.get(HEADER) or request.POST.get(FIELD, ""))


def _owner_of_the_row(route: ResolverMatch) -> int | None:
    model, pk = model_and_view(route)[0], row_id(route)
    return pk if model is Team else _owner(model, pk)


def _owner_in_the_query(request: Any) -> int | None:
    for name, model in ROWS_IN_A_QUERY.items():
        if owner := _owner(model, id_in(request.GET.get(name, "").partition(",")[0])):
            return owner
    return None


def _owner(model: Any, pk: int | None) -> int | None:
    if not (model and pk and issubclass(model, TeamOwned)):
        return None
    return model.objects.filter(pk=pk).values_list("team", flat=True).first()


def _keep_links_in_the_team(request: Any) -> None:
    """From here on, `reverse`, `{% url %}` and `request.path` give addresses that name the team."""
    request.team_prefix = f"/t/{request.team.pk}"
    request.path = request.team_prefix + request.path_info
    request.urlconf = _routes_under(request.team_prefix)


@cache
def _routes_under(prefix: str) -> tuple[Any, ...]:
    """Only pages get the prefix. The addresses of webhooks, tools and the API are the same for everyone."""
    plain = get_resolver().url_patterns
    pages = next(each for each in plain if isinstance(each, URLResolver) and each.app_name == "admin")
    return path(f"{prefix[1:]}/", include((pages.url_patterns, "admin"))), *plain
