"""PostgreSQL indexes the transcripts' plain words."""

from typing import Any

from django.db import migrations


def index_words(_: Any, editor: Any) -> None:
    if editor.connection.vendor == "postgresql":
        editor.execute(
            "CREATE INDEX transcript_search ON evaluations_transcript USING gin (string_to_array(text, ' '))"
        )


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0009_upgrade_rows")]

    operations = [
        migrations.RunPython(index_words),
    ]
