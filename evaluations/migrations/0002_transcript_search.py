"""A full-text index on transcripts, in each database's own way."""

from typing import Any

from django.db import migrations

_FORGET = "INSERT INTO transcript_search (transcript_search, rowid, text) VALUES ('delete', old.call_id, old.text);"
_LEARN = "INSERT INTO transcript_search (rowid, text) VALUES (new.call_id, new.text);"
CREATE = {
    "sqlite": [
        "CREATE VIRTUAL TABLE transcript_search USING fts5(text, content=evaluations_transcript, content_rowid=call_id, columnsize=0, tokenize='unicode61 remove_diacritics 0')",
        f"CREATE TRIGGER transcript_added AFTER INSERT ON evaluations_transcript BEGIN {_LEARN} END",
        f"CREATE TRIGGER transcript_removed AFTER DELETE ON evaluations_transcript BEGIN {_FORGET} END",
        f"CREATE TRIGGER transcript_changed AFTER UPDATE ON evaluations_transcript BEGIN {_FORGET} {_LEARN} END",
    ],
    "postgresql": [
        # Punctuation becomes spaces, so that words are split as SQLite splits them. A tsvector holds at most 1 MB.
        "CREATE FUNCTION transcript_words(text) RETURNS tsvector IMMUTABLE LANGUAGE sql AS $$ SELECT to_tsvector('simple', regexp_replace(left($1, 250000), '[[:punct:]’]', ' ', 'g')) $$",
        "CREATE INDEX transcript_search ON evaluations_transcript USING gin (transcript_words(text))",
    ],
}
DROP = {
    "sqlite": [
        *(f"DROP TRIGGER transcript_{change}" for change in ("added", "removed", "changed")),
        "DROP TABLE transcript_search",
    ],
    "postgresql": ["DROP FUNCTION transcript_words CASCADE"],
}


def _running(statements: dict[str, list[str]]) -> Any:
    return lambda _, editor: [editor.execute(sql, None) for sql in statements[editor.connection.vendor]]


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0001_initial")]
    operations = [migrations.RunPython(_running(CREATE), _running(DROP))]
