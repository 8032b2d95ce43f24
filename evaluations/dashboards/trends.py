"""A period's figures, from the daily tallies."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

from pydantic_core import from_json

from evaluations.core import histogram
from evaluations.core.cost import PARTS
from evaluations.core.differences import CostChange, Interval, Spend, Sums, cost_change, difference
from evaluations.core.results import FIGURES, Result
from evaluations.core.statistics import Percentiles, Rate, Tally, wilson
from evaluations.core.summary import MeanScore
from evaluations.core.two_rates import TwoRates, Verdicts, two_rates
from evaluations.facts.disposition import DISPOSITIONS
from evaluations.grading.scorecard import GROUPS
from evaluations.models import DayTally
from evaluations.models.calls import Fault
from evaluations.review.reviews import Corrected
from evaluations.storage.counting import BOTH_PARTS, DISPOSITION, MONEY_UNIT, SCORE_UNIT, UNSORTED, Counts, as_reviewed
from scenarios_app.models import Scenario, Team

WEEK = timedelta(days=7)
USUAL_DAYS, LONGEST_DAYS = 30, 731
OTHER_COST = "other_usd"
FAULTS = {**dict(Fault.choices), UNSORTED: "Not yet sorted"}


class Period(NamedTuple):
    """Both ends are in it. Test runs and production calls are never counted together, so there is always a `kind`."""

    kind: str
    since: date
    until: date
    agent: int | None = None
    verdicts: str = "graded"

    @property
    def is_reviewed(self) -> bool:
        return self.verdicts == "reviewed"

    @property
    def weeks(self) -> list[tuple[date, date]]:
        """The first and last day of its last seven days, and of the seven before."""
        return [(end - timedelta(days=6), end) for end in (self.until, self.until - WEEK)]

    @property
    def days(self) -> list[date]:
        return [self.since + timedelta(days=n) for n in range((self.until - self.since).days + 1)]


class Figures(Result):
    """Spend is that of graded calls. `cost_parts` are in all, and not for each success.

    `dispositions` are shares of the calls whose ending is known, whether or not they were graded.
    """

    passed: int
    failed: int
    inconclusive: int
    ungraded: int
    pass_rate: Rate
    task: Rate | None = None
    conversation: Rate | None = None
    inconclusive_share: float | None
    cost_usd: float | None
    cost_per_success_usd: float | None
    cost_parts: dict[str, float]
    unpriced_calls: int
    scores: dict[str, MeanScore]
    timing: dict[str, Percentiles]
    overruled: int
    faults: dict[str, int]
    dispositions: dict[str, Rate]

    @property
    def graded(self) -> int:
        return self.passed + self.failed + self.inconclusive

    @property
    def calls(self) -> int:
        return self.graded + self.ungraded

    @property
    def known_endings(self) -> int:
        return self.dispositions["contained"].n

    @property
    def unknown_endings(self) -> int:
        return self.calls - self.known_endings


class ScenarioTrend(NamedTuple):
    """`mixed_days` counts days on which one agent both passed and failed it, of `repeated_days` on which it could."""

    pk: int
    variation: int
    name: str
    rate: Rate
    days: dict[date, Tally]
    mixed_days: int
    repeated_days: int


def figures(counts: Counts) -> Figures:
    passed, failed, inconclusive = counts["passed"], counts["failed"], counts["inconclusive"]
    bins: dict[str, dict[int, int]] = {name: {} for name in FIGURES}
    for key, n in counts.items():
        name, _, number = key.partition(":")
        if name in bins:
            bins[name][int(number)] = n
    parts = {name: counts[name] for name in PARTS}
    parts[OTHER_COST] = counts["cost_usd"] - sum(parts.values())
    is_known = counts["priced"] and (counts["cost_usd"] or not counts["unpriced"])
    cost = counts["cost_usd"] / MONEY_UNIT if is_known else None
    endings = {name: counts[f"{DISPOSITION}{name}"] for name in DISPOSITIONS}
    return Figures(
        passed=passed,
        failed=failed,
        inconclusive=inconclusive,
        ungraded=counts["ungraded"],
        pass_rate=wilson(passed, passed + failed),
        **_two_rates(counts)._asdict(),
        inconclusive_share=inconclusive / graded if (graded := passed + failed + inconclusive) else None,
        cost_usd=cost,
        cost_per_success_usd=cost / passed if passed and cost is not None else None,
        # Parts are rounded one by one, which can leave a remainder of the last digit for each call.
        cost_parts={name: units / MONEY_UNIT for name, units in parts.items() if units > counts["priced"] * 2},
        unpriced_calls=counts["unpriced"],
        scores={
            group: MeanScore(mean=counts[f"{group}_score"] / SCORE_UNIT / n, n=n)
            for group in GROUPS
            if (n := counts[f"{group}_scored"])
        },
        timing={name: histogram.percentiles(each) for name, each in bins.items()},
        overruled=counts["overruled"],
        faults={name: counts[f"fault:{name}"] for name in FAULTS},
        dispositions={name: wilson(n, sum(endings.values())) for name, n in endings.items()},
    )


def _two_rates(counts: Counts) -> TwoRates:
    trials = Counter[Verdicts]({(verdict, "", ""): counts[verdict] for verdict in ("passed", "failed")})
    for key, n in counts.items():
        if key.startswith(BOTH_PARTS):
            verdict, task, conversation = key.removeprefix(BOTH_PARTS).split()
            trials.update({(verdict, task, conversation): n, (verdict, "", ""): -n})
    return two_rates(+trials)


def _sum(parts: Iterable[Counts]) -> Counts:
    total: Counts = Counter()
    for part in parts:
        total.update(part)
    return total


@dataclass
class Trends:
    period: Period
    cells: dict[tuple[int, date], Counts]  # by agent and day, from two weeks before the end if that is earlier

    @classmethod
    def of(cls, team: Team, period: Period) -> "Trends":
        since = min(period.since, period.until - 2 * WEEK + timedelta(days=1))
        rows = DayTally.objects.filter(team=team, kind=period.kind, day__range=(since, period.until))
        rows = rows.filter(agent=period.agent) if period.agent else rows
        found = rows.exclude(document="{}").values_list("agent", "day", "document")
        cells = {(agent, day): Counter(from_json(document)) for agent, day, document in found}
        return cls(period, {key: as_reviewed(counts) for key, counts in cells.items()} if period.is_reviewed else cells)

    @cached_property
    def _inside(self) -> dict[tuple[int, date], Counts]:
        return {key: counts for key, counts in self.cells.items() if key[1] >= self.period.since}

    @cached_property
    def _by_day(self) -> dict[date, Counts]:
        days = defaultdict(list)
        for (_, day), counts in self._inside.items():
            days[day].append(counts)
        return {day: _sum(parts) for day, parts in days.items()}

    @cached_property
    def _total(self) -> Counts:
        return _sum(self._by_day.values())

    @cached_property
    def total(self) -> Figures:
        return figures(self._total)

    @property
    def corrected(self) -> Corrected | None:
        """Beside figures that are as graded, the pass rate that reviewers' overrules would make."""
        if self.period.is_reviewed or not self.total.overruled:
            return None
        return Corrected(figures(as_reviewed(self._total)).pass_rate, self.total.overruled)

    @cached_property
    def days(self) -> dict[date, Figures | None]:
        """A day with no calls is None, and never zero."""
        return {day: figures(self._by_day[day]) if day in self._by_day else None for day in self.period.days}

    @cached_property
    def by_agent(self) -> dict[int, "Trends"]:
        agents: dict[int, dict[tuple[int, date], Counts]] = {agent: {} for agent, _ in self._inside}
        for (agent, day), counts in self.cells.items():
            agents.get(agent, {})[agent, day] = counts
        return {agent: Trends(self.period._replace(agent=agent), cells) for agent, cells in agents.items()}

    @cached_property
    def rates(self) -> dict[date, Rate]:
        return {day: wilson(c["passed"], c["passed"] + c["failed"]) for day, c in self._by_day.items()}

    @cached_property
    def movement(self) -> Interval:
        """The last seven days against the seven before, within each agent and scenario."""
        weeks: dict[tuple[int, int, int], list[Tally]] = defaultdict(lambda: [Tally(0, 0)] * 2)
        for (agent, day), counts in self.cells.items():
            if (ago := (self.period.until - day) // WEEK) < 2:
                whole = {(0, 0): Tally(counts["passed"], counts["passed"] + counts["failed"])}
                for key, tally in (dict(_scenarios_in(counts)) or whole).items():
                    pair = weeks[agent, *key]
                    pair[1 - ago] = _added(pair[1 - ago], tally)
        return difference([(before, after) for before, after in weeks.values()])

    @cached_property
    def cost_movement(self) -> CostChange:
        """The same two weeks' cost per success, of calls that have a full price."""
        weeks: dict[int, list[Counts]] = defaultdict(lambda: [Counter(), Counter()])
        for (agent, day), counts in self.cells.items():
            if (ago := (self.period.until - day) // WEEK) < 2:
                weeks[agent][1 - ago].update(counts)
        pairs = []
        for before, after in weeks.values():
            stems = {key.rpartition(" ")[0] for key in after if key.startswith("spend:")}
            pairs += [(_spend(before, stem), _spend(after, stem)) for stem in sorted(stems)]
        return cost_change(pairs)

    def counted(self, prefix: str) -> dict[str, int]:
        """The period's counts whose names begin with this, by the rest of their names."""
        return {key.removeprefix(prefix): n for key, n in self._total.items() if key.startswith(prefix)}

    @cached_property
    def reasons(self) -> list[tuple[str, int]]:
        return sorted(self.counted("reason:").items(), key=lambda each: (-each[1], each[0]))

    @cached_property
    def scenarios(self) -> list[ScenarioTrend]:
        """The lowest pass rate first."""
        days: dict[tuple[int, int], dict[date, Tally]] = defaultdict(dict)
        mixed, repeated = Counter[tuple[int, int]](), Counter[tuple[int, int]]()
        for (_, day), counts in self._inside.items():
            for key, tally in _scenarios_in(counts):
                days[key][day] = _added(days[key].get(day, Tally(0, 0)), tally)
                mixed[key] += 0 < tally.passed < tally.n
                repeated[key] += tally.n > 1
        names = dict(Scenario.objects.filter(pk__in={pk for pk, _ in days}).values_list("pk", "name"))
        varied, trends = {pk for pk, variation in days if variation}, []
        for (pk, variation), tallies in days.items():
            name = f"{names[pk]} #{variation + 1}" if pk in varied else names[pk]
            rate = wilson(*_added(*tallies.values()))
            trends.append(
                ScenarioTrend(pk, variation, name, rate, tallies, mixed[pk, variation], repeated[pk, variation])
            )
        return sorted(trends, key=lambda each: (each.rate.value, each.name))

    @property
    def flaky(self) -> list[ScenarioTrend]:
        found = [each for each in self.scenarios if each.mixed_days]
        return sorted(found, key=lambda each: (-each.mixed_days / each.repeated_days, -each.mixed_days))


def _spend(counts: Counts, stem: str) -> Spend:
    return Spend(Sums(*(counts[f"{stem} {part}"] for part in Sums._fields)), counts[f"{stem} passed"])


def _added(*tallies: Tally) -> Tally:
    return Tally(sum(tally.passed for tally in tallies), sum(tally.n for tally in tallies))


def _scenarios_in(counts: Counts) -> Iterator[tuple[tuple[int, int], Tally]]:
    for stem in {key.rpartition(" ")[0] for key in counts if key.startswith("scenario:")}:
        pk, variation = map(int, stem.removeprefix("scenario:").split())
        yield (pk, variation), Tally(passed := counts[f"{stem} passed"], passed + counts[f"{stem} failed"])
