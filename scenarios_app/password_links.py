"""One-time links with which a member chooses a new password."""

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from scenarios_app.models import Role
from scenarios_app.teams import roles_of


def tokens_of(maker_id: int) -> PasswordResetTokenGenerator:
    """A token ends when the password changes, or when its user signs in."""
    tokens = PasswordResetTokenGenerator()
    tokens.key_salt = f"voiceproof.password_link.{maker_id}"
    return tokens


def path_for(user: User, maker: User) -> str:
    account = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("new_password", args=[maker.pk, account, tokens_of(maker.pk).make_token(user)])


def refusal(user: User, maker: User) -> str | None:
    """Whoever holds a link can become its user, so it must open nothing that its maker cannot open already."""
    theirs, makers = roles_of(user), roles_of(maker)
    if user.identities.exists():
        return f"{user} uses single sign-on, and has no password here."
    if not (maker.is_active and theirs):
        return "This account is in no team, or the link's maker has left."
    if maker.is_superuser:
        return None
    if settings.OIDC_ISSUER:
        return "People use single sign-on here. Only a superuser can give someone a password."
    if user.is_superuser or any(makers.get(team) != Role.ADMIN for team in theirs):
        return f"{user} can also open a team in which you are not an admin. Ask a superuser for the link."
    return None
