"""A connected agent's Platform tab: how far its set-up is, when it last pulled, and what is wrong."""

from typing import Any

from django.contrib import admin, messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse
from django.utils import timezone

from evaluations.models import ConnectedAgent, Run
from evaluations.pages.filters import as_id
from evaluations.platforms import accounts, suite_runs
from evaluations.platforms.pages.forms import FollowingForm
from evaluations.runs.runs import repeats_in, versions_in
from scenarios_app.admin.base import OwnFormAdmin, page, url_of
from scenarios_app.models import Role
from scenarios_app.spec.base import BadInput
from scenarios_app.teams import TeamRequest

PLATFORMS = "admin:evaluations_platformaccount_changelist"
SCENARIOS_SHOWN = 30


@admin.register(ConnectedAgent)
class ConnectedAgentAdmin(OwnFormAdmin):
    def routes(self) -> list[URLPattern]:
        return [
            self.route("<int:pk>/pull/", self.pull_now, Role.AUTHOR, "POST"),
            self.route("<int:pk>/run/", self.run_suite, Role.AUTHOR, "POST"),
            self.route("<int:pk>/disconnect/", self.disconnect, Role.ADMIN, "POST"),
        ]

    def has_add_permission(self, request: TeamRequest) -> bool:
        return False

    def has_delete_permission(self, request: TeamRequest, obj: Any = None) -> bool:
        return False

    def add_view(self, request: TeamRequest, *_: Any, **__: Any) -> HttpResponse:
        return redirect(PLATFORMS)

    def changelist_view(self, request: TeamRequest, extra_context: Any = None) -> HttpResponse:
        return redirect(PLATFORMS)

    def editor(self, request: TeamRequest, connection: ConnectedAgent) -> HttpResponse:
        context = _state_of(connection)
        form = FollowingForm(connection, request.POST or None, is_read_only=request.role < self.edit_role)
        if form.is_valid():
            connection.save(update_fields=FollowingForm.Meta.fields)
            messages.success(request, "Saved.")
            return redirect(url_of(connection))
        crumbs = [("Platforms", reverse(PLATFORMS))]
        title = str(connection.agent or connection)
        return page(request, "platforms/connection", title, crumbs, form=form, tab="platform", **context)

    def pull_now(self, request: TeamRequest, pk: int) -> HttpResponse:
        connection = self.row(request, pk)
        accounts.pull_now(ConnectedAgent.objects.filter(pk=pk))
        return redirect(url_of(connection))

    def run_suite(self, request: TeamRequest, pk: int) -> HttpResponse:
        connection = self.row(request, pk)
        shown = as_id(request.POST["shown"]) if "shown" in request.POST else None
        try:
            return redirect(url_of(suite_runs.run_suite(connection, request.user, shown=shown)))
        except BadInput as error:
            messages.error(request, str(error))
            return redirect(url_of(connection))

    def disconnect(self, request: TeamRequest, pk: int) -> HttpResponse:
        connection = self.row(request, pk)
        connection.delete()
        messages.success(request, f"“{connection}” is no longer followed. Its calls, runs and suite are kept.")
        return redirect(PLATFORMS)


def _state_of(connection: ConnectedAgent) -> dict[str, Any]:
    listed, suite = connection.listed_calls, connection.suite
    unfetched = listed.exclude(fetch_at=None)
    scenarios = suite.scenarios.filter(archived=False).order_by("name") if suite else None
    runs = Run.objects.filter(agent_version__owner=connection.agent_id, suite=suite) if suite else Run.objects.none()
    return {
        "connection": connection,
        "agent": connection.agent,
        "steps": [step for step in ConnectedAgent.Step if step != ConnectedAgent.Step.READY],
        "is_pulling": bool(connection.token or (connection.due_at and connection.due_at <= timezone.now())),
        "listed": listed.filter(has_ended=True).count(),
        "fetched": listed.filter(fetch_at=None).count(),
        "under_way": unfetched.filter(has_ended=False).count(),
        "to_fetch": unfetched.filter(has_ended=True).count(),
        "unfetchable": listed.exclude(trouble="").order_by("-started_at")[:3],
        "suite": suite,
        "scenario_count": scenarios.count() if scenarios is not None else 0,
        "scenarios": scenarios[:SCENARIOS_SHOWN] if scenarios is not None else [],
        "drafts": scenarios.filter(is_draft=True).count() if scenarios is not None else 0,
        "trials": sum(repeats_in(versions_in(suite))) if suite else 0,
        "last_run": runs.order_by("pk").last(),
    }
