"""Keeping a run's counters true when one of its trials is judged again."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from django.db.models import F

from evaluations.models import Call, Firing, Run


def follow_verdicts(changes: Iterable[tuple[Call, str]]) -> None:
    """Each call is locked, has its earlier verdict still, and comes with its new one."""
    moves: dict[int, Counter[str]] = defaultdict(Counter)
    for row, verdict in changes:
        if row.run_id and not row.superseded and row.verdict != verdict:
            moves[row.run_id][row.verdict] -= 1
            moves[row.run_id][verdict] += 1
    for run_id, moved in moves.items():
        Run.objects.filter(pk=run_id).update(**{verdict: F(verdict) + n for verdict, n in moved.items()})
        Firing.objects.filter(run=run_id, outcome=Firing.Outcome.UNDECIDED).update(outcome="")
