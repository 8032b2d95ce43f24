"""Agents: the list and the editor."""

from typing import Any

from django.contrib import admin
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern

from evaluations.agents.pages.agent_form import NOT_PLAYED, AgentForm
from evaluations.authoring import authoring
from evaluations.calls.pages import agent_inboxes
from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.catalogue import CONNECTORS
from evaluations.models import Agent
from evaluations.pages.shared import agent_page, author_of, part
from evaluations.runs import plans, trying
from evaluations.scoring.pages import agent_evaluation
from scenarios_app import vault
from scenarios_app.admin.base import url_of
from scenarios_app.admin.documents import Archived, DocumentAdmin
from scenarios_app.models import Role
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.readback import Sections
from scenarios_app.teams import TeamRequest


@admin.register(Agent)
class AgentAdmin(DocumentAdmin):
    list_display = ["agent", "kind", "model_name", "evaluated", "updated_at"]
    list_filter = [Archived]
    empty_text = (
        "An agent is the system under test: Claude with a prompt, a chat endpoint, a voice model or a phone bot."
    )

    @admin.display(ordering="name")
    def agent(self, row: Agent) -> str:
        return part("agent", agent=row)

    @admin.display(description="What it is")
    def kind(self, row: Agent) -> str:
        return CONNECTORS[row.connector].label if row.connector else NOT_PLAYED

    @admin.display(description="Model")
    def model_name(self, row: Agent) -> str | None:
        return row.model or None

    @admin.display(description="Evaluation", ordering="evaluation_enabled")
    def evaluated(self, row: Agent) -> str:
        return "On" if row.evaluation_enabled else "Off"

    def describe(self, spec: AgentSpec) -> Sections:
        labels = {name: field.label or name.capitalize() for name, field in AgentForm.base_fields.items()}
        settings = [f"{labels[name]}: {value}" for name, value in spec.document().items() if name != "prompt"]
        return [("Settings", settings), ("Prompt", [line for line in spec.prompt.splitlines() if line.strip()])]

    def store(self, request: TeamRequest, document: Agent, spec: Any, base: int | None, note: str = "") -> None:
        authoring.save_agent(author_of(request), document, spec, base, note)

    def routes(self) -> list[URLPattern]:
        return [
            self.route("test/", self.test_connection, Role.AUTHOR, "POST"),
            self.route("<int:pk>/evaluation/", agent_evaluation.evaluation, Role.VIEWER, "GET POST"),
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
        form = AgentForm(request, version, is_read_only=version != agent.current)
        if self.saved_from(
            request, agent, form, lambda: authoring.set_secrets(author_of(request), agent, form.secrets())
        ):
            return redirect(url_of(agent))
        has_key = bool(version and version.spec.audience in vault.audiences(agent))
        return agent_page(request, "editor", agent, form=form, has_key=has_key, **context)

    def test_connection(self, request: TeamRequest) -> HttpResponse:
        agent = self.row(request, request.GET["agent"]) if request.GET.get("agent") else Agent(team=request.team)
        form = AgentForm(request, agent.current)
        try:
            if not form.is_valid():
                raise BadInput(" ".join(f"{field.label}: {field.errors[0]}" for field in form if field.errors))
            if not form.spec.connector:
                raise BadInput("This agent is not played, so there is nothing to connect to.")
            authoring.check_agent_address(author_of(request), agent, form.spec)
            keeps_its_key = agent.pk and not form.secrets()
            key = plans.agent_key(agent, form.spec) if keeps_its_key else form.cleaned_data["key"] or None
            worked, sentence = trying.test_connection(request.team, form.spec, key)
        except BadInput as error:
            worked, sentence = False, str(error)
        return HttpResponse(part("note", good=worked, text=sentence))
