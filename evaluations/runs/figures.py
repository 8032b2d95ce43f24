"""A stored run's figures."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urlencode

from django.conf import settings
from django.db.models import Count, F, Min, Q, QuerySet, Sum
from django.urls import reverse

from evaluations.core import summary, two_rates
from evaluations.core.breakdown import Played, by_caller
from evaluations.core.comparison import AND_STANDARD
from evaluations.core.results import ALL_FIGURES
from evaluations.core.run_report import drafts_in_words
from evaluations.core.stages import CONDITIONS, STAGES
from evaluations.models import Call, Grading, GradingTask, Reason, Run, RunItem
from scenarios_app.spec.wording import count, dollars, percent

REASONS_SHOWN = 50
MOST_TILES = 1000
TILES_A_SCENARIO = 60
Cell = tuple[int, str, str, str, int]  # an item, a stage, a condition, a verdict, and how many trials had them


class ScenarioRow(NamedTuple):
    """`tiles` holds each trial's number, verdict and call, where there are few enough to show."""

    item: RunItem
    counts: summary.ScenarioCounts
    tiles: list[tuple[int, str, int | None]]


def results_of(run: Run) -> QuerySet[Call]:
    return run.calls.filter(superseded=False).order_by()


def version_of(digest: str, standard: str = "") -> str:
    """A scenario that is held to other must-pass metrics or documents is another test."""
    return AND_STANDARD.join(filter(None, [digest[:10], standard]))


def summary_of(run: Run) -> summary.Summary:
    listed = list(run.items.values_list("pk", "name", "planned", "scenario_version__digest", "standard", "saved"))
    items = {pk: (name, planned) for pk, name, planned, *_ in listed}
    versions = {name: version_of(digest, standard) for _, name, _, digest, standard, _ in listed}
    saved = {name: trials for _, name, *_, trials in listed}
    verdicts: dict[str, dict[str, int]] = {}
    cells = list(results_of(run).values_list("item", "stage", "condition", "verdict").annotate(n=Count("pk")))
    for item, _, _, verdict, n in cells:
        verdicts.setdefault(items[item][0], Counter())[verdict] += n
    names = ["tool_accuracy", *ALL_FIGURES, "agent_score", "caller_score"]
    rows = list(results_of(run).exclude(verdict="inconclusive").values_list(*names))
    figures = {name: [row[index] for row in rows if row[index] is not None] for index, name in enumerate(names)}
    judged = Grading.objects.filter(call__run=run).aggregate(usd=Sum("judge_usd"))["usd"]
    spend = run.spend._replace(judge_usd=judged)
    return summary.summarise(dict(items.values()), verdicts, spend, figures, _reasons(run), versions, saved).model_copy(
        update={
            **_two_rates(run)._asdict(),
            "groups": _groups(run),
            "breakdown": _breakdown(run, cells),
            "turn_taking": _turn_taking(run) if run.stages else None,
        }
    )


def warnings_of(run: Run) -> list[str]:
    warnings = [drafts_in_words(run.drafts_left_out)] if run.drafts_left_out else []
    if run.cap_usd is not None and run.spent_usd > run.cap_usd:
        over = f"The run spent {dollars(run.spent_usd - run.cap_usd)} more than its cap of {dollars(run.cap_usd)}."
        warnings.append(f"{over} A trial's cost is known only once it ends.")
    return [*warnings, _early_stop_in_words(run)] if run.saved else warnings


def _early_stop_in_words(run: Run) -> str:
    if run.settled == Run.Settled.REGRESSED:
        known = "a regression from the baseline was settled"
    else:
        known = f"its pass rate was settled as {run.settled} {percent(run.stop_minimum)}"
    saved = f"{run.saved:,} of {count(run.planned, 'trial')}"
    if run.is_fully_priced:
        saved += f", or about {dollars(run.spent_usd * run.saved / (run.planned - run.saved))}"
    wider = "The pass rate is rougher than a whole run's, and its interval allows for the stop."
    if run.settled != Run.Settled.REGRESSED:
        wider += " The interval guards both sides and the gate only one, so it can still reach past the minimum."
    return f"The run stopped early, once {known}. That saved {saved}. {wider}"


