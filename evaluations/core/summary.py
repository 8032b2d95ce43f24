"""The figures of a set of graded calls. The command line and the pages both show these."""

from array import array
from collections import Counter
from collections.abc import Mapping, MutableSequence, Sequence
from decimal import Decimal
from statistics import fmean
from typing import NamedTuple

from evaluations.core import sequential, statistics
from evaluations.core.cost import total
from evaluations.core.results import ALL_FIGURES, Grade, Result, Usd, Verdict
from evaluations.core.statistics import Percentiles, Rate, Tally
from evaluations.core.two_rates import Verdicts, two_rates
from scenarios_app.spec.wording import percent

MOST_INCONCLUSIVE = 0.1
KS = (1, 2, 3, 5, 10, 20)


def too_inconclusive(inconclusive: int, planned: int) -> bool:
    return inconclusive > MOST_INCONCLUSIVE * planned + 1e-9


class Spend(NamedTuple):
    """Over every attempt, those that a retry replaced included."""

    agent_usd: Decimal | None = None
    caller_usd: Decimal | None = None
    unpriced_calls: int = 0
    judge_usd: Decimal | None = None
    lost_attempts: int = 0
    judge_complete: bool = True


class Counts(Result):
    """`inconclusive` includes the planned trials that were `not_run`, but not those that an early stop `saved`."""

    planned: int
    passed: int
    failed: int
    inconclusive: int
    not_run: int
    saved: int = 0
    pass_rate: Rate

    @property
    def due(self) -> int:
        """The trials that should have a verdict."""
        return self.planned - self.saved

    @property
    def too_inconclusive(self) -> bool:
        return too_inconclusive(self.inconclusive, self.due)

    def meets(self, minimum_rate: float | None) -> bool:
        if self.too_inconclusive or self.pass_rate.value is None:
            return False
        return self.passed == self.planned if minimum_rate is None else self.pass_rate.value >= minimum_rate


class ScenarioCounts(Counts):
    """A stored run knows each scenario's `version`, which is a digest of it."""

    id: str
    version: str | None = None


class Slice(Counts):
    """The trials of one persona, stage, line condition or disfluency. `url` lists them in the portal."""

    by: str
    name: str
    url: str | None = None


class CostSummary(Result):
    """`lost_attempts` are those of the `unpriced_calls` whose worker was lost. The caller's cost lacks them too."""

    total_usd: Usd | None
    per_success_usd: Usd | None
    complete: bool
    unpriced_calls: int
    caller_usd: Usd | None
    judge_usd: Usd | None
    lost_attempts: int = 0
    judge_complete: bool = True

    @property
    def without_a_price(self) -> int:
        return self.unpriced_calls - self.lost_attempts


class Reason(Result):
    verdict: Verdict
    title: str
    calls: int
    example: str = ""


class MeanScore(Result):
    mean: float
    n: int


class TurnTaking(Result):
    """Over a voice run's decided trials, but for those whose timings were `withheld`."""

    answered: int
    missed: int
    response_rate: float | None
    interruptions: int
    withheld: int


class Summary(Counts):
    """`groups` counts the outcomes of each group of a scorecard.

    Where criteria or must-pass metrics count, `conversation` is the pass rate by those, and `task` by the checks.
    """

    task: Rate | None = None
    conversation: Rate | None = None
    groups: dict[str, dict[str, int]] = {}
    scores: dict[str, MeanScore]
    clustered_pass_rate: Rate | None
    pass_k: dict[int, float]
    cost: CostSummary
    timing: dict[str, Percentiles]
    tool_accuracy: float | None
    reasons: list[Reason]
    scenarios: list[ScenarioCounts]
    breakdown: list[Slice] = []
    turn_taking: TurnTaking | None = None


def counts(planned: int, verdicts: Mapping[str, int], saved: int = 0) -> Counts:
    passed, failed = verdicts.get("passed", 0), verdicts.get("failed", 0)
    return Counts(
        planned=planned,
        passed=passed,
        failed=failed,
        inconclusive=planned - saved - passed - failed,
        not_run=planned - saved - sum(verdicts.values()),
        saved=saved,
        pass_rate=sequential.pass_rate(passed, passed + failed, stopped_early=saved > 0),
    )


def cost_summary(spend: Spend, passed: int) -> CostSummary:
    known = None if spend.unpriced_calls and not spend.agent_usd else spend.agent_usd
    return CostSummary(
        total_usd=known,
        per_success_usd=known / passed if passed and known is not None else None,
        complete=spend.agent_usd is not None and not spend.unpriced_calls,
        unpriced_calls=spend.unpriced_calls,
        caller_usd=spend.caller_usd,
        judge_usd=spend.judge_usd,
        lost_attempts=spend.lost_attempts,
        judge_complete=spend.judge_complete,
    )


