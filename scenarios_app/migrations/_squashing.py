"""The operation of both apps' squashed migrations. Django does not take a module named with `_` for a migration."""

from collections.abc import Iterable
from importlib import import_module

from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations import RunPython, RunSQL
from django.db.migrations.operations.base import Operation
from django.db.migrations.state import ProjectState


class CreateTables(Operation):
    """Makes each of an app's tables once, as the replaced migrations would leave it.

    After each ordinary operation Django builds every related model again, which takes seconds for a whole app.
    As in `squashmigrations`, a step in Python or SQL is left out only if it is marked `elidable`. The others run
    in their order, once the tables are there.
    """

    reversible = False
    reduces_to_sql = False

    def __init__(self, replaced: Iterable[tuple[str, str]]) -> None:
        self.steps: list[Operation] = []
        for app_label, name in replaced:
            self.steps += import_module(f"{app_label}.migrations.{name}").Migration.operations

    def state_forwards(self, app_label: str, state: ProjectState) -> None:
        vars(state).pop("apps", None)  # a cached property, which builds the models again when it is next read
        state.is_delayed = False  # or each `RunPython` would have them built once more
        for step in self.steps:
            step.state_forwards(app_label, state)

    def database_forwards(
        self, app_label: str, schema_editor: BaseDatabaseSchemaEditor, from_state: ProjectState, to_state: ProjectState
    ) -> None:
        for model in to_state.apps.get_app_config(app_label).get_models():
            schema_editor.create_model(model)
        for step in self.steps:
            if isinstance(step, RunPython | RunSQL) and not step.elidable:
                step.database_forwards(app_label, schema_editor, to_state, to_state)

    def describe(self) -> str:
        return "Create the app's tables"