def scoring_of(run: Run) -> QuerySet[GradingTask]:
    """What the run's report still waits for."""
    return GradingTask.objects.filter(call__run=run, regrade=None, retry=0)


def _two_rates(run: Run) -> two_rates.TwoRates:
    rows = results_of(run).values_list(*two_rates.COLUMNS).annotate(n=Count("pk"))
    return two_rates.two_rates({(verdict, task, conversation): n for verdict, task, conversation, n in rows})


def _groups(run: Run) -> dict[str, dict[str, int]]:
    names = {slot[0] for slot, _ in run.scorecard.spec.slots()} if run.scorecard else ()
    return {
        name: dict(results_of(run).values_list(f"{name}_outcome").annotate(n=Count("pk"))) for name in sorted(names)
    }


def _breakdown(run: Run, cells: list[Cell]) -> list[summary.Slice]:
    slices = [*_by_setting(run, cells), *_by_caller(run, cells)]
    return [part.model_copy(update={"url": _trials_url(run, part)}) for part in slices]


def _by_setting(run: Run, cells: list[Cell]) -> list[summary.Slice]:
    due = run.planned - run.saved
    planned = {("stage", name): due // len(run.stages) for name in STAGES if name in run.stages}
    planned |= {("condition", c): due // len(run.conditions) for c in CONDITIONS if c in run.conditions}
    verdicts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for _, stage, condition, verdict, n in cells:
        verdicts["stage", stage][verdict] += n
        verdicts["condition", condition][verdict] += n
    return [
        summary.Slice(by=by, name=name, **dict(summary.counts(trials, verdicts[by, name])))
        for (by, name), trials in planned.items()
    ]


def _by_caller(run: Run, cells: list[Cell]) -> list[summary.Slice]:
    verdicts: dict[int, Counter[str]] = defaultdict(Counter)
    for item, _, _, verdict, n in cells:
        verdicts[item][verdict] += n
    items = run.items.values_list("pk", "persona", "disfluency", F("planned") - F("saved"))
    return by_caller(Played(persona, names.split(), planned, verdicts[pk]) for pk, persona, names, planned in items)


def _trials_url(run: Run, part: summary.Slice) -> str | None:
    if not settings.PORTAL_URL:
        return None
    query = urlencode({"run": run.pk, part.by: part.name})
    return f"{settings.PORTAL_URL}{reverse('admin:evaluations_call_changelist')}?{query}"


def _turn_taking(run: Run) -> summary.TurnTaking:
    columns = {"answered": "turns_answered", "missed": "turns_missed", "interrupted": "interruptions"}
    sums = (
        results_of(run)
        .exclude(verdict="inconclusive")
        .aggregate(
            withheld=Count("pk", filter=Q(turns_answered=None)),
            **{name: Sum(column, default=0) for name, column in columns.items()},
        )
    )
    due = sums["answered"] + sums["missed"]
    return summary.TurnTaking(
        response_rate=sums["answered"] / due if due else None, interruptions=sums.pop("interrupted"), **sums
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
    tiled = figures.due <= MOST_TILES and all(each.due <= TILES_A_SCENARIO for each in figures.scenarios)
    calls = results_of(run).values_list("item", "trial__number", "verdict", "pk") if tiled else ()
    played: dict[tuple[int, int], tuple[str, int | None]] = {
        (item, number): (verdict, pk) for item, number, verdict, pk in calls
    }
    return [
        ScenarioRow(
            item, counts, [(n, *played.get((item.pk, n), ("", None))) for n in range(1, counts.due * tiled + 1)]
        )
        for item, counts in zip(items, figures.scenarios, strict=True)
    ]


def grades_as_json(run: Run) -> Iterator[bytes]:
    """In the order of the scenarios, then of their repeats."""
    gradings = Grading.objects.filter(call__run=run, call__superseded=False, current=True).order_by(
        "call__item_id", "call__trial_id"
    )
    return (document.encode() for document in gradings.values_list("document", flat=True).iterator())
