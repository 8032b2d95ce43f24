"""Keeping a run within its spending cap, although a trial's cost is known only once it has ended."""

from django.db.models import Min

from evaluations.models import Run, Trial
from scenarios_app.spec.wording import dollars

# Trials that play together may each cost this many times the dearest so far, and the cap still holds.
HEADROOM = 5


def refusal(run: Run) -> str | None:
    """Why the cap has no room for even one more trial."""
    if run.cap_usd is None:
        return None
    spent, cap = dollars(run.spent_usd), dollars(run.cap_usd)
    if run.spent_usd > run.cap_usd:
        return f"{spent} is spent, which is {dollars(run.spent_usd - run.cap_usd)} over the {cap} cap."
    if run.spent_usd == run.cap_usd:
        return f"All of the {cap} cap is spent."
    if run.dearest_usd and run.spent_usd + run.dearest_usd > run.cap_usd:
        dearest = dollars(run.dearest_usd)
        return f"{spent} of the {cap} cap is spent. A trial has cost as much as {dearest}, so another could pass it."
    return None


def most_under_way(run: Run) -> int:
    if run.cap_usd is None:
        return run.concurrency
    if refusal(run):
        return 0
    most = _fair_sample(run)
    if run.dearest_usd:
        most = min(most, int((run.cap_usd - run.spent_usd) / (run.dearest_usd * HEADROOM)))
    return max(most, 1)


def _fair_sample(run: Run) -> int:
    """How many trials the estimate rests on. Cheap ones end first, so none counts until all before it have ended."""
    decided = min(run.passed + run.failed, run.concurrency)
    oldest = Trial.objects.filter(lease__run=run).aggregate(pk=Min("pk"))["pk"]
    return run.trials.filter(done=True, pk__lt=oldest)[:decided].count() if oldest else decided
