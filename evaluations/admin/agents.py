"""Agents: the list and the editor."""

from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern

from evaluations.admin.agent_form import AgentForm
from evaluations.admin.shared import author_of, part
from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.catalogue import CONNECTORS
from evaluations.models import Agent
from evaluations.services import authoring, plans, trying
from scenarios_app import vault
from scenarios_app.admin.base import page, url_of
from scenarios_app.admin.documents import Archived, DocumentAdmin
from scenarios_app.models import Role
from scenarios_app.publishing import Conflict
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.readback import Sections
from scenarios_app.teams import TeamRequest


@admin.register(Agent)
class AgentAdmin(DocumentAdmin):
    list_display = ["agent", "kind", "model_name", "updated_at"]
    list_filter = [Archived]
    empty_text = "An agent is the system under test: Claude with a prompt, a chat endpoint, or your own service."

    @admin.display(ordering="name")
    def agent(self, row: Agent) -> str:
        return part("agent", agent=row)

    @admin.display(description="What it is")
    def kind(self, row: Agent) -> str:
        return CONNECTORS[row.connector].label

    @admin.display(description="Model")
    def model_name(self, row: Agent) -> str | None:
        return row.model or None

    def describe(self, spec: AgentSpec) -> Sections:
        labels = {name: field.label or name.capitalize() for name, field in AgentForm.base_fields.items()}
        settings = [f"{labels[name]}: {value}" for name, value in spec if name != "prompt" and value is not None]
        return [("Settings", settings), ("Prompt", [line for line in spec.prompt.splitlines() if line.strip()])]

    def store(self, request: TeamRequest, document: Agent, spec: Any, base: int | None, note: str = "") -> None:
        authoring.save_agent(author_of(request), document, spec, base, note)

    def routes(self) -> list[URLPattern]:
        return [self.route("test/", self.test_connection, Role.AUTHOR, "POST"), *super().routes()]

    def add_view(self, request: TeamRequest, *_: Any, **__: Any) -> HttpResponse:
        self.require(request, Role.AUTHOR)
        return self._editor(request, Agent(team=request.team))

    def change_view(self, request: TeamRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        self.require(request, Role.AUTHOR if request.method == "POST" else Role.VIEWER)
        return self._editor(request, self.row(request, object_id))

    def _editor(self, request: TeamRequest, agent: Agent) -> HttpResponse:
        form, conflict = AgentForm(request, agent.current), None
        if form.is_valid():
            base = form.cleaned_data["base"] or 0
            try:
                with transaction.atomic():
                    self.store(request, agent, form.spec, base)
                    authoring.set_secrets(author_of(request), agent, form.secrets())
            except BadInput as error:
                form.report(error)
            except Conflict as error:
                conflict = self.conflict(agent, base, error)
                form.data["base"] = conflict["number"]  # type: ignore[index]
            else:
                messages.success(request, f"Saved as version {agent.current and agent.current.number}.")
                return redirect(url_of(agent))
        has_key = bool(agent.pk and agent.current and agent.current.spec.audience in vault.audiences(agent))
        context = {"form": form, "document": agent if agent.pk else None, "has_key": has_key, "conflict": conflict}
        return page(
            request,
            "agents/editor",
            agent.name or "New agent",
            [self.crumb],
            is_admin=request.role >= Role.ADMIN,
            **context,
        )

    def test_connection(self, request: TeamRequest) -> HttpResponse:
        agent = self.row(request, request.GET["agent"]) if request.GET.get("agent") else Agent(team=request.team)
        form = AgentForm(request, agent.current)
        try:
            if not form.is_valid():
                raise BadInput(" ".join(f"{field.label}: {field.errors[0]}" for field in form if field.errors))
            authoring.check_agent_address(author_of(request), agent, form.spec)
            key = form.cleaned_data["key"] or (plans.agent_key(agent, form.spec) if agent.pk else None)
            worked, sentence = trying.test_connection(request.team, form.spec, key)
        except BadInput as error:
            worked, sentence = False, str(error)
        return HttpResponse(part("note", good=worked, text=sentence))
