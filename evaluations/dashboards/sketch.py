"""The pass rate as a drawing that needs no script, for a report that is printed or sent."""

from itertools import groupby
from typing import NamedTuple

from evaluations.dashboards.trends import Trends

WIDTH, HEIGHT = 300, 44


class Sketch(NamedTuple):
    """SVG paths."""

    band: str
    line: str


def sketch(trends: Trends) -> Sketch:
    days, band, line = trends.period.days, [], []
    step = WIDTH / len(days)
    rates = [(number, trends.rates.get(day)) for number, day in enumerate(days)]
    for has_rate, run in groupby(rates, key=lambda each: bool(each[1] and each[1].n)):
        if has_rate:
            points = [((number + 0.5) * step, rate) for number, rate in run]
            points = [(points[0][0] - step / 3, points[0][1]), *points, (points[-1][0] + step / 3, points[-1][1])]
            high, low, value = (
                [f"{x:.1f},{HEIGHT * (1 - getattr(rate, part)):.1f}" for x, rate in points]
                for part in ("high", "low", "value")
            )
            band.append(f"M{' '.join(high + low[::-1])}Z")
            line.append(f"M{' '.join(value)}")
    return Sketch("".join(band), "".join(line))
