"""Counting a block of calls. A count is a flat counter of whole numbers, so that it adds and subtracts exactly."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from evaluations.core.cost import PARTS
from evaluations.core.histogram import bin_of
from evaluations.core.results import FIGURES
from evaluations.grading.scorecard import GROUPS
from evaluations.models import Call, CallLabel, GroupTally, Reason
from evaluations.models.tallies import BLOCK
from evaluations.storage import groups, step_counts

Counts = Counter[str]
MONEY_UNIT = 10**10  # all the digits that are stored
SCORE_UNIT = 10**6
UNSORTED = "unsorted"
BOTH_PARTS = "parts:"  # before a trial's verdict, its task's and its conversation's
DISPOSITION = "disposition:"
TOOL_TIME = "ms:"
# Before a key: calls that are grouped by it, or by the judge's category of that name, or that had too many values.
KEY, CATEGORY_KEY, UNGROUPED = "key:", "category:", "ungrouped:"
# An overruled call is counted twice more under these prefixes, so that either verdict can be read from one tally.
AS_GRADED = "graded/"
AS_REVIEWED = "reviewed/"
COLUMNS = [
    *("pk", "agent", "kind", "started_at", "verdict", "superseded", "cost_usd", "cost_complete"),
    *("fault", "overrule", "disposition", "task_verdict", "conversation_verdict"),
    *("item__scenario_version__owner", "item__variation", *PARTS, *FIGURES),
    *(f"{group}_score" for group in GROUPS),
]


class Label(NamedTuple):
    kind: str
    text: str
    ms: int | None


def count_block(team_id: int, number: int, zone: ZoneInfo) -> dict[str, Counts]:
    """By "agent kind day", and a group of a day's calls by "agent kind day key=value".

    A "Try it" from an editor says little about an agent, and is left out.
    """
    ids = (number * BLOCK, (number + 1) * BLOCK - 1)
    # Filters on the team or the regrade would lead SQLite to the wrong index, so those are checked here.
    reasons: dict[int, list[tuple[bool, str]]] = defaultdict(list)
    of_block = Reason.objects.filter(call__id__range=ids).values_list("call", "regrade", "is_metric", "title")
    for call, regrade, is_metric, title in of_block:
        reasons[call] += [] if regrade else [(is_metric, title)]
    rows = Call.objects.filter(pk__range=ids).order_by().values(*COLUMNS, "team", "run__is_try")
    calls = [call for call in rows if call["team"] == team_id and not call["run__is_try"]]
    labels = _labels_of(ids, {call["pk"] for call in calls})
    keys = groups.keys_among(each.text for its in labels.values() for each in its if each.kind in CallLabel.PAIRS)
    steps = step_counts.of_calls(ids)
    cells: dict[str, Counts] = defaultdict(Counter)
    for call in calls:
        day = f"{call['agent']} {call['kind']} {call['started_at'].astimezone(zone).date()}"
        counts = _counts_of(call, reasons[call["pk"]])
        cells[day].update(counts)
        for group in _groups_of(labels[call["pk"]], keys, cells[day]):
            cells[f"{day} {group}"].update(counts)
        if not call["superseded"]:
            cells[day].update(steps[call["pk"]])
            _count_tools(cells, day, labels[call["pk"]])
    return cells


def _labels_of(ids: tuple[int, int], wanted: set[int]) -> dict[int, list[Label]]:
    labels = defaultdict(list)
    rows = CallLabel.objects.filter(call__id__range=ids).values_list("call", "kind", "text", "ms")
    for call, kind, text, ms in rows:
        if call in wanted:
            labels[call].append(Label(kind, text, ms))
    return labels


def _counts_of(call: dict[str, Any], reasons: list[tuple[bool, str]]) -> Counts:
    counts: Counts = Counter()
    _count(counts, call, reasons)
    if not call["superseded"]:
        _count_review(counts, call, reasons)
        if call["disposition"]:
            counts[f"{DISPOSITION}{call['disposition']}"] += 1
    return +counts


def _groups_of(labels: list[Label], keys: dict[str, bool], day: Counts) -> list[str]:
    """The groups that a call is in. Its keys are noted in its `day`, so that a page can offer them."""
    found = []
    for text, kind in {label.text: label.kind for label in labels if label.kind in CallLabel.PAIRS}.items():
        key = groups.key_of(text)
        if keys.get(key):
            day[f"{CATEGORY_KEY if kind == CallLabel.Kind.CATEGORY else KEY}{key}"] += 1
            found.append(text)
        elif key in keys:
            day[f"{UNGROUPED}{key}"] += 1
    return found


def _count_tools(cells: dict[str, Counts], day: str, labels: list[Label]) -> None:
    uses = defaultdict(list)
    for label in labels:
        if label.kind in CallLabel.TOOLS:
            uses[label.text].append(label)
    for name, its in uses.items():
        errors = sum(use.kind == CallLabel.Kind.TOOL_ERROR for use in its)
        counts = cells[f"{day} {GroupTally.TOOLS}={name}"]
        counts.update(calls=1, uses=len(its), errors=errors)
        counts.update(f"{TOOL_TIME}{bin_of(use.ms)}" for use in its if use.ms is not None)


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
