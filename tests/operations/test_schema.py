DESCRIBE = """
from django.db import connection
look, cursor = connection.introspection, connection.cursor()
facts = []
# Django's migrations give these, which we leave empty, narrower ids than its models do.
unused = {"auth_group_permissions", "auth_user_groups", "auth_user_user_permissions"}
for table in set(look.table_names()) - unused:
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
print(json.dumps([str(fact) for fact in facts + cursor.fetchall()]))
"""


def test_a_new_database_is_what_the_migrations_would_make(either, postgres):
    made = either.python(DESCRIBE)
    either.env["VOICEPROOF_HOME"] += "-migrated"
    if "DATABASE_URL" in either.env:
        either.env["DATABASE_URL"] = postgres.new_database()
    assert either.run("manage", "migrate").returncode == 0
    assert len(made) > 500
    assert set(made) ^ set(either.python(DESCRIBE)) == set()
