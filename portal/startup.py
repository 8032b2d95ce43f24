"""Bringing Django and the database up for a command."""

import os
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


def start() -> None:
    """Load Django, and migrate the database if it is new or behind."""
    load_django()
    from django.core.management import call_command
    from django.db import DatabaseError

    try:
        with setup_lock():
            if _is_behind():
                call_command("migrate", verbosity=0, skip_checks=True)
    except (DatabaseError, ImproperlyConfigured) as error:
        cause = str(error).strip().splitlines()[0]
        raise BadInput(f"The database cannot be used: {cause}. Check DATABASE_URL or VOICEPROOF_HOME.") from None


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
