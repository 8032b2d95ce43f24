"""Where agents' time goes: a chart for each stage that their traces show."""

from collections import Counter, defaultdict
from datetime import date
from functools import partial
from typing import NamedTuple

from evaluations.core.statistics import Percentiles
from evaluations.core.steps import STAGES
from evaluations.dashboards.charts import Charts, Figure, _percentile
from evaluations.storage import step_counts


class StageChart(NamedTuple):
    name: str
    label: str
    spread: Percentiles
    figure: Figure


class StageCharts(Charts):
    def stages(self) -> list[StageChart]:
        total = Counter[str]()
        by_day: dict[date, Counter[str]] = defaultdict(Counter)
        for (_, day), counts in self.trends.cells.items():
            if day >= self.trends.period.since:
                steps = step_counts.among(counts)
                total.update(steps)
                by_day[day].update(steps)
        charts = []
        for stage, label in STAGES.items():
            if (spread := step_counts.percentiles(total, stage)).n:
                charts.append(StageChart(f"stage_{stage}", label, spread, self._figure(stage, by_day)))
        return charts

    def _figure(self, stage: str, by_day: dict[date, Counter[str]]) -> Figure:
        spreads = {day: step_counts.percentiles(counts, stage) for day, counts in by_day.items()}
        days = {day: spread for day, spread in spreads.items() if spread.n}
        lines = [
            self._line(point, number, days, partial(_seconds, point), partial(_percentile, point), self.links.calls)
            for number, point in ((0, "p50"), (2, "p95"))  # each looks as it does in the other charts of timing
        ]
        return self._over_time(lines, {"ticksuffix": " s"})


def _seconds(point: str, spread: Percentiles) -> float:
    return getattr(spread, point) / 1000
