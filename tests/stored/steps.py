"""Running one of a migration's data steps on the rows that a test has made."""

from functools import cache
from importlib import import_module

from django.db import connection
from django.db.migrations.loader import MigrationLoader

UPGRADES = {"evaluations": "0009_upgrade_rows", "scenarios_app": "0005_upgrade_rows"}


@cache
def _models_at(app, migration):
    return MigrationLoader(None, replace_migrations=False).project_state((app, migration)).apps


def run_step(app, name):
    """It gets the models of its own time, as it does from `migrate`."""
    step = getattr(import_module(f"{app}.migrations.{UPGRADES[app]}"), name)
    step(_models_at(app, UPGRADES[app]), connection.schema_editor())
