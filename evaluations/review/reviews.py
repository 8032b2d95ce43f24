"""The failures that wait for review, and rates with reviewers' corrections."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from django.db.models import Count, QuerySet

from evaluations.core.statistics import Rate, wilson
from evaluations.models import Call, Grading, Reason
from scenarios_app.models import Team

WINDOW = 1000


class ReviewState(NamedTuple):
    """What a page showed of a call, by which a save can tell what has changed since."""

    grading: int | None = None
    fault: str = ""
    correction: str = ""
    assignee: int | None = None


def states_of(call_ids: Collection[int]) -> dict[int, ReviewState]:
    gradings = dict(Grading.objects.filter(call__in=call_ids, current=True).values_list("call", "pk"))
    calls = Call.objects.filter(pk__in=call_ids).values_list("pk", "fault", "overrule", "review__assignee")
    return {
        pk: ReviewState(gradings.get(pk), fault or "", overrule or "", assignee)
        for pk, fault, overrule, assignee in calls
    }


class Queue(NamedTuple):
    kind: str
    agent: int | None = None
    assignee: Any = None
    reason: str = ""

    def waiting(self, team: Team) -> QuerySet[Call]:
        calls = Call.objects.filter(team=team, kind=self.kind, verdict="failed", superseded=False)
        narrowed = {"agent": self.agent, "review__assignee": self.assignee}
        calls = calls.filter(**{name: value for name, value in narrowed.items() if value})
        return calls.filter(fault=None).order_by("-started_at", "-pk")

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
    overruled = Call.objects.filter(team=team, superseded=False, overrule__isnull=False, **of_call).order_by()
    verdicts, moved = Counter(passed=passed, failed=failed), 0
    for was, now, n in overruled.values_list("verdict", "overrule").annotate(n=Count("pk")):
        verdicts[was], verdicts[now], moved = verdicts[was] - n, verdicts[now] + n, moved + n
    passed, failed = max(verdicts["passed"], 0), max(verdicts["failed"], 0)
    return Corrected(wilson(passed, passed + failed), moved) if moved else None
