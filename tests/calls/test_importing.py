"""What an import stores, and what it sends to the judge."""

import json
from datetime import UTC, datetime
from decimal import Decimal

from evaluations.calls.arrivals import Arrival
from evaluations.calls.importing import import_calls
from evaluations.models import Call
from evaluations.scoring.scorecards import live_scorecard
from evaluations.storage.inserting import insert_rows
from tests.support.masking import CARD, talk
from tests.support.scoring import binary


def test_the_judge_gets_an_imported_call_masked(line, anthropic):
    line.use(binary("Polite"))
    list(import_calls(line, [Arrival(talk(f"My card is {CARD}.", ">It is booked."))], live_scorecard(line), 1))
    sent = json.dumps(anthropic.bodies, ensure_ascii=False)
    assert f"{'∗' * 12}{CARD[12:]}" in sent
    assert CARD not in sent


def test_rows_are_inserted_as_django_inserts_them(line):
    def calls(prefix):
        return [
            Call(
                team=line.team,
                agent=line,
                kind=Call.Kind.PRODUCTION,
                key=f"{prefix}{number}",
                started_at=datetime(2026, 1, 1, minute=number, tzinfo=UTC),
                headline=f"It's {number}%s ∗",
                cost_usd=Decimal(number) / 8 if number % 3 else None,
                cost_complete=number % 2 == 0,
                agent_score=number / 7,
            )
            for number in range(60)  # more than one statement holds
        ]

    def stored(rows):
        found = {row.pop("id"): row for row in Call.objects.values()}
        assert [found[row.pk].pop("key") for row in rows] == [row.key for row in rows]
        return [found[row.pk] for row in rows]

    insert_rows(ours := calls("a"))
    assert stored(ours) == stored(Call.objects.bulk_create(calls("b")))
