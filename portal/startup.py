"""Bringing Django and the database up for a command."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django
from django.core.exceptions import ImproperlyConfigured

from portal.home import setup_lock
from scenarios_app.spec.base import BadInput


def load_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
    try:
        django.setup()
    except (ImproperlyConfigured, ValueError) as error:
        raise BadInput(f"A setting cannot be used: {error} Check DATABASE_URL and the VOICEPROOF_ variables.") from None


def start(*, checks_key: bool = False) -> None:
    """Load Django, and migrate the database if it is new or behind."""
    load_django()
    from django.core.management import call_command
    from django.db import connection

    from scenarios_app import vault

    with explaining_the_database(), setup_lock():
        # First, since a migration may encrypt.
        if checks_key and "scenarios_app_credential" in connection.introspection.table_names():
            vault.require_the_right_key()
        if _is_behind():
            with _alone_among_hosts():
                call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def explaining_the_database() -> Iterator[None]:
    from django.db import DatabaseError

    try:
        yield
    except (DatabaseError, ImproperlyConfigured) as error:
        cause = str(error).strip().splitlines()[0]
        raise BadInput(f"The database cannot be used: {cause}. Check DATABASE_URL or VOICEPROOF_HOME.") from None


@contextmanager
def _alone_among_hosts() -> Iterator[None]:
    """Closing the connection frees the lock."""
    from django.db import connection

    if connection.vendor == "postgresql":
        connection.cursor().execute("SELECT pg_advisory_lock(hashtext('voiceproof.migrate'))")
    try:
        yield
    finally:
        connection.close()


def _is_behind() -> bool:
    """By the migrations' file names, which is far quicker than importing them all on every start."""
    from django.apps import apps
    from django.db import connection
    from django.db.migrations.recorder import MigrationRecorder

    applied = MigrationRecorder(connection).applied_migrations()
    return any(
        (app.label, file.stem) not in applied
        for app in apps.get_app_configs()
        for file in Path(app.path, "migrations").glob("[0-9]*.py")
    )
