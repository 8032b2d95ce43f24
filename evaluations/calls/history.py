"""Finding stored calls."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from evaluations.calls.transcript_search import saying
from evaluations.core.stages import FLUENT
from evaluations.facts.disposition import UNKNOWN
from evaluations.models import Call, CallLabel, FindingCalls, Grading, Opening, Reason, Topic
from evaluations.models.calls import REVIEWED_VERDICT, Fault
from scenarios_app.models import Team

# The verdict that a search goes by, which it names `result`.
VERDICTS = {"reviewed": REVIEWED_VERDICT, "graded": F("verdict")}
GROUPS_COUNT = Q(result="failed") | Q(result=F("verdict")) | Q(kind=Call.Kind.TEST)
REVIEWED = Q(fault__isnull=False)
REVIEWS = {
    "reviewed": ("Reviewed", REVIEWED),
    "overruled": ("Overruled", REVIEWED & Q(overrule__isnull=False)),
    **{name: (f"Fault: {label.lower()}", REVIEWED & Q(fault=name)) for name, label in Fault.choices},
    "unsorted": ("Failed, and not yet sorted", Q(verdict="failed", fault=None)),
}
RESULTS = {
    "passed": ("Passed", Q(result="passed")),
    "failed": ("Failed", Q(result="failed")),
    "inconclusive": ("Inconclusive: skipped or error", Q(result="inconclusive")),
    "agent_failed": ("Agent group failed", Q(agent_outcome="failed") & GROUPS_COUNT),
    "caller_failed": ("Caller group failed", Q(caller_outcome="failed") & GROUPS_COUNT),
    "marked": ("A metric failed, but not its group", Q(agent_marked=True) | Q(caller_marked=True)),
    "ungraded": ("Not graded", Q(verdict="")),
    "replaced": ("Replaced by a retry", Q(superseded=True)),
}
ORDERS: dict[str, tuple[Any, ...]] = {
    "": ("-started_at", "-pk"),
    "cost": (F("cost_usd").desc(nulls_last=True), "-pk"),
    "latency": (F("response_latency_ms").desc(nulls_last=True), "-pk"),
    "wait": (F("first_useful_answer_ms").desc(nulls_last=True), "-pk"),
}
MANY = 5000


@dataclass
class Search:
    kind: str = ""
    q: str = ""
    agent: int | None = None
    since: date | None = None
    until: date | None = None
    result: str = ""
    verdicts: str = ""
    review: str = ""
    metric: str = ""
    end_reason: str = ""
    disposition: str = ""
    tool: str = ""
    failed_tool: str = ""
    external_id: str = ""
    metadata: str = ""
    run: int | None = None
    item: int | None = None
    scenario: int | None = None
    variation: int | None = None
    counted: bool = False  # only what a dashboard counts
    stage: str = ""
    condition: str = ""
    disfluency: str = ""
    persona: str = ""
    reason: str = ""
    regrade: int | None = None
    finding: str = ""
    topic: int | None = None
    order: str = ""

    def calls(self, team: Team) -> QuerySet[Call]:
        plain = {
            "kind": self.kind,
            "agent": self.agent,
            "end_reason": self.end_reason,
            "external_id": self.external_id,
            "run": self.run,
            "item": self.item,
            "item__scenario_version__owner": self.scenario,
            "stage": self.stage,
            "condition": self.condition,
            "item__persona": self.persona,
        }
        calls = Call.objects.filter(team=team, **{name: value for name, value in plain.items() if value})
        calls = calls if self.result == "replaced" else calls.filter(superseded=False)
        if self.result:
            calls = calls.alias(result=VERDICTS[self.verdicts or "reviewed"]).filter(RESULTS[self.result][1])
        if self.review:
            calls = self._by_review(calls, team)
        if self.disposition:
            calls = calls.filter(disposition="" if self.disposition == UNKNOWN else self.disposition)
        if self.variation is not None:
            calls = calls.filter(item__variation=self.variation)
        if self.counted:
            calls = calls.exclude(run__is_try=True)
        if self.disfluency:
            calls = calls.filter(
                Q(item__disfluency="") if self.disfluency == FLUENT else Q(item__disfluency__contains=self.disfluency)
            )
        if self.since:
            calls = calls.filter(started_at__gte=midnight(self.since))
        if self.until:
            calls = calls.filter(started_at__lt=midnight(self.until + timedelta(days=1)))
        if title := self.metric or self.reason:
            reasons = Reason.objects.filter(team=team, title=title, is_metric=bool(self.metric), regrade=self.regrade)
            calls = _having(calls, reasons)
        elif self.regrade:
            calls = _having(calls, Grading.objects.filter(regrade=self.regrade))
        if self.metadata:
            calls = _having(calls, CallLabel.objects.filter(text=self.metadata, kind__in=CallLabel.PAIRS))
        if self.tool:
            calls = _having(calls, CallLabel.objects.filter(text=self.tool, kind__in=CallLabel.TOOLS))
        if self.failed_tool:
            calls = _having(calls, CallLabel.objects.filter(text=self.failed_tool, kind=CallLabel.Kind.TOOL_ERROR))
        if self.finding:
            found = FindingCalls.objects.filter(team=team, key=self.finding).first()
            calls = calls.filter(pk__in=found.call_ids if found else [])
        if self.topic:
            topics = Topic.objects.filter(Q(pk=self.topic) | Q(merged_into=self.topic), team=team)
            calls = _having(calls, Opening.objects.filter(topic__in=topics).annotate(call=F("pk")))
        if self.q:
            calls = saying(calls, self.q)
        return calls.order_by(*ORDERS[self.order])

    def _by_review(self, calls: QuerySet[Call], team: Team) -> QuerySet[Call]:
        """A few are looked up first, or a list that is ordered by id would read every call in search of them."""
        wanted = REVIEWS[self.review][1]
        found = Call.objects.filter(wanted, team=team, kind__in=Call.Kind.values).order_by()
        few = list(found.values_list("pk", flat=True)[:MANY])
        return calls.filter(wanted, pk__in=few) if len(few) < MANY else calls.filter(wanted)


def _having(calls: QuerySet[Call], rows: QuerySet[Any]) -> QuerySet[Call]:
    """A few rows are quickest looked up first. Where there are many, the newest calls soon yield a page of them."""
    if rows[MANY:].exists():
        return calls.filter(Exists(rows.filter(call=OuterRef("pk"))))
    return calls.filter(pk__in=rows.values("call"))


def midnight(day: date) -> datetime:
    return datetime.combine(day, time(), timezone.get_current_timezone())
