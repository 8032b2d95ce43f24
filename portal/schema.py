"""Bringing the database's tables up to date."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder


def exists() -> bool:
    return "scenarios_app_credential" in connection.introspection.table_names()


def is_behind() -> bool:
    return bool(_migrations() - set(MigrationRecorder(connection).applied_migrations()))


def bring_up_to_date() -> None:
    with _alone_among_hosts():
        call_command("migrate", verbosity=0, skip_checks=True)


def _migrations() -> set[tuple[str, str]]:
    """By their file names, which is far quicker than importing them all on every start."""
    return {
        (app.label, file.stem)
        for app in apps.get_app_configs()
        for file in Path(app.path, "migrations").glob("[0-9]*.py")
    }


@contextmanager
def _alone_among_hosts() -> Iterator[None]:
    """Closing the connection frees the lock."""
    if connection.vendor == "postgresql":
        connection.cursor().execute("SELECT pg_advisory_lock(hashtext('voiceproof.migrate'))")
    try:
        yield
    finally:
        connection.close()
