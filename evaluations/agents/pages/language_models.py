"""Choosing and testing the judge, the simulated caller and the drafter."""

from typing import Any, NamedTuple

from django.contrib import admin, messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from pydantic_core import to_json

from evaluations.agents import team_models
from evaluations.agents.pages.language_model_form import LanguageModelForm
from evaluations.agents.team_models import TeamModels
from evaluations.jobs import page_tasks
from evaluations.language_models.choice import ROLES, ModelRole
from evaluations.models import LanguageModel
from evaluations.pages import tasks
from evaluations.pages.filters import as_id
from scenarios_app.admin.base import OwnFormAdmin, page
from scenarios_app.models import Role
from scenarios_app.spec.base import BadInput
from scenarios_app.teams import TeamRequest

TESTING = "Asking the model…"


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


@admin.register(LanguageModel)
class LanguageModelAdmin(OwnFormAdmin):
    edit_role = Role.ADMIN

    def routes(self) -> list[URLPattern]:
        return [
            self.route("test/", self.test_form, Role.ADMIN, "GET POST"),
            self.route("test-role/", self.test_role, Role.ADMIN, "GET POST"),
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
        if request.method == "GET":
            return tasks.polled(request, "model_test", TESTING)
        pk = as_id(request.GET.get("model") or "0")
        row = self.row(request, pk) if pk else LanguageModel(team=request.team)
        form = LanguageModelForm(request.POST, instance=row)
        if not form.is_valid():
            faults = [f"{box.label}: {box.errors[0]}" for box in form if box.errors]
            return tasks.note(" ".join(faults) or "Someone has changed this model. Load the page again.", good=False)
        task = page_tasks.start("model_test", request.team, request.user, {}, attachment=to_json(form.choice()))
        return tasks.started(request, task, TESTING)

    def test_role(self, request: TeamRequest) -> HttpResponse:
        if request.method == "GET":
            return tasks.polled(request, "model_test", TESTING)
        if (role := request.GET.get("role")) not in ROLES:
            return tasks.note("There is no such role.", good=False)
        task = page_tasks.start("model_test", request.team, request.user, {"role": role})
        return tasks.started(request, task, TESTING)

    def remove(self, request: TeamRequest, pk: int) -> HttpResponse:
        try:
            team_models.delete(self.row(request, pk))
        except BadInput as error:
            messages.error(request, str(error))
        return redirect(self.url("changelist"))
