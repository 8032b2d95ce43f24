"""Indexes that hold all that a search reads.

No table is rewritten. The old indexes go last, since on PostgreSQL dropping one shuts readers out until the end.
"""

from typing import Any

from django.db import migrations, models

WORD_PAIRS = """
CREATE FUNCTION word_pairs(text) RETURNS integer[] IMMUTABLE PARALLEL SAFE COST 1000 LANGUAGE sql AS $$
    SELECT array_agg(hashtext(word || ' ' || following))
    FROM (
        SELECT unnest(string_to_array($1, ' ')) AS word, unnest((string_to_array($1, ' '))[2:]) AS following
    ) AS pairs
    WHERE following IS NOT NULL
$$
"""


def index_word_pairs(_: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute(WORD_PAIRS)
        editor.execute("CREATE INDEX transcript_pairs ON evaluations_transcript USING gin (word_pairs(text))")


def forget_word_pairs(_: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute("DROP FUNCTION word_pairs CASCADE")


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0029_page_tasks")]

    operations = [
        migrations.AddIndex(
            model_name="call",
            index=models.Index(
                fields=[
                    *("team", "kind", "-started_at", "-id", "superseded", "cost_usd", "response_latency_ms"),
                    *("first_useful_answer_ms", "verdict", "overrule", "fault", "agent", "end_reason", "disposition"),
                    *("agent_outcome", "caller_outcome", "agent_marked", "caller_marked"),
                    *("run", "item", "stage", "condition"),
                ],
                name="call_list",
            ),
        ),
        migrations.AddIndex(
            model_name="calllabel",
            index=models.Index(
                fields=["text", "call", "kind"], opclasses=["text_pattern_ops", "int8_ops", "text_ops"], name="labelled"
            ),
        ),
        migrations.AddIndex(
            model_name="reason",
            index=models.Index(fields=["team", "title", "call", "is_metric", "regrade"], name="calls_with_a_reason"),
        ),
        migrations.RunPython(index_word_pairs, forget_word_pairs),
        migrations.RemoveIndex(model_name="call", name="evaluations_team_id_da3d8e_idx"),
        migrations.RemoveIndex(model_name="call", name="by_reviewed_verdict"),
        migrations.RemoveIndex(model_name="reason", name="evaluations_team_id_13ab67_idx"),
        # To alter a field, Django would copy SQLite's whole table.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(model_name="calllabel", name="text", field=models.CharField(max_length=300))
            ],
            database_operations=[
                migrations.RunSQL(
                    [
                        "DROP INDEX IF EXISTS evaluations_calllabel_text_4051d751",
                        "DROP INDEX IF EXISTS evaluations_calllabel_text_4051d751_like",
                    ],
                    "CREATE INDEX evaluations_calllabel_text_4051d751 ON evaluations_calllabel (text)",
                )
            ],
        ),
    ]