def summarise(
    planned: Mapping[str, int],
    verdicts: Mapping[str, Mapping[str, int]],
    spend: Spend,
    figures: Mapping[str, Sequence[float]],
    reasons: Sequence[Reason],
    versions: Mapping[str, str] | None = None,
    saved: Mapping[str, int] | None = None,
) -> Summary:
    """`figures` holds the timings and tool accuracy of decided calls. The other mappings are by scenario."""
    versions, saved = versions or {}, saved or {}
    scenarios = [
        ScenarioCounts(id=key, version=versions.get(key), **dict(counts(n, verdicts.get(key, {}), saved.get(key, 0))))
        for key, n in planned.items()
    ]
    all_verdicts = sum((Counter(each) for each in verdicts.values()), Counter[str]())
    overall = counts(sum(planned.values()), all_verdicts, sum(saved.values()))
    tallies = [Tally(scenario.passed, scenario.pass_rate.n) for scenario in scenarios if scenario.pass_rate.n]
    accuracy = figures.get("tool_accuracy")
    return Summary(
        **dict(overall),
        scores={
            who: MeanScore(mean=fmean(all_), n=len(all_))
            for who in ("agent", "caller")
            if (all_ := figures.get(f"{who}_score"))
        },
        clustered_pass_rate=statistics.clustered(tallies),
        pass_k={k: value for k in KS if (value := statistics.pass_to_the_k(tallies, k)) is not None},
        cost=cost_summary(spend, overall.passed),
        timing={name: statistics.percentiles(figures.get(name, ())) for name in ALL_FIGURES},
        tool_accuracy=sum(accuracy) / len(accuracy) if accuracy else None,
        reasons=sorted(reasons, key=lambda reason: (reason.verdict != "failed", -reason.calls)),
        scenarios=scenarios,
    )


def figures_of(grade: Grade) -> dict[str, float | None]:
    return {"tool_accuracy": grade.tool_accuracy, **{name: getattr(grade.timing, name) for name in ALL_FIGURES}}


class Tabulator:
    """Sums up grades as they pass by. A stored run gets the same inputs from the database."""

    def __init__(self) -> None:
        self.spend = Spend()
        self._verdicts: dict[str, Counter[str]] = {}
        self._figures: dict[str, MutableSequence[float]] = {}
        self._reasons: Counter[tuple[Verdict, str]] = Counter()
        self._examples: dict[str, str] = {}
        self._groups: dict[str, Counter[str]] = {}
        self._trials: Counter[Verdicts] = Counter()

    def add(self, grade: Grade) -> None:
        self._verdicts.setdefault(grade.scenario or "", Counter())[grade.verdict] += 1
        self._trials[grade.verdict, grade.task or "", grade.conversation or ""] += 1
        for speaker, group in (grade.scorecard or {}).items():
            if not group.only_describes:
                self._groups.setdefault(speaker, Counter())[group.outcome] += 1
        for title, sentence in grade.reasons.items():
            self._reasons[grade.verdict, title] += 1
            self._examples.setdefault(title, sentence)
        for name, value in {**figures_of(grade), **scores_of(grade)}.items() if grade.verdict != "inconclusive" else ():
            if value is not None:
                self._figures.setdefault(name, array("d")).append(value)
        self.spend = Spend(
            total([self.spend.agent_usd, grade.cost_usd]),
            total([self.spend.caller_usd, grade.caller_usd]),
            self.spend.unpriced_calls + (not grade.cost_complete),
            total([self.spend.judge_usd, grade.judge_usd]),
        )

    def summary(self) -> Summary:
        planned = {key: each.total() for key, each in self._verdicts.items()}
        reasons = [
            Reason(verdict=v, title=title, calls=n, example=self._examples[title])
            for (v, title), n in self._reasons.items()
        ]
        figures = summarise(planned, self._verdicts, self.spend, self._figures, reasons)
        return figures.model_copy(update={"groups": self._groups, **two_rates(self._trials)._asdict()})


def outcomes_in_words(outcomes: Mapping[str, int]) -> str:
    passed, failed = outcomes.get("passed", 0), outcomes.get("failed", 0)
    return f"{passed:,} passed, {failed:,} failed, {sum(outcomes.values()) - passed - failed:,} undecided"


def two_rates_in_words(summary: Summary) -> str:
    """Empty where the checks alone decided."""
    if not (summary.task and summary.conversation):
        return ""
    task, conversation = percent(summary.task.value), percent(summary.conversation.value)
    return f"The task's pass rate is {task}, and the conversation's is {conversation}."


def scores_of(grade: Grade) -> dict[str, float | None]:
    return {f"{speaker}_score": group.score for speaker, group in (grade.scorecard or {}).items()}
