"""Platforms: entering a key, and picking an agent."""

from typing import Any

from django.contrib import admin, messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern

from evaluations.models import PlatformAccount
from evaluations.pages.shared import author_of
from evaluations.platforms import accounts
from evaluations.platforms.pages.forms import KeyForm, NewAccountForm, PickForm
from scenarios_app.admin.base import OwnFormAdmin, page, url_of
from scenarios_app.models import Role
from scenarios_app.spec.base import BadInput
from scenarios_app.teams import TeamRequest


@admin.register(PlatformAccount)
class PlatformAccountAdmin(OwnFormAdmin):
    edit_role = Role.ADMIN

    def routes(self) -> list[URLPattern]:
        return [
            self.route("<int:pk>/agents/", self.connect_an_agent, Role.ADMIN, "GET POST"),
            self.route("<int:pk>/remove/", self.remove, Role.ADMIN, "POST"),
        ]

    def has_delete_permission(self, request: TeamRequest, obj: Any = None) -> bool:
        return False  # `remove` forgets its key too

    def changelist_view(self, request: TeamRequest, extra_context: Any = None) -> HttpResponse:
        listed = self.get_queryset(request).prefetch_related("agents__agent")
        return page(request, "platforms/list", "Platforms", accounts=listed)

    def change_view(self, request: TeamRequest, object_id: str, *_: Any, **__: Any) -> HttpResponse:
        """With no lock on the row, since the platform is asked about the key, and the key is all that changes."""
        self.require(request, self.edit_role)
        return self.editor(request, self.row(request, object_id))

    def editor(self, request: TeamRequest, account: PlatformAccount) -> HttpResponse:
        is_new = not account.pk
        form = (NewAccountForm if is_new else KeyForm)(account, request.POST or None)
        if form.is_valid():
            try:
                accounts.save(account, form.cleaned_data["key"])
            except BadInput as error:
                form.add_error(None, str(error))
            else:
                request.audit_note = f"A key for {account.audience}"
                messages.success(request, f"The key for {account} works, and is stored.")
                return redirect(url_of(account, "connect_an_agent") if is_new else self.url("changelist"))
        title = "Connect a platform" if is_new else f"The key for {account}"
        return page(request, "platforms/key", title, [self.crumb], form=form, account=None if is_new else account)

    def connect_an_agent(self, request: TeamRequest, pk: int) -> HttpResponse:
        account, form, trouble = self.row(request, pk), None, ""
        try:
            if listed := accounts.agents_on(account):
                form = PickForm(account, listed, request.POST or None)
                if form.is_valid():
                    connection = accounts.connect(author_of(request), form.instance, form.listed)
                    if connection is not form.instance:
                        messages.warning(request, f"“{connection}” was already connected, so nothing was changed.")
                    return redirect(url_of(connection))
        except BadInput as error:
            trouble = str(error)
        title = f"Pick an agent on {account}"
        return page(request, "platforms/pick", title, [self.crumb], form=form, account=account, trouble=trouble)

    def remove(self, request: TeamRequest, pk: int) -> HttpResponse:
        accounts.remove(account := self.row(request, pk))
        messages.success(request, f"The key for {account} is removed. Its agents, calls and suites are kept.")
        return redirect(self.url("changelist"))
