"""The admin site is the whole portal. It admits the members of a team, not Django's staff."""

from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect
from unfold.sites import UnfoldAdminSite

from scenarios_app.names import user_named


class PortalSite(UnfoldAdminSite):
    login_template = "voiceproof/account/login.html"

    def __init__(self, name: str = "admin") -> None:
        super().__init__(name)

        class MemberLoginForm(self.login_form):  # type: ignore[name-defined]
            error_messages = {
                "invalid_login": "That user name and password do not match.",
                "inactive": "This account is closed.",
            }

            def clean_username(self) -> str:
                user = user_named(self.cleaned_data["username"])
                return user.username if user else self.cleaned_data["username"]

            def confirm_login_allowed(self, user: Any) -> None:
                if not (user.is_superuser or user.memberships.exists()):
                    raise ValidationError("You are not in any team. Ask a team's admin to add you.")

        self.login_form = MemberLoginForm

    def login(self, request: Any, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return super().login(request, {"has_sign_on": bool(settings.OIDC_ISSUER)})

    def has_permission(self, request: Any) -> bool:
        return bool(request.user.is_active and request.role)

    def index(self, request: Any, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        from evaluations.dashboards.pages.overview import overview

        return overview(request)

    def app_index(self, request: Any, app_label: str, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return redirect("admin:index")
