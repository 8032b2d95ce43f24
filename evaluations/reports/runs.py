"""A stored run's figures."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Count, Min, QuerySet, Sum

from evaluations.core import summary
from evaluations.core.timing import FIGURES
from evaluations.models import Call, Grading, Reason, Run, RunItem

REASONS_SHOWN = 50
MOST_TILES = 1000
TILES_A_SCENARIO = 60


class ScenarioRow(NamedTuple):
    """`tiles` holds each trial's number, verdict and call, where there are few enough to show."""

    item: RunItem
    counts: summary.ScenarioCounts
    tiles: list[tuple[int, str, int | None]]


def results_of(run: Run) -> QuerySet[Call]:
    return run.calls.filter(superseded=False).order_by()


def summary_of(run: Run) -> summary.Summary:
    items = {pk: (name, planned) for pk, name, planned in run.items.values_list("pk", "name", "planned")}
    verdicts: dict[str, dict[str, int]] = {}
    for item, verdict, n in results_of(run).values_list("item", "verdict").annotate(n=Count("pk")):
        verdicts.setdefault(items[item][0], {})[verdict] = n
    names = ["tool_accuracy", *FIGURES, "agent_score", "caller_score"]
    rows = list(results_of(run).exclude(verdict="inconclusive").values_list(*names))
    figures = {name: [row[index] for row in rows if row[index] is not None] for index, name in enumerate(names)}
    judged = Grading.objects.filter(call__run=run).aggregate(usd=Sum("judge_usd"))["usd"] if run.scorecard_id else None
    return summary.summarise(
        dict(items.values()), verdicts, run.spend._replace(judge_usd=judged), figures, _reasons(run)
    )


def _reasons(run: Run) -> list[summary.Reason]:
    groups = (
        Reason.objects.filter(call__run=run, call__superseded=False, is_metric=False)
        .values("call__verdict", "title")
        .annotate(calls=Count("pk"), first=Min("pk"))
        .order_by("-calls", "first")[:REASONS_SHOWN]
    )
    examples = dict(Reason.objects.filter(pk__in=[group["first"] for group in groups]).values_list("pk", "sentence"))
    return [
        summary.Reason(verdict=g["call__verdict"], title=g["title"], calls=g["calls"], example=examples[g["first"]])
        for g in groups
    ]


def scenario_rows(run: Run, figures: summary.Summary) -> list[ScenarioRow]:
    items = list(run.items.select_related("scenario_version").defer("scenario_version__document"))
    tiled = run.planned <= MOST_TILES and all(item.planned <= TILES_A_SCENARIO for item in items)
    calls = results_of(run).values_list("item", "trial__number", "verdict", "pk") if tiled else ()
    played: dict[tuple[int, int], tuple[str, int | None]] = {
        (item, number): (verdict, pk) for item, number, verdict, pk in calls
    }
    return [
        ScenarioRow(
            item, counts, [(n, *played.get((item.pk, n), ("", None))) for n in range(1, item.planned * tiled + 1)]
        )
        for item, counts in zip(items, figures.scenarios, strict=True)
    ]


def grades_as_json(run: Run) -> Iterator[bytes]:
    """In the order of the scenarios, then of their repeats."""
    gradings = Grading.objects.filter(call__run=run, call__superseded=False, current=True).order_by(
        "call__item_id", "call__trial_id"
    )
    return (document.encode() for document in gradings.values_list("document", flat=True).iterator())
