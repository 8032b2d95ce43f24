"""Finding calls by their id, or by the words that were said."""

import re

from django.db import connection
from django.db.models import Q, QuerySet, Value
from django.db.models.expressions import RawSQL
from django.db.models.functions import Lower

from evaluations.core.search_words import search_words
from evaluations.models import Call

MANY = 5000
_OUR_NUMBER = re.compile(r"(?:call |#)?([0-9]{1,18})", re.I)
Phrase = list[str]


def saying(calls: QuerySet[Call], query: str) -> QuerySet[Call]:
    """Every word, and every phrase in quotes, must occur. A call whose id is the whole query is found as well."""
    terms = re.findall(r'["“]([^"”]*)["”]|(\S+)', query)
    phrases = [words for quoted, word in terms if (words := search_words(quoted or word))]
    found = Q(pk__in=_ids_named(query.strip()))
    if phrases:
        found |= _on_postgresql(phrases) if connection.vendor == "postgresql" else _on_sqlite(phrases)
    return calls.filter(found)


def _ids_named(query: str) -> list[int]:
    named = Call.objects.alias(lowered=Lower("external_id")).filter(lowered=Lower(Value(query)))
    ids = list(named.order_by().values_list("pk", flat=True)[:MANY]) if query else []
    if number := _OUR_NUMBER.fullmatch(query):
        ids.append(int(number[1]))
    return ids


def _on_sqlite(phrases: list[Phrase]) -> Q:
    """Quoting every phrase leaves no operator in the query."""
    quoted = " ".join(f'"{" ".join(words)}"' for words in phrases)
    return Q(pk__in=RawSQL("SELECT rowid FROM transcript_search WHERE transcript_search MATCH %s", [quoted]))


def _on_postgresql(phrases: list[Phrase]) -> Q:
    """The index knows the words, but not their order."""
    in_order = [f"% {' '.join(words)} %" for words in phrases if len(words) > 1]
    matching = (
        "SELECT call_id FROM evaluations_transcript "
        "WHERE ' ' || text || ' ' LIKE ALL(%s::text[]) AND string_to_array(text, ' ') @> %s::text[]"
    )
    values = [in_order, [word for words in phrases for word in words]]
    # The planner takes any word to be common, and for a rare one would read every transcript in search of a page.
    with connection.cursor() as cursor:
        cursor.execute(f"WITH found AS MATERIALIZED ({matching}) SELECT * FROM found LIMIT {MANY}", values)
        few = [call for (call,) in cursor.fetchall()]
    return Q(pk__in=few if len(few) < MANY else RawSQL(matching, values))
