"""The first way in. There is no default password."""

import secrets

from django.contrib.auth.models import User
from django.db import IntegrityError

from scenarios_app.models import Membership, Role, Team
from scenarios_app.names import user_named


def first_admin() -> str | None:
    """Make the user "admin" if nobody can manage this installation yet, and return the password."""
    if User.objects.filter(is_superuser=True).exists() or user_named("admin"):
        return None
    password = secrets.token_urlsafe(12)
    try:
        User.objects.create_superuser("admin", password=password)
    except IntegrityError:  # another host was first
        return None
    return password


def demo_login(team: Team) -> str:
    """Give the user "demo" a new password, and return it."""
    user = user_named("demo") or User(username="demo")
    password = secrets.token_urlsafe(12)
    user.set_password(password)
    user.save()
    Membership.objects.update_or_create(team=team, user=user, defaults={"role": Role.ADMIN})
    return password
