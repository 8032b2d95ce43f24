"""The page that compares runs."""

import re
from collections import Counter
from typing import NamedTuple

from django.contrib import messages
from django.db.models import Max, QuerySet
from django.http import HttpResponse
from django.urls import reverse

from evaluations.calls.layout import timeline_entries
from evaluations.core.comparison import compare as compare_sides
from evaluations.core.results import ALL_FIGURES
from evaluations.models import Run
from evaluations.pages.filters import as_id
from evaluations.runs.sides import contrast, side_of, usual_baseline
from scenarios_app.admin.base import page
from scenarios_app.teams import TeamRequest

MOST_RUNS = 8
RUNS_OFFERED = 200
SENTENCES_SHOWN = 40
_SENTENCES = re.compile(r"(?<=[.!?])\s+|\n+")


class Chosen(NamedTuple):
    baseline: list[Run]
    others: list[Run]
    notes: list[str]


def _ids(request: TeamRequest, name: str) -> list[int]:
    parts = (part for value in request.GET.getlist(name) for part in value.split(",") if part)
    ids = list(dict.fromkeys(map(as_id, parts)))
    if len(ids) > MOST_RUNS:
        messages.warning(request, f"Only the first {MOST_RUNS} runs are compared.")
    return ids[:MOST_RUNS]


def _chosen(request: TeamRequest, runs: QuerySet[Run]) -> Chosen:
    """A run that was asked for and is gone is named, and no other takes its place."""
    baseline_ids, other_ids = _ids(request, "baseline"), _ids(request, "runs")
    if "suite" in request.GET:
        of_suite = runs.filter(suite=as_id(request.GET["suite"]), status=Run.Status.FINISHED).order_by()
        latest = runs.filter(pk__in=of_suite.values("agent_version__owner").annotate(last=Max("pk")).values("last"))
        other_ids = list(latest.values_list("pk", flat=True)[:MOST_RUNS])[::-1]
    if not baseline_ids and len(other_ids) > 1:
        baseline_ids, other_ids = other_ids[:1], other_ids[1:]
    found = runs.in_bulk([*baseline_ids, *other_ids])
    notes = []
    for pk in dict.fromkeys([*baseline_ids, *other_ids]):
        if pk not in found:
            which = f"Run {pk}, of the baseline," if pk in baseline_ids else f"Run {pk}"
            notes.append(f"{which} was deleted, or is not one of this team's runs.")
    baseline = [found[pk] for pk in baseline_ids if pk in found]
    others = [found[pk] for pk in other_ids if pk in found and pk not in baseline_ids]
    if others and not baseline_ids:
        if earlier := usual_baseline(others[0]):
            baseline = [earlier]
        else:
            notes.append(f"No finished run before run {others[0].pk} played the same suite or scenarios.")
    return Chosen(baseline, others, notes)


def _prompt_changes(*runs: Run) -> list[tuple[str, str, str]]:
    """By sentence, in the form that a version's history shows."""
    before, after = (Counter(_SENTENCES.split(run.agent_version.spec.prompt.strip())) for run in runs)
    sides = (("removed", before - after), ("added", after - before))
    return [(kind, "Prompt", sentence) for kind, sentences in sides for sentence in sentences if sentence][
        :SENTENCES_SHOWN
    ]


def compare(request: TeamRequest) -> HttpResponse:
    """Each of `runs` against `baseline`, which may pool several. `suite` asks for each agent's latest run of it."""
    runs = Run.objects.filter(team=request.team, is_try=False).select_related("agent_version__owner")
    baseline, others, notes = _chosen(request, runs)
    before = side_of(baseline) if baseline and others else None
    compared = [(run, compare_sides(before, side_of([run]), len(others))) for run in others if before]
    pair = contrast(baseline, *compared[0]) if len(compared) == 1 else None
    standings = [compared[0][1].before, *(each.after for _, each in compared)] if compared else []
    spreads = {label: [each.timing[name] for each in standings] for name, label in ALL_FIGURES.items()}
    return page(
        request,
        "runs/compare",
        "Compare runs",
        [("Runs", reverse("admin:evaluations_run_changelist"))],
        offered=list(dict.fromkeys([*baseline, *others, *runs.defer("agent_version__document")[:RUNS_OFFERED]])),
        baseline=baseline,
        others=others,
        notes=notes,
        # With several runs, each may have other scenarios in common with the baseline.
        own_baselines=[(run, each.before) for run, each in compared if each.before != standings[0]],
        compared=compared,
        prompt={"changes": _prompt_changes(max(baseline, key=lambda run: run.pk), others[0])}
        if len(compared) == 1
        else None,
        items=dict(others[0].items.values_list("name", "pk")) if len(compared) == 1 else {},
        columns=list(zip([max(baseline, key=lambda run: run.pk), *others], standings, strict=True)) if compared else [],
        timings=[(label, each) for label, each in spreads.items() if any(spread.n for spread in each)],
        trials=[
            (call, timeline_entries(call.evidence.record, call.gradings.get(current=True).grade)) for call in pair or ()
        ],
    )
