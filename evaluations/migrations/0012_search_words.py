"""Transcripts are held as plain words. PostgreSQL indexes those, since a tsvector loses the end of a long one."""

from typing import Any

from django.db import migrations, models

from evaluations.core.search_words import search_words

AT_ONCE = 1000


def index_plain_words(apps: Any, editor: Any) -> None:
    is_postgresql = editor.connection.vendor == "postgresql"
    if is_postgresql:
        editor.execute("DROP FUNCTION transcript_words CASCADE")
    transcripts, last = apps.get_model("evaluations", "Transcript").objects.order_by("pk"), 0
    while rows := list(transcripts.filter(pk__gt=last).values_list("pk", "text")[:AT_ONCE]):
        last = rows[-1][0]
        # SQLite's index already splits ASCII in the same way.
        changed = [(" ".join(search_words(text)), pk) for pk, text in rows if is_postgresql or not text.isascii()]
        with editor.connection.cursor() as cursor:
            cursor.executemany("UPDATE evaluations_transcript SET text = %s WHERE call_id = %s", changed)
    if is_postgresql:
        editor.execute(
            "CREATE INDEX transcript_search ON evaluations_transcript USING gin (string_to_array(text, ' '))"
        )


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0011_erasure")]
    operations = [
        migrations.AddIndex("call", models.Index(fields=["external_id"], name="call_by_its_id")),
        migrations.RunPython(index_plain_words),
    ]
