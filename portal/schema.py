"""Bringing the database's tables up to date."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from django.apps import apps
from django.contrib.contenttypes.management import create_contenttypes
from django.core.management import call_command
from django.db import connection
from django.db.migrations import RunPython
from django.db.migrations.recorder import MigrationRecorder

# They make what no model describes. A test compares the tables that are made here with migrated ones.
HAND_WRITTEN = ["evaluations.migrations.0002_transcript_search", "evaluations.migrations.0012_search_words"]


def exists() -> bool:
    return "scenarios_app_credential" in connection.introspection.table_names()


def is_behind() -> bool:
    return bool(_migrations() - set(MigrationRecorder(connection).applied_migrations()))


def bring_up_to_date() -> None:
    with _alone_among_hosts():
        if connection.introspection.table_names():
            call_command("migrate", verbosity=0, skip_checks=True)
        else:
            _create()


def _migrations() -> set[tuple[str, str]]:
    """By their file names, which is far quicker than importing them all on every start."""
    return {
        (app.label, file.stem)
        for app in apps.get_app_configs()
        for file in Path(app.path, "migrations").glob("[0-9]*.py")
    }


def _create() -> None:
    """Replaying the migrations takes ten times as long, and a CI job starts with no database every time."""
    record: Any = MigrationRecorder.Migration
    with connection.schema_editor() as editor:
        for model in (record, *(model for model in apps.get_models() if model._meta.can_migrate(connection))):
            editor.create_model(model)
        for name in HAND_WRITTEN:
            for operation in import_module(name).Migration.operations:
                if isinstance(operation, RunPython):
                    operation.code(apps, editor)  # type: ignore[arg-type]
        record.objects.bulk_create(record(app=app, name=name) for app, name in sorted(_migrations()))
        for app in apps.get_app_configs():
            create_contenttypes(app, verbosity=0)


@contextmanager
def _alone_among_hosts() -> Iterator[None]:
    """Closing the connection frees the lock."""
    if connection.vendor == "postgresql":
        connection.cursor().execute("SELECT pg_advisory_lock(hashtext('voiceproof.migrate'))")
    try:
        yield
    finally:
        connection.close()
