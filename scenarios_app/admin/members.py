"""Who is in the team, and in what role."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.auth import admin as _registers_groups_and_users  # noqa: F401
from django.contrib.auth import password_validation
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.models import Group, User
from django.http import HttpResponse
from django.urls import URLPattern
from django.utils.html import format_html
from unfold.widgets import UnfoldAdminPasswordWidget, UnfoldAdminTextInputWidget, UnfoldBooleanWidget

from scenarios_app import audit, password_links
from scenarios_app.admin.base import TeamAdmin, page
from scenarios_app.models import Membership, Role, Team
from scenarios_app.names import alike, user_named, valid_user_name
from scenarios_app.teams import TeamRequest, teams_of

# Roles in a team take the place of Django's groups and permissions.
admin.site.unregister([Group, User])

ROLES = "Viewers read. Authors also write scenarios and start runs. Admins also set addresses, keys and members."


class NewMemberForm(forms.ModelForm):
    team: Team
    added_by: User
    username = UsernameField(
        label="User name", max_length=150, validators=[valid_user_name], widget=UnfoldAdminTextInputWidget
    )
    password = forms.CharField(
        label="First password",
        required=False,
        help_text="For someone new, who can change it after signing in. Leave it empty for someone who has an account.",
        widget=UnfoldAdminPasswordWidget({"autocomplete": "new-password"}),
    )
    same_person = forms.CharField(
        label="It is the same person: add that account", required=False, widget=forms.HiddenInput
    )

    class Meta:
        model = Membership
        fields = ["username", "same_person", "password", "role"]
        help_texts = {"role": ROLES}

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if settings.OIDC_ISSUER:
            self.fields[
                "username"
            ].help_text = f"For single sign-on, their {settings.OIDC_NAME_CLAIM}, with no password."

    def clean(self) -> Any:
        name, password = self.cleaned_data.get("username"), self.cleaned_data.get("password")
        self.existing = user_named(name) if name else None
        if self.existing and Membership.objects.filter(team=self.team, user=self.existing).exists():
            self.add_error("username", "This person is in the team already.")
        elif self.existing:
            if self.cleaned_data.get("same_person") != self.existing.username:
                self._ask_if_it_is_the_same_person(self.existing)
            if password:
                self.add_error("password", "This user name has an account. To add that person, leave this empty.")
        elif name and alike(User.objects.all(), "username", name):
            self.add_error("username", "Several accounts have this name, in different letter cases. Spell one exactly.")
        elif password and settings.OIDC_ISSUER and not self.added_by.is_superuser:
            # Whoever chose it could use it in any team that adds this name later.
            self.add_error("password", "People use single sign-on here. Leave the password empty.")
        elif name and (password or not settings.OIDC_ISSUER):
            try:
                password_validation.validate_password(password or "")
            except forms.ValidationError as error:
                self.add_error("password", error if password else "Someone new needs a password.")
        return super().clean()

    def _ask_if_it_is_the_same_person(self, user: User) -> None:
        """The tick stands for this one account, so it does not carry over to another name."""
        self.fields["same_person"].widget = UnfoldBooleanWidget({"value": user.username}, check_test=lambda _: False)
        known = ", ".join(team.name for team in teams_of(self.added_by).filter(pk__in=user.memberships.values("team")))
        where = f"in {known}" if known else "outside this team"
        self.add_error(
            "username",
            f"{user} has an account already, {where}. If that is who you mean, tick the box below. "
            "For someone else, choose another name.",
        )

    def save(self, commit: bool = True) -> Membership:
        data = self.cleaned_data
        self.instance.user = self.existing or User.objects.create_user(
            data["username"], password=data["password"] or None
        )
        return super().save(commit)


@admin.register(Membership)
class MemberAdmin(TeamAdmin):
    view_role = edit_role = Role.ADMIN
    list_display = ["__str__", "role", "last_sign_in", "password"]
    list_select_related = ["user"]
    ordering = ["user__username"]
    actions = None
    empty_text = "Add the people who should see or write this team's tests."

    @admin.display(description="Last sign-in")
    def last_sign_in(self, membership: Membership) -> Any:
        return membership.user.last_login

    def password(self, membership: Membership) -> str:
        return format_html('<a class="vp-link" href="{}">Reset</a>', self.url("password_link", membership.pk))

    def routes(self) -> list[URLPattern]:
        return [self.route("<int:pk>/password-link/", self.password_link, Role.ADMIN, "GET POST")]

    def password_link(self, request: TeamRequest, pk: int) -> HttpResponse:
        member, link = self.row(request, pk), None
        refusal = password_links.refusal(member.user, request.user)
        if request.method == "POST" and not refusal:
            link = request.build_absolute_uri(settings.PORTAL_URL + password_links.path_for(member.user, request.user))
            facts: dict[str, Any] = {"team": request.team, "user": request.user, "address": audit.address_of(request)}
            audit.record(
                audit.Kind.CHANGE,
                request.user.username,
                "Member: password link",
                f"member “{member}”",
                once=True,
                **facts,
            )
        title = f"Reset the password of {member}"
        return page(request, "account/password_link", title, [self.crumb], member=member, refusal=refusal, link=link)

    def construct_change_message(self, request: TeamRequest, form: Any, formsets: Any, add: bool = False) -> Any:
        message, role = super().construct_change_message(request, form, formsets, add), form.instance.get_role_display()
        if add:
            request.audit_note = f"Role: {role}; {'an existing' if form.existing else 'a new'} account"
        else:
            request.audit_note = f"Role: {role} (was {Role(form.initial['role']).label})"
        return message

    def save_model(self, request: TeamRequest, obj: Membership, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if not change:
            obj.tokens.delete()  # any that are left from an earlier membership must not work again

    def delete_model(self, request: TeamRequest, obj: Membership) -> None:
        revoked = [f"Revoked API token {token.in_full}" for token in obj.tokens]
        request.audit_note = "; ".join([f"Role: {obj.get_role_display()}", *revoked])
        super().delete_model(request, obj)

    def get_form(self, request: TeamRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        extra = {"fields": ["role"], "help_texts": {"role": ROLES}} if obj else {"form": NewMemberForm}
        form = super().get_form(request, obj, change, **{**options, **extra})
        form.added_by = request.user
        return form

    # An admin cannot demote or remove themselves, so a team is never left without one.
    def has_change_permission(self, request: TeamRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request) and not (obj and obj.user == request.user)

    def has_delete_permission(self, request: TeamRequest, obj: Any = None) -> bool:
        return self.has_change_permission(request, obj)
