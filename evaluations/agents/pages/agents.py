"""Agents: the list and the editor."""

from typing import Any

from django.contrib import admin, messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from pydantic_core import to_json

from evaluations.agents.pages import agent_tools
from evaluations.agents.pages.agent_form import AgentForm, connector_label
from evaluations.authoring import authoring
from evaluations.calls.pages import agent_inboxes
from evaluations.connectors import permission
from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.catalogue import find_connector
from evaluations.connectors.settings import ConnectorSettings
from evaluations.jobs import page_tasks
from evaluations.models import Agent
from evaluations.pages import tasks
from evaluations.pages.shared import agent_page, author_of, part
from evaluations.runs import plans
from evaluations.scoring.pages import agent_evaluation
from scenarios_app.admin.base import url_of
from scenarios_app.admin.documents import Archived, DocumentAdmin
from scenarios_app.models import Role
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.readback import Sections
from scenarios_app.teams import TeamRequest

TESTING = "Saying hello…"
LAPSED = (
    "This is now another agent, so tests may no longer use production tools, or take its tools to be routed. "
    "An admin can tick that again."
)


@admin.register(Agent)
class AgentAdmin(DocumentAdmin):
    list_display = ["agent", "kind", "model_name", "evaluated", "updated_at"]
    list_filter = [Archived]
    empty_text = (
        "An agent is the system under test: a model with a prompt, your own service, a voice model or a phone bot. "
        "For one on ElevenLabs, Retell or Vapi, start under Platforms."
    )

    @admin.display(ordering="name")
    def agent(self, row: Agent) -> str:
        return part("agent", agent=row)

    @admin.display(description="What it is")
    def kind(self, row: Agent) -> str:
        return connector_label(row.connector)

    @admin.display(description="Model")
    def model_name(self, row: Agent) -> str | None:
        return row.model or None

    @admin.display(description="Evaluation", ordering="evaluation_enabled")
    def evaluated(self, row: Agent) -> str:
        return "On" if row.evaluation_enabled else "Off"

    def describe(self, spec: AgentSpec) -> Sections:
        connector = find_connector(spec.connector)
        model = connector.settings_class if connector else ConnectorSettings
        settings = []
        for name, value in spec.document().items():
            if name != "prompt":
                title = "What it is" if name == "connector" else model.title_of(name)
                settings.append(f"{title}: {value}")
        return [("Settings", settings), ("Prompt", [line for line in spec.prompt.splitlines() if line.strip()])]

    def store(self, request: TeamRequest, document: Agent, spec: Any, base: int | None, note: str = "") -> None:
        authoring.save_agent(author_of(request), document, spec, base, note)
        if document.current and permission.has_permission(spec) != permission.has_permission(document.current.spec):
            messages.warning(request, LAPSED)

    def reread(self, request: TeamRequest, merged: dict[str, Any], like: AgentSpec) -> AgentSpec:
        """A permission that was ticked for one agent does not go to another that a colleague has since named."""
        return permission.as_edit_of(like, super().reread(request, merged, like))

    def routes(self) -> list[URLPattern]:
        return [
            self.route("test/", self.test_connection, Role.AUTHOR, "GET POST"),
            self.route("<int:pk>/evaluation/", agent_evaluation.evaluation, Role.VIEWER, "GET POST"),
            self.route("<int:pk>/tools/", agent_tools.tools, Role.VIEWER, "GET POST"),
            self.route("<int:pk>/incoming/", agent_inboxes.incoming, Role.VIEWER),
            self.route("<int:pk>/incoming/set-up/", agent_inboxes.set_up_inbox, Role.ADMIN, "POST"),
            self.route("<int:pk>/incoming/upload/", agent_inboxes.upload_calls, Role.AUTHOR, "POST"),
            *super().routes(),
        ]

    def add_view(self, request: TeamRequest, *_: Any, **__: Any) -> HttpResponse:
        self.require(request, Role.AUTHOR)
        return self._editor(request, Agent(team=request.team))

    def change_view(self, request: TeamRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        self.require(request, Role.AUTHOR if request.method == "POST" else Role.VIEWER)
        return self._editor(request, self.row(request, object_id))

    def _editor(self, request: TeamRequest, agent: Agent) -> HttpResponse:
        version, context = self.version_shown(request, agent)
        form = AgentForm(request, agent, version, is_read_only=version != agent.current)
        if self.saved_from(
            request, agent, form, lambda: authoring.set_secrets(author_of(request), agent, form.secrets())
        ):
            return redirect(url_of(agent))
        return agent_page(request, "editor", agent, form=form, **context)

    def test_connection(self, request: TeamRequest) -> HttpResponse:
        if request.method == "GET":
            return tasks.polled(request, "connection_test", TESTING)
        agent = self.row(request, request.GET["agent"]) if request.GET.get("agent") else Agent(team=request.team)
        form = AgentForm(request, agent, agent.current)
        try:
            if not form.is_valid():
                raise BadInput(form.errors_in_words())
            if not form.spec.connector:
                raise BadInput("This agent is not played, so there is nothing to connect to.")
            spec = permission.as_edit_of(agent.current.spec if agent.current else None, form.spec)
            authoring.check_admin_settings(author_of(request), agent, spec)
            secrets = to_json(_secrets_after_saving(agent, form))
        except BadInput as error:
            return tasks.note(str(error), good=False)
        task = page_tasks.start("connection_test", request.team, request.user, spec.document(), attachment=secrets)
        return tasks.started(request, task, TESTING)


def _secrets_after_saving(agent: Agent, form: AgentForm) -> dict[str, str]:
    changed = form.changed_secrets()
    kept = [name for name in form.spec.secret_audiences() if name not in changed]
    stored = plans.agent_secrets(agent, form.spec, kept) if agent.pk else {}
    return stored | {name: secret for name, secret in changed.items() if secret}
