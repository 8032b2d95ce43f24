"""The names of users and teams, in which letter case does not count."""

import unicodedata
from typing import Any

from django.contrib.auth.models import User
from django.core.validators import RegexValidator
from django.db.models import QuerySet

valid_user_name = RegexValidator(
    r"^[\w.@+'’!#$%&*/=?^`{|}~-]+\Z", "Use an email address, or a name of letters and digits with no spaces."
)


def folded(name: str) -> str:
    """A telephone's keyboard curls the apostrophe."""
    return unicodedata.normalize("NFKC", name).casefold().replace("’", "'")


def alike(rows: QuerySet[Any], field: str, name: str) -> QuerySet[Any]:
    """Compared here, since a database may know the cases of ASCII letters only."""
    wanted = folded(name)
    return rows.filter(pk__in=[pk for pk, stored in rows.values_list("pk", field) if folded(stored) == wanted])


def named(rows: QuerySet[Any], field: str, name: str) -> Any:
    """Where stored names differ only in case, each answers to its exact spelling alone."""
    found = list(alike(rows, field, name))
    if len(found) == 1:
        return found[0]
    return next((row for row in found if getattr(row, field) == name), None)


def user_named(name: str) -> User | None:
    return named(User.objects.all(), "username", name)
