"""Finding calls by the words that were said."""

import re

from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from evaluations.models import Call

MANY = 5000
MATCHING = {
    "sqlite": "SELECT rowid FROM transcript_search WHERE transcript_search MATCH %s",
    "postgresql": "SELECT call_id FROM evaluations_transcript WHERE transcript_words(text) @@ "
    "websearch_to_tsquery('simple', %s)",
}


def saying(calls: QuerySet[Call], query: str) -> QuerySet[Call]:
    """PostgreSQL takes any word to be common, and for a rare one would read every transcript in search of a page."""
    matching = MATCHING[connection.vendor]
    if connection.vendor == "postgresql":
        words = _phrases(re.sub(r"[\W_]", " ", query))  # its index knows the words, but not their order
        with connection.cursor() as cursor:
            cursor.execute(f"WITH found AS MATERIALIZED ({matching}) SELECT * FROM found LIMIT {MANY}", [words])
            if len(few := cursor.fetchall()) < MANY:
                calls = calls.filter(pk__in=[call for (call,) in few])
    return calls.filter(pk__in=RawSQL(matching, [_phrases(query)]))


def _phrases(query: str) -> str:
    """Every word, or every phrase in quotes, must occur. Quoting them all leaves no operator for either database."""
    terms = (re.findall(r"[^\W_]+", quoted or word) for quoted, word in re.findall(r'"([^"]*)"|(\S+)', query))
    return " ".join(f'"{" ".join(words)}"' for words in terms if words) or '""'
