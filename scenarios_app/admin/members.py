"""Who is in the team, and in what role."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.auth import admin as _registers_groups_and_users  # noqa: F401
from django.contrib.auth import password_validation
from django.contrib.auth.models import Group, User
from unfold.widgets import UnfoldAdminPasswordWidget, UnfoldAdminTextInputWidget

from scenarios_app.admin.base import TeamAdmin
from scenarios_app.models import Membership, Role, Team
from scenarios_app.teams import TeamRequest

# Roles in a team take the place of Django's groups and permissions.
admin.site.unregister([Group, User])

ROLES = "Viewers read. Authors also write scenarios and start runs. Admins also set addresses, keys and members."


class NewMemberForm(forms.ModelForm):
    team: Team
    by_a_superuser: bool
    username = forms.CharField(
        label="User name", max_length=150, validators=[User.username_validator], widget=UnfoldAdminTextInputWidget
    )
    password = forms.CharField(
        label="First password",
        required=False,
        help_text="For someone new, who can change it after signing in. Leave it empty for someone who has an account.",
        widget=UnfoldAdminPasswordWidget({"autocomplete": "new-password"}),
    )

    class Meta:
        model = Membership
        fields = ["username", "password", "role"]
        help_texts = {"role": ROLES}

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if settings.OIDC_ISSUER:
            self.fields[
                "username"
            ].help_text = f"For single sign-on, their {settings.OIDC_NAME_CLAIM}, with no password."

    def clean(self) -> Any:
        name, password = self.cleaned_data.get("username"), self.cleaned_data.get("password")
        self.existing = User.objects.filter(username__iexact=name).first() if name else None
        if self.existing and Membership.objects.filter(team=self.team, user=self.existing).exists():
            self.add_error("username", "This person is in the team already.")
        elif self.existing and password:
            self.add_error("password", "This user name has an account. Leave the password empty to add that person.")
        elif password and settings.OIDC_ISSUER and not self.by_a_superuser:
            # Whoever chose it could use it in any team that adds this name later.
            self.add_error("password", "People use single sign-on here. Leave the password empty.")
        elif name and not self.existing and (password or not settings.OIDC_ISSUER):
            try:
                password_validation.validate_password(password or "")
            except forms.ValidationError as error:
                self.add_error("password", error if password else "Someone new needs a password.")
        return super().clean()

    def save(self, commit: bool = True) -> Membership:
        data = self.cleaned_data
        self.instance.user = self.existing or User.objects.create_user(
            data["username"], password=data["password"] or None
        )
        return super().save(commit)


@admin.register(Membership)
class MemberAdmin(TeamAdmin):
    view_role = edit_role = Role.ADMIN
    list_display = ["__str__", "role", "last_sign_in"]
    list_select_related = ["user"]
    ordering = ["user__username"]
    actions = None
    empty_text = "Add the people who should see or write this team's tests."

    @admin.display(description="Last sign-in")
    def last_sign_in(self, membership: Membership) -> Any:
        return membership.user.last_login

    def get_form(self, request: TeamRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        extra = {"fields": ["role"], "help_texts": {"role": ROLES}} if obj else {"form": NewMemberForm}
        form = super().get_form(request, obj, change, **{**options, **extra})
        form.by_a_superuser = request.user.is_superuser
        return form

    # An admin cannot demote or remove themselves, so a team is never left without one.
    def has_change_permission(self, request: TeamRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request) and not (obj and obj.user == request.user)

    def has_delete_permission(self, request: TeamRequest, obj: Any = None) -> bool:
        return self.has_change_permission(request, obj)
