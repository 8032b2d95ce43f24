"""Choosing and testing the judge, the simulated caller and the drafter."""

import asyncio
from typing import Any, NamedTuple

from django.contrib import admin, messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern

from evaluations.agents import team_models
from evaluations.agents.pages.language_model_form import LanguageModelForm
from evaluations.agents.prices import price_list
from evaluations.agents.team_models import TeamModels
from evaluations.language_models.choice import ROLES, ModelChoice, ModelRole
from evaluations.models import LanguageModel
from evaluations.pages.filters import as_id
from scenarios_app.admin.base import OwnFormAdmin, page
from scenarios_app.models import Role
from scenarios_app.spec.base import BadInput
from scenarios_app.teams import TeamRequest


class RoleRow(NamedTuple):
    role: ModelRole
    label: str
    model: str
    row: LanguageModel | None
    is_borrowed: bool
    is_at_anthropic: bool
    trouble: str


def _role_row(models: TeamModels, role: ModelRole) -> RoleRow:
    choice = models.choice(role)
    chosen = models.chosen(role)
    is_borrowed = chosen is not None and bool(chosen.roles) and role not in chosen.roles
    trouble = "" if choice.is_set_up else choice.fault or "It has no key."
    return RoleRow(role, ROLES[role], choice.model, chosen, is_borrowed, choice.is_at_anthropic, trouble)


def _tested(request: TeamRequest, choice: ModelChoice) -> HttpResponse:
    from evaluations.core.pricing import Prices
    from evaluations.language_models.client import ModelClient
    from evaluations.language_models.trying import try_model

    tried = asyncio.run(try_model(ModelClient(choice, Prices(price_list(request.team)))))
    return _note(request, tried.message, works=tried.works)


def _note(request: TeamRequest, message: str, *, works: bool) -> HttpResponse:
    return TemplateResponse(request, "voiceproof/models/tested.html", {"message": message, "works": works})


@admin.register(LanguageModel)
class LanguageModelAdmin(OwnFormAdmin):
    edit_role = Role.ADMIN

    def routes(self) -> list[URLPattern]:
        return [
            self.route("test/", self.test_form, Role.ADMIN, "POST"),
            self.route("test-role/", self.test_role, Role.ADMIN, "POST"),
            self.route("<int:pk>/remove/", self.remove, Role.ADMIN, "POST"),
        ]

    def has_delete_permission(self, request: TeamRequest, obj: Any = None) -> bool:
        return False  # `remove` clears up after it too

    def changelist_view(self, request: TeamRequest, extra_context: Any = None) -> HttpResponse:
        models = TeamModels(request.team)
        roles = [_role_row(models, role) for role in ROLES]
        return page(request, "models/list", "Models", roles=roles, listed=models.listed.values())

    def change_view(self, request: TeamRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        self.require(request, self.edit_role)
        return super().change_view(request, object_id)

    def editor(self, request: TeamRequest, row: LanguageModel) -> HttpResponse:
        title = str(row) if row.pk else "New model"
        form = LanguageModelForm(request.POST or None, instance=row)
        if form.is_valid():
            try:
                team_models.save(row, form.typed_key)
            except BadInput as error:
                form.add_error("model", str(error))
            else:
                request.audit_note = f"At {row.audience}, as: {', '.join(row.roles) or 'no role'}"
                messages.success(request, f"The model {row} is saved.")
                if form.drops_key:
                    messages.warning(request, f"The key of {row} was for another server, and has been removed.")
                return redirect(self.url("changelist"))
        return page(request, "models/model", title, [self.crumb], form=form, row=row)

    def test_form(self, request: TeamRequest) -> HttpResponse:
        """What is typed, before it is saved."""
        pk = as_id(request.GET.get("model") or "0")
        row = self.row(request, pk) if pk else LanguageModel(team=request.team)
        form = LanguageModelForm(request.POST, instance=row)
        if form.is_valid():
            return _tested(request, form.choice())
        faults = [f"{box.label}: {box.errors[0]}" for box in form if box.errors]
        return _note(request, " ".join(faults) or "Someone has changed this model. Load the page again.", works=False)

    def test_role(self, request: TeamRequest) -> HttpResponse:
        for role in ROLES:
            if role == request.GET.get("role"):
                return _tested(request, TeamModels(request.team).choice(role))
        return _note(request, "There is no such role.", works=False)

    def remove(self, request: TeamRequest, pk: int) -> HttpResponse:
        try:
            team_models.delete(self.row(request, pk))
        except BadInput as error:
            messages.error(request, str(error))
        return redirect(self.url("changelist"))
