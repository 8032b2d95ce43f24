"""The failures that wait for review, and rates with reviewers' corrections."""

from collections import Counter, defaultdict
from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import Count, F, QuerySet

from evaluations.core.statistics import Rate, wilson
from evaluations.models import Call, Reason, Review
from evaluations.reports.history import midnight
from evaluations.reports.trends import Figures, Period
from scenarios_app.models import Team

WINDOW = 1000


class Queue(NamedTuple):
    kind: str
    agent: int | None = None
    assignee: Any = None
    reason: str = ""

    def waiting(self, team: Team) -> QuerySet[Call]:
        calls = Call.objects.filter(team=team, kind=self.kind, verdict="failed", superseded=False)
        narrowed = {"agent": self.agent, "review__assignee": self.assignee}
        calls = calls.filter(**{name: value for name, value in narrowed.items() if value})
        return calls.exclude(review__fault__gt="").order_by("-started_at", "-pk")

    def groups(self, team: Team) -> dict[str, list[int]]:
        """The newest calls by what went wrong, commonest first. Calls are alike only if all their reasons are."""
        titles: dict[int, set[str]] = {pk: set() for pk in self.waiting(team).values_list("pk", flat=True)[:WINDOW]}
        reasons = Reason.objects.filter(call__in=titles).values_list("call", "title", "regrade", "is_metric")
        for call, title, regrade, is_metric in reasons:
            if not regrade and is_metric == (self.kind == Call.Kind.PRODUCTION):
                titles[call].add(title)
        groups = defaultdict(list)
        for call, its in titles.items():
            groups[" · ".join(sorted(its)) or "Failed"].append(call)
        return dict(sorted(groups.items(), key=lambda group: -len(group[1])))

    def calls(self, team: Team) -> list[int]:
        return [call for title, its in self.groups(team).items() if self.reason in ("", title) for call in its]


class Corrected(NamedTuple):
    rate: Rate
    corrections: int


def corrected(team: Team, passed: int, failed: int, **of_call: Any) -> Corrected | None:
    """The rate of some calls with the corrections that still apply to them, if there are any."""
    if not (reviews := Review.objects.filter(team=team).exclude(correction="")).exists():
        return None
    narrowed = {f"call__{name}": value for name, value in of_call.items()}
    reviews = reviews.filter(graded_as=F("call__verdict"), call__superseded=False, **narrowed)
    verdicts, moved = Counter(passed=passed, failed=failed), 0
    for was, now, n in reviews.values_list("graded_as", "correction").annotate(n=Count("pk")):
        verdicts[was], verdicts[now], moved = verdicts[was] - n, verdicts[now] + n, moved + n
    passed, failed = max(verdicts["passed"], 0), max(verdicts["failed"], 0)
    return Corrected(wilson(passed, passed + failed), moved) if moved else None


def corrected_in(team: Team, period: Period, total: Figures) -> Corrected | None:
    days = {"started_at__gte": midnight(period.since), "started_at__lt": midnight(period.until + timedelta(days=1))}
    narrowed = {"agent": period.agent} if period.agent else {}
    counted = {"run__is_try": False} if period.kind == Call.Kind.TEST else {}
    return corrected(team, total.passed, total.failed, kind=period.kind, **days, **narrowed, **counted)
