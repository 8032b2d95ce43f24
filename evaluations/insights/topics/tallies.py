"""Each topic's calls, counted by day, so that a page need not read them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from typing import Any

from pydantic import TypeAdapter

from evaluations.models import Agent, Call, Opening
from evaluations.models.calls import REVIEWED_VERDICT
from evaluations.storage.counting import MONEY_UNIT

AT_ONCE = 5000
NO_TOPIC = 0
Tallies = dict[int, dict[date, Counter[str]]]
DOCUMENT = TypeAdapter(Tallies)


def count_calls(agent: Agent) -> Tallies:
    """By the topic that a call has itself, so that a merge needs no recount."""
    zone = agent.team.zone
    tallies: Tallies = defaultdict(lambda: defaultdict(Counter))
    for call in _calls(agent):
        counts = tallies[call.evidence__opening__topic or NO_TOPIC][call.started_at.astimezone(zone).date()]
        counts["calls"] += 1
        if not call.result:  # its cost would be set against successes that nobody has looked for
            continue
        counts[call.result] += 1
        counts["unpriced"] += not call.cost_complete
        if call.cost_usd is not None:
            counts["priced"] += 1
            counts["cost_usd"] += int(call.cost_usd * MONEY_UNIT)
    return tallies


def _calls(agent: Agent) -> Iterator[Any]:
    """In short queries, since a long one would keep SQLite from emptying its log."""
    columns = ("evidence__opening__topic", "started_at", "result", "cost_usd", "cost_complete")
    for state in Opening.State.values:
        for is_english in (True, False):
            openings = Opening.objects.filter(agent=agent, state=state, is_english=is_english).order_by("pk")
            last = 0
            while ids := list(openings.filter(pk__gt=last).values_list("pk", flat=True)[:AT_ONCE]):
                calls = Call.objects.filter(pk__in=ids).order_by().annotate(result=REVIEWED_VERDICT)
                yield from calls.values_list(*columns, named=True)
                last = ids[-1]
