"""A stored run that may stop early: how it is planned, and how it is looked at."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Self

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from evaluations.core.statistics import Tally
from evaluations.core.stopping import Progress, Rounds, Rule
from evaluations.core.summary import too_inconclusive
from evaluations.models import Run, RunItem, Trial
from evaluations.runs.figures import results_of, version_of
from evaluations.runs.request import BaselineScenario
from evaluations.runs.sides import side_of


class StopWhen(NamedTuple):
    """The gate that a run is to settle."""

    minimum_rate: float | None = None
    baseline: Sequence[BaselineScenario] | None = None

    @classmethod
    def against(cls, baseline: Sequence[Run], minimum_rate: float | None = None) -> Self:
        return cls(minimum_rate, BaselineScenario.all_of(side_of(baseline)) if baseline else None)


def prepare(run: Run, items: Sequence[RunItem], when: StopWhen) -> Rounds:
    """Before the items are stored. A run that nothing could settle is played like any other."""
    run.stop_minimum, run.stop_on_regression = when.minimum_rate, when.baseline is not None
    _note_baseline(items, when.baseline or [])
    rounds = Rounds([item.planned for item in items], run.settings_a_repeat)
    if when.minimum_rate is not None or any(item.baseline_decided for item in items):
        run.next_look = next(iter(rounds.looks()), None)
    run.save()
    return rounds


def _note_baseline(items: Sequence[RunItem], baseline: Sequence[BaselineScenario]) -> None:
    undecided = sum(each.inconclusive for each in baseline)
    if too_inconclusive(undecided, undecided + sum(each.passed + each.failed for each in baseline)):
        return
    by_name = {each.id: each for each in baseline}
    for item in items:
        before = by_name.get(item.name)
        if before and before.version in (None, version_of(item.scenario_version.digest, item.standard)):
            item.baseline_passed, item.baseline_decided = before.passed, before.passed + before.failed


def before_next_look(run: Run, trials: QuerySet[Trial]) -> QuerySet[Trial]:
    """Those of `trials` that may start now."""
    if run.next_look is None:
        return trials
    last = run.trials.order_by("pk").values("pk")[run.next_look - 1 : run.next_look]
    return trials.filter(pk__lte=Subquery(last))


def look_if_due(run: Run) -> None:
    """With the run locked, and to be saved afterwards. It gives up the trials left, or lets the next batch start."""
    if run.next_look is None or run.done < run.next_look or not run.active:
        return
    scenarios = _progress_of(run)
    looks = Rounds([each.planned for each in scenarios], run.settings_a_repeat).looks()
    if settled := Rule(run.stop_minimum, run.stop_on_regression, len(looks)).settled(scenarios):
        run.settled, run.saved, run.next_look = settled, run.unplayed, None
        _give_up_unplayed(run)
    else:
        run.next_look = next((look for look in looks if look > run.done), None)


def _progress_of(run: Run) -> list[Progress]:
    verdicts: dict[int, Counter[str]] = defaultdict(Counter)
    for item, verdict, n in results_of(run).values_list("item", "verdict").annotate(n=Count("pk")):
        verdicts[item][verdict] = n
    items = run.items.values_list("pk", "planned", "baseline_passed", "baseline_decided")
    return [
        Progress(planned, verdicts[pk]["passed"], verdicts[pk]["failed"], verdicts[pk]["inconclusive"], Tally(*before))
        for pk, planned, *before in items
    ]


def _give_up_unplayed(run: Run) -> None:
    of_item = Trial.objects.filter(item=OuterRef("pk"), done=False).values("item").annotate(n=Count("pk")).values("n")
    run.items.update(saved=Coalesce(Subquery(of_item), 0))
    run.trials.filter(done=False).update(done=True)
