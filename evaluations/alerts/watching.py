"""Holding an agent's latest production calls against the limits that the team has set."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode

from evaluations.alerts import alerting
from evaluations.core import differences, statistics
from evaluations.core.differences import Interval, Sums
from evaluations.models import Call, Watch
from scenarios_app.spec.wording import dollars, duration, percent

EVERY = timedelta(minutes=1)
OLDEST = timedelta(days=7)
FEWEST_CALLS = 20
DECIDED = ("passed", "failed")  # a judge's outage must not count against the agent
Calls = list[dict[str, Any]]


class Measurement(NamedTuple):
    interval: Interval
    n: int


class Gauge(NamedTuple):
    name: str
    read: Callable[[Calls], Measurement]
    show: Callable[[float], str]
    is_floor: bool
    evidence: dict[str, str]


def _pass_rate(calls: Calls) -> Measurement:
    verdicts = [call["verdict"] for call in calls if call["verdict"] in DECIDED]
    rate = statistics.wilson(verdicts.count("passed"), len(verdicts))
    return Measurement(Interval(**{name: (getattr(rate, name) or 0) * 100 for name in Interval.model_fields}), rate.n)


def _known(calls: Calls, column: str) -> list[float]:
    return [float(call[column]) for call in calls if call[column] is not None]


def _mean_of(column: str) -> Callable[[Calls], Measurement]:
    return lambda calls: Measurement(differences.mean(sums := Sums.of(_known(calls, column))), sums.n)


def _cost_per_success(calls: Calls) -> Measurement:
    priced = [call for call in calls if call["verdict"] in DECIDED and call["cost_usd"] is not None]
    passed = sum(call["verdict"] == "passed" for call in priced)
    # With no success at all, the cost of one is at least all that was spent.
    return Measurement(differences.cost_per_success(Sums.of(_known(priced, "cost_usd")), passed or 1), len(priced))


def _latency(calls: Calls) -> Measurement:
    """The interval of a percentile lies between two of the values themselves."""
    if not (waits := sorted(_known(calls, "response_latency_ms"))):
        return Measurement(Interval(), 0)
    ranks = statistics.wilson(round(0.9 * len(waits)), len(waits))
    low, high = (waits[min(int((share or 0) * len(waits)), len(waits) - 1)] for share in (ranks.low, ranks.high))
    return Measurement(Interval(value=statistics.percentiles(waits).p90, low=low, high=high), len(waits))


def _score(value: float) -> str:
    return f"{value:.2f}"


GAUGES = {
    "pass_rate": Gauge("pass rate", _pass_rate, lambda value: percent(value / 100), True, {"result": "failed"}),
    "agent_score": Gauge("Agent score", _mean_of("agent_score"), _score, True, {"result": "agent_failed"}),
    "caller_score": Gauge("Caller score", _mean_of("caller_score"), _score, True, {"result": "caller_failed"}),
    "cost_per_success": Gauge("cost per success", _cost_per_success, dollars, False, {"order": "cost"}),
    "cost_per_call": Gauge("cost per call", _mean_of("cost_usd"), dollars, False, {"order": "cost"}),
    "latency": Gauge("response latency at p90", _latency, duration, False, {"order": "latency"}),
}
COLUMNS = ("started_at", "verdict", "agent_score", "caller_score", "cost_usd", "response_latency_ms")


def check_watches(now: datetime | None = None) -> None:
    now = now or timezone.now()
    for pk in Watch.objects.filter(due_at__lte=now).values_list("pk", flat=True):
        with transaction.atomic():
            if Watch.objects.filter(pk=pk, due_at__lte=now).update(due_at=now + EVERY):
                check(Watch.objects.select_related("agent__team").get(pk=pk), now)


def check(watch: Watch, now: datetime) -> None:
    """It alerts when the whole interval is past the limit, and recovers when the figure itself is back within it."""
    gauge = GAUGES[watch.figure]
    key = f"watch {watch.pk}"
    recent = Call.objects.filter(agent=watch.agent, kind=Call.Kind.PRODUCTION, started_at__range=(now - OLDEST, now))
    calls: Calls = list(recent.order_by("-started_at", "-pk").values(*COLUMNS)[: watch.calls])
    (_, value), (_, low), (_, high) = (reading := gauge.read(calls)).interval
    if reading.n < FEWEST_CALLS or None in (value, low, high):
        standing = f"Waiting for {FEWEST_CALLS} recent calls with this figure. So far: {reading.n}."
    else:
        standing = (
            f"The {gauge.name} of the last {reading.n:,} calls is {gauge.show(value)} (95% interval "
            f"{gauge.show(max(low, 0))} to {gauge.show(high)}). The limit is {gauge.show(watch.limit)}."
        )
        days = {
            name: calls[place]["started_at"].astimezone(watch.agent.team.zone).date()
            for name, place in (("since", -1), ("until", 0))
        }
        filters = {"kind": Call.Kind.PRODUCTION, "agent": watch.agent_id, **days}
        listing = reverse("admin:evaluations_call_changelist")
        if high < watch.limit if gauge.is_floor else low > watch.limit:
            title = f"{watch.agent}: {gauge.name} is {'below' if gauge.is_floor else 'above'} its limit"
            alerting.raise_alert(
                watch.agent, key, now, title, standing, link=f"{listing}?{urlencode(filters | gauge.evidence)}"
            )
        elif value >= watch.limit if gauge.is_floor else value <= watch.limit:
            alerting.resolve(watch.team_id, key, now, standing, f"{listing}?{urlencode(filters)}")
    Watch.objects.filter(pk=watch.pk).update(standing=standing)


@transaction.atomic
def save(watch: Watch, now: datetime, *, is_another: bool) -> None:
    if is_another:
        alerting.resolve(watch.team_id, f"watch {watch.pk}", now, "The limit now watches something else.")
    watch.save()
    check(watch, now)


@transaction.atomic
def delete(watch: Watch, now: datetime) -> None:
    alerting.resolve(watch.team_id, f"watch {watch.pk}", now, "The limit was removed.")
    watch.delete()
