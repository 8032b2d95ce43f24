"""Counting a block of calls. A count is a flat counter of whole numbers, so that it adds and subtracts exactly."""

from collections import Counter, defaultdict
from typing import Any
from zoneinfo import ZoneInfo

from evaluations.core.cost import PARTS
from evaluations.core.histogram import bin_of
from evaluations.core.results import FIGURES
from evaluations.grading.scorecard import GROUPS
from evaluations.models import Call, Reason
from evaluations.models.tallies import BLOCK

Counts = Counter[str]
MONEY_UNIT = 10**10  # all the digits that are stored
SCORE_UNIT = 10**6
UNSORTED = "unsorted"
BOTH_PARTS = "parts:"  # before a trial's verdict, its task's and its conversation's
# An overruled call is counted twice more under these prefixes, so that either verdict can be read from one tally.
AS_GRADED = "graded/"
AS_REVIEWED = "reviewed/"
COLUMNS = [
    *("pk", "agent", "kind", "started_at", "verdict", "superseded", "cost_usd", "cost_complete"),
    *("fault", "overrule", "task_verdict", "conversation_verdict"),
    *("item__scenario_version__owner", "item__variation", *PARTS, *FIGURES),
    *(f"{group}_score" for group in GROUPS),
]


def count_block(team_id: int, number: int, zone: ZoneInfo) -> dict[str, Counts]:
    """By "agent kind day". A "Try it" from an editor says little about an agent, and is left out."""
    ids = (number * BLOCK, (number + 1) * BLOCK - 1)
    reasons: dict[int, list[tuple[bool, str]]] = defaultdict(list)
    # Filters on the team or the regrade would lead SQLite to the wrong index, so those are checked here.
    of_block = Reason.objects.filter(call__id__range=ids).values_list("call", "regrade", "is_metric", "title")
    for call, regrade, is_metric, title in of_block:
        reasons[call] += [] if regrade else [(is_metric, title)]
    days: dict[str, Counts] = defaultdict(Counter)
    for call in Call.objects.filter(pk__range=ids).order_by().values(*COLUMNS, "team", "run__is_try"):
        if call["team"] == team_id and not call["run__is_try"]:
            day = call["started_at"].astimezone(zone).date()
            counts = days[f"{call['agent']} {call['kind']} {day}"]
            _count(counts, call, reasons[call["pk"]])
            if not call["superseded"]:
                _count_review(counts, call, reasons[call["pk"]])
    return days


def as_reviewed(counts: Counts) -> Counts:
    if not counts["overruled"]:
        return counts
    moved = counts.copy()
    for key, n in counts.items():
        if key.startswith(AS_GRADED):
            moved[key.removeprefix(AS_GRADED)] -= n
        elif key.startswith(AS_REVIEWED):
            moved[key.removeprefix(AS_REVIEWED)] += n
    return +moved


def _count_review(counts: Counts, call: dict[str, Any], reasons: list[tuple[bool, str]]) -> None:
    if call["fault"]:
        counts[f"fault:{call['fault']}"] += 1
    elif call["verdict"] == "failed":
        counts[f"fault:{UNSORTED}"] += 1
    if call["overrule"]:
        counts["overruled"] += 1
        for prefix, verdict in ((AS_GRADED, call["verdict"]), (AS_REVIEWED, call["overrule"])):
            its: Counts = Counter()
            _count(its, {**call, "verdict": verdict}, reasons)
            counts.update({prefix + key: n for key, n in its.items()})


def _count_spend(counts: Counts, call: dict[str, Any]) -> None:
    """By scenario, so that two weeks' costs can be compared like for like."""
    stem = f"spend:{call['item__scenario_version__owner'] or 0}"
    units = int(call["cost_usd"] * MONEY_UNIT)
    counts[f"{stem} n"] += 1
    counts[f"{stem} total"] += units
    counts[f"{stem} squares"] += units * units
    counts[f"{stem} passed"] += call["verdict"] == "passed" and not call["superseded"]


def _count(counts: Counts, call: dict[str, Any], reasons: list[tuple[bool, str]]) -> None:
    verdict = call["verdict"]
    if not verdict:  # its spend would be set against successes that nobody has looked for
        counts["ungraded"] += 1
        return
    counts["unpriced"] += not call["cost_complete"]
    counts["priced"] += call["cost_usd"] is not None
    for name in ("cost_usd", *PARTS):
        counts[name] += int((call[name] or 0) * MONEY_UNIT)
    if call["cost_complete"] and call["cost_usd"] is not None:
        _count_spend(counts, call)
    if call["superseded"]:
        return
    counts[verdict] += 1
    if call["conversation_verdict"]:
        counts[f"{BOTH_PARTS}{verdict} {call['task_verdict']} {call['conversation_verdict']}"] += 1
    if verdict == "inconclusive":
        return
    if scenario := call["item__scenario_version__owner"]:
        counts[f"scenario:{scenario} {call['item__variation']} {verdict}"] += 1
    for name in FIGURES:
        if call[name] is not None:
            counts[f"{name}:{bin_of(call[name])}"] += 1
    for group in GROUPS:
        if (score := call[f"{group}_score"]) is not None:
            counts.update({f"{group}_scored": 1, f"{group}_score": round(score * SCORE_UNIT)})
    is_production = call["kind"] == Call.Kind.PRODUCTION
    if verdict == "failed":
        counts.update({f"reason:{title}" for is_metric, title in reasons if is_metric == is_production})
