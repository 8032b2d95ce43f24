"""API tokens. One is shown when it is made, and never again."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpResponse

from scenarios_app.admin.base import TeamAdmin, page
from scenarios_app.models import ApiToken, Role
from scenarios_app.teams import TeamRequest


class TokenForm(forms.ModelForm):
    class Meta:
        model = ApiToken
        fields = ["name", "role"]


@admin.register(ApiToken)
class TokenAdmin(TeamAdmin):
    view_role = edit_role = Role.ADMIN
    list_display = ["name", "role", "begins", "made_by", "created_at", "used_at"]
    fields = ["name", "role"]
    empty_text = (
        "A token lets a program, such as your CI, use the API at /api/v1/docs for this team. Delete one to revoke it."
    )

    def add_view(self, request: TeamRequest, *_: Any, **__: Any) -> HttpResponse:
        self.require(request, Role.ADMIN)
        token, secret = ApiToken(team=request.team, made_by=request.user), None
        if (form := TokenForm(request.POST or None, instance=token)).is_valid():
            secret = token.mint()
            token.save()
        return page(
            request,
            "token",
            "New API token",
            [self.crumb],
            form=form,
            secret=secret,
            portal=request.build_absolute_uri("/"),
        )
