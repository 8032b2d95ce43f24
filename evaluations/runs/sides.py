"""Stored runs as sides of a comparison."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import Count, Q
from django.urls import reverse

from evaluations.core import summary, two_rates
from evaluations.core.comparison import Comparison, Measures, Side
from evaluations.core.results import ALL_FIGURES
from evaluations.core.run_report import RunFacts
from evaluations.core.stages import CONDITIONS, STAGES
from evaluations.models import Call, Run, RunItem
from evaluations.runs.figures import version_of, warnings_of
from scenarios_app.spec.wording import count

NAMED_APART = {"name", "connector", "url", "model", "prompt", "backend"}


def side_of(runs: Sequence[Run]) -> Side:
    """Several runs are pooled, each scenario in its latest version. The set-up is the last run's."""
    last, versions = max(runs, key=lambda run: run.pk), dict[str, str]()
    planned, saved, names = Counter[str](), Counter[str](), {}
    items = RunItem.objects.filter(run__in=runs).order_by("-run", "pk")
    for pk, name, trials, unplayed, *digests in items.values_list(
        "pk", "name", "planned", "saved", "scenario_version__digest", "standard"
    ):
        if versions.setdefault(name, version_of(*digests)) == version_of(*digests):
            planned[name] += trials
            saved[name] += unplayed
            names[pk] = name
    verdicts: dict[str, Counter[str]] = {name: Counter() for name in planned}
    measures = {name: Measures() for name in planned}
    calls = Call.objects.filter(run__in=runs).order_by()
    for item, superseded, verdict, task, conversation, cost, *times in calls.values_list(
        "item", "superseded", *two_rates.COLUMNS, "cost_usd", *ALL_FIGURES
    ).iterator():
        if item in names:
            verdicts[names[item]][verdict] += not superseded
            measures[names[item]].add(verdict, float(cost or 0), times)
            measures[names[item]].trials[verdict, task, conversation] += not superseded
    return Side(
        name=str(last) if len(runs) == 1 else f"{count(len(runs), 'run')} up to run {last.pk}",
        scenarios=[
            summary.ScenarioCounts(
                id=name, version=versions[name], **dict(summary.counts(trials, verdicts[name], saved[name]))
            )
            for name, trials in planned.items()
        ],
        measures=measures,
        cost_complete=all(run.cost.complete for run in runs),
        setup=setup_of(last),
    )


def usual_baseline(run: Run) -> Run | None:
    """The latest earlier whole run of the same suite or scenarios: at best with the same agent, stages and lines."""
    earlier = Run.objects.filter(team=run.team_id, pk__lt=run.pk, is_try=False, status=Run.Status.FINISHED, saved=0)
    scenario = "items__scenario_version__owner"
    ids = set(run.items.values_list("scenario_version__owner", flat=True))
    sharing = RunItem.objects.filter(scenario_version__owner=min(ids, default=0)).values("run")
    counted = (
        earlier.filter(pk__in=sharing)
        .values("pk")
        .annotate(
            held=Count(scenario, distinct=True),
            shared=Count(scenario, distinct=True, filter=Q(**{f"{scenario}__in": ids})),
        )
    )
    same_test = Q(pk__in=counted.filter(held=len(ids), shared=len(ids)).values("pk"))
    if run.suite_id:
        same_test |= Q(suite=run.suite_id)
    same_agent = Q(agent_version__owner=run.agent_version.owner_id)
    same_sound = Q(stages=run.stages, conditions=run.conditions)
    for alike in (same_agent & same_sound, same_agent, same_sound, Q()):
        if found := earlier.filter(same_test, alike).first():
            return found
    return None


def setup_of(run: Run) -> dict[str, str]:
    """A provider's connector, address and model can only change together, so they count as one thing."""
    agent = run.agent_version.spec
    address = urlsplit(agent.url or "")
    query = f"?{_short(address.query)}" if address.query else ""  # it can hold a key
    backends = run.items.values_list("backend_version__owner__name", "backend_version__digest").order_by().distinct()
    setup = {
        "Provider and model": " ".join(
            filter(None, [agent.connector, agent.model, address._replace(query="").geturl() + query])
        ),
        "Prompt": agent.prompt and f"{count(len(agent.prompt.split()), 'word')} ({_short(agent.prompt)})",
        **{
            name.replace("_", " ").capitalize(): _short(str(value)) if isinstance(value, dict | list) else str(value)
            for name, value in agent.document().items()
            if name not in NAMED_APART
        },
        "Backend": ", ".join(sorted(f"{name} ({version_of(digest)})" for name, digest in backends if name)),
        "Stages": ", ".join(STAGES[name] for name in run.stages),
        "Line conditions": ", ".join(CONDITIONS[name] for name in run.conditions),
        "The team's phrases": _short(run.phrases) if run.phrases != "{}" else "",
        "Judge": run.judge_model,
        "Simulated caller": run.caller_model if run.caller_usd is not None else "",
    }
    return {name: value for name, value in setup.items() if value}


def _short(text: str) -> str:
    return version_of(hashlib.sha256(text.encode(errors="replace")).hexdigest())


def facts_of(run: Run) -> RunFacts:
    url = settings.PORTAL_URL and settings.PORTAL_URL + reverse("admin:evaluations_run_change", args=[run.pk])
    return RunFacts(
        id=run.pk,
        status=run.status,
        message=run.message,
        url=url or None,
        setup=setup_of(run),
        drafts_left_out=run.drafts_left_out,
        warnings=warnings_of(run),
    )


def contrast(before: Sequence[Run], after: Run, comparison: Comparison) -> tuple[Call, Call] | None:
    """A passing trial and a failing one of the scenario that moved most, each from the side that it speaks for."""
    moved = sorted(comparison.scenarios, key=lambda each: -abs(each.difference.value or 0))
    for change in moved:
        passing, failing = (before, [after]) if (change.difference.value or 0) <= 0 else ([after], before)
        rates = sorted(rate.value or 0 for rate in (change.before, change.after))
        if rates[0] < 1 and rates[1] > 0:
            trials = Call.objects.filter(item__name=change.id, superseded=False).order_by("-run", "pk")
            good, bad = (
                trials.filter(run__in=runs, verdict=v).first() for runs, v in ((passing, "passed"), (failing, "failed"))
            )
            return (good, bad) if good and bad else None
    return None
