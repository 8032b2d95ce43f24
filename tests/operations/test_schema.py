DESCRIBE = """
from django.contrib.auth.models import Permission
from django.db import connection
look, cursor = connection.introspection, connection.cursor()
facts = []
for table in look.table_names():
    columns = look.get_table_description(cursor, table)
    rules = look.get_constraints(cursor, table).values()
    facts += [(table, c.name, c.type_code, c.display_size, c.precision, c.scale, c.null_ok) for c in columns]
    facts += [(table, sorted(rule.items())) for rule in rules]
named = {
    "sqlite": "SELECT sql FROM sqlite_master WHERE type = 'trigger' OR (type = 'index' AND sql LIKE '%WHERE%')",
    "postgresql": "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' AND indexdef LIKE '%WHERE%'",
}
cursor.execute(named[connection.vendor])
facts += cursor.fetchall()
cursor.execute("SELECT app, name FROM django_migrations")
facts += cursor.fetchall()
facts += Permission.objects.values_list("content_type__model", "codename")
print(json.dumps([str(fact) for fact in facts]))
"""
# A database that has begun on the replaced migrations goes on through them.
BEGIN_UNSQUASHED = """
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

executor = MigrationExecutor(connection)
executor.loader = MigrationLoader(connection, replace_migrations=False)
executor.migrate([("evaluations", "0001_initial")])
"""


def test_a_new_database_is_the_same_as_one_that_took_every_step(either, postgres):
    made = either.python(DESCRIBE)
    either.env["VOICEPROOF_HOME"] += "-migrated"
    if "DATABASE_URL" in either.env:
        either.env["DATABASE_URL"] = postgres.new_database()
    assert either.run("manage", "shell", "--command", BEGIN_UNSQUASHED).returncode == 0
    assert len(made) > 500
    assert set(made) ^ set(either.python(DESCRIBE)) == set()
