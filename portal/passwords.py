"""Signing in with a password, and choosing a new one through a link."""

from typing import Any

from axes.utils import reset as end_lock_out
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.contrib.auth.views import PasswordResetConfirmView
from django.http import HttpResponse, HttpResponseBase
from django.urls import reverse_lazy
from unfold.widgets import INPUT_CLASSES

from scenarios_app import audit, password_links
from scenarios_app.names import folded, user_named


def account_name(request: Any, credentials: dict[str, Any] | None) -> str:
    """Wrong passwords are counted by this, so another letter case earns no more tries."""
    typed = (credentials or request.POST).get("username") or ""
    user = user_named(typed)
    return user.username if user else folded(typed)


class NewPasswordView(PasswordResetConfirmView):
    template_name = "voiceproof/account/new_password.html"
    success_url = reverse_lazy("admin:login")

    def dispatch(self, request: Any, *args: Any, **arguments: Any) -> HttpResponseBase:
        self.token_generator = password_links.tokens_of(arguments["maker"])
        self.extra_context = admin.site.each_context(request)
        return super().dispatch(request, *args, **arguments)

    def get_user(self, uidb64: str) -> Any:
        """Either of the two may have joined or left a team since the link was made."""
        user: Any = super().get_user(uidb64)
        self.maker = User.objects.filter(pk=self.kwargs["maker"]).first()
        return user if user and self.maker and not password_links.refusal(user, self.maker) else None

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        form.fields["new_password1"].help_text = "At least 10 characters, and not a common password."
        for field in form.fields.values():
            field.widget.attrs["class"] = " ".join(INPUT_CLASSES)
        return form

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        end_lock_out(username=form.user.username)
        audit.record_access(self.request, form.user, "Set a new password", f"With a link from {self.maker}")
        messages.success(self.request, f"The password of {form.user} is set. Sign in with it.")
        return response
