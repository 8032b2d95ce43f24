"""What is stored after a storm, set against what was sent, planned and billed."""

from decimal import Decimal

USD_A_REQUEST = Decimal("0.0015")  # 1,000 tokens in and 100 out, at Claude Haiku 4.5's prices
STORED = """
from django.db.models import Count, Q, Sum
from django.utils import timezone
usd = lambda rows, name: str(rows.aggregate(usd=Sum(name, default=0))["usd"])
NAMES = ["Played", "Line"]
calls = Call.objects.filter(superseded=False, agent__name__in=NAMES)
calls = calls.annotate(results=Count("gradings", filter=Q(gradings__current=True)))
print(json.dumps({
    "calls": list(calls.filter(kind="production").values_list("external_id", "verdict", "results")),
    "trials": list(calls.filter(kind="test").values_list("trial", "verdict", "results")),
    "blamed": sum(each.grade.cause == "assistant" for each in Grading.objects.filter(call__kind="test")),
    "counted": sum(run.done for run in Run.objects.filter(status="finished", agent_version__owner__name="Played")),
    "unjudged": Grading.objects.filter(call__agent__name="Line", current=True, judge_usd=None).count(),
    "held": JudgeReservation.objects.filter(expires_at__gt=timezone.now()).count(),
    "incomplete": {"agent": any(run.lost_attempts and not run.cost.complete for run in Run.objects.all()),
                   "judge": JudgeReservation.objects.filter(likely_usd__gt=0).exists()},
    "unread": Delivery.objects.exclude(status="stored").count(),
    "agent": [usd(Run.objects, "agent_usd"), usd(Call.objects.filter(kind="test"), "cost_usd")],
    "judge": [usd(JudgeSpend.objects, "usd"), usd(Grading.objects, "judge_usd")],
}))
"""


def settle(storm):
    """Returns the faults found, and the figures."""
    died, stored = storm.drain(), storm.here.python(STORED)
    expected = sorted([f"call-{n}", "passed" if n % 5 else "failed", 1] for n in storm.acknowledged)
    trials, verdicts, results = zip(*stored["trials"], strict=True)
    spend = {who: [round(Decimal(usd), 6) for usd in stored[who]] for who in ("agent", "judge")}
    billed = {who: storm.api.billed[who] * USD_A_REQUEST for who in spend}
    checks = {
        "A process ended by itself": not died,
        "A call is missing, doubled or wrongly graded": sorted(stored["calls"]) == expected,
        "A delivery was not read": not stored["unread"],
        "A trial is missing or doubled": len(set(trials)) == len(trials) == stored["counted"] == storm.planned,
        "A trial has no result, or two": set(results) == {1},
        "A fault was counted as the agent's": not stored["blamed"] and "failed" not in verdicts,
        "The runs' spend is not that of their calls": spend["agent"][0] == spend["agent"][1],
        "More was recorded than billed": all(0 < usd <= billed[who] for who in spend for usd in spend[who]),
        "A call went unjudged, though the cap had room": not stored["unjudged"],
        "A share of the judge's cap outlived its worker": not stored["held"],
        "The judge's unanswered requests did not count against its cap": (
            stored["incomplete"]["judge"] or not storm.api.unanswered
        ),
        "Trials that were killed left their run's cost complete": stored["incomplete"]["agent"]
        or not storm.killed_trials,
    }
    figures = [
        f"{len(trials):,} trials: {verdicts.count('passed'):,} passed, {verdicts.count('inconclusive')} inconclusive",
        f"{len(stored['calls']):,} calls of {len(expected):,} acknowledged",
        *(f"The {who}'s spend: ${spend[who][0]:.2f} recorded, ${billed[who]:.2f} billed" for who in spend),
        *(f"The {who}'s spend is marked incomplete" for who in spend if stored["incomplete"][who]),
    ]
    return [fault for fault, holds in checks.items() if not holds], figures
