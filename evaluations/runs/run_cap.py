"""Keeping a run within its spending cap, although a trial's cost is known only once it has ended."""

from decimal import Decimal

from django.db.models import Min

from evaluations.models import Run, Trial
from scenarios_app.spec.wording import dollars

# Trials that play together may each cost this many times the dearest so far, and the cap still holds.
HEADROOM = 5


def counted_usd(run: Run) -> Decimal:
    """An attempt that was lost with its worker, or in which a request timed out, counts as one more average trial."""
    unknown = run.lost_attempts + run.timed_out_attempts
    return run.spent_usd + unknown * run.spent_usd / max(run.done, 1)


def spend_in_words(run: Run) -> str:
    assert run.cap_usd is not None
    words = f"{dollars(run.spent_usd)} of the {dollars(run.cap_usd)} cap is spent"
    if estimate := counted_usd(run) - run.spent_usd:
        words += f", and about {dollars(estimate)} more may have been, by lost workers or requests that timed out"
    return words


def refusal(run: Run) -> str | None:
    """Why the cap has no room for even one more trial."""
    if run.cap_usd is None:
        return None
    spent, cap = dollars(run.spent_usd), dollars(run.cap_usd)
    if run.spent_usd > run.cap_usd:
        return f"{spent} is spent, which is {dollars(run.spent_usd - run.cap_usd)} over the {cap} cap."
    if run.spent_usd == run.cap_usd:
        return f"All of the {cap} cap is spent."
    if run.dearest_usd and counted_usd(run) + run.dearest_usd > run.cap_usd:
        dearest = dollars(run.dearest_usd)
        return f"{spend_in_words(run)}. A trial has cost as much as {dearest}, so another could pass it."
    return None


def most_under_way(run: Run) -> int:
    assert run.cap_usd is not None
    if refusal(run):
        return 0
    most = _fair_sample(run)
    if run.dearest_usd:
        most = min(most, int((run.cap_usd - counted_usd(run)) / (run.dearest_usd * HEADROOM)))
    return max(most, 1)


def _fair_sample(run: Run) -> int:
    """How many trials the estimate rests on. Cheap ones end first, so none counts until all before it have ended."""
    decided = min(run.passed + run.failed, run.concurrency)
    oldest = Trial.objects.filter(lease__run=run).aggregate(pk=Min("pk"))["pk"]
    return run.trials.filter(done=True, pk__lt=oldest)[:decided].count() if oldest else decided
