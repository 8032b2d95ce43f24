"""Plotly figures, as plain dictionaries: building its objects would take longer than the rest of the page.

A colour is the name of a CSS variable, which the page fills in for its theme. Each point's `customdata` is a link.
"""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from functools import partial
from html import escape
from typing import Any

from evaluations.core.cost import PARTS
from evaluations.core.statistics import Percentiles, Rate, wilson
from evaluations.dashboards.links import Links
from evaluations.dashboards.trends import OTHER_COST, Figures, Trends
from scenarios_app.spec.wording import count, dollars, duration, percent

Figure = dict[str, Any]
COLOURS = [f"--vp-series-{number}" for number in range(1, 7)]
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "x")
COST_PARTS = {**PARTS, OTHER_COST: "Not itemised"}
SCENARIOS_SHOWN = 30
CHANGES_NAMED = 8
SHARE = {"tickformat": ".0%", "range": [-0.03, 1.05]}


def text(words: str, limit: int = 80) -> str:
    """Plotly reads some HTML in labels, links included."""
    return escape(words if len(words) <= limit else f"{words[: limit - 1]}…", quote=False)


class Charts:
    def __init__(self, trends: Trends, changes: Mapping[date, Sequence[str]]) -> None:
        self.trends, self.changes, self.links = trends, changes, Links(trends.period)
        self.days = trends.period.days

    def pass_rate(self, names: Mapping[int, str]) -> Figure | None:
        """A line for each of the busiest agents, since a pooled one would move with their mix."""
        agents = sorted(self.trends.by_agent.items(), key=lambda each: (-len(each[1].rates), each[0]))[: len(COLOURS)]
        bands, lines = [], []
        for number, (agent, its) in enumerate(agents):
            if rates := {day: rate for day, rate in its.rates.items() if rate.n}:
                line = self._line(
                    text(names[agent]), number, rates, lambda rate: rate.value, _rate, Links(its.period).calls
                )
                bands.append(_band(rates, COLOURS[number]))
                lines.append(line)
        return self._over_time([*bands, *lines], SHARE, legend=len(lines) > 1) if lines else None

    def cost(self) -> Figure | None:
        days = self._where(lambda figures: figures.cost_per_success_usd is not None)
        bars = [
            {
                "type": "bar",
                "name": label,
                "x": list(days),
                "y": [figures.cost_parts.get(part, 0) / figures.passed for figures in days.values()],
                "marker": {"color": COLOURS[(number - 1) % 4]},
                "hovertext": [_cost(day, figures, part) for day, figures in days.items()],
                "customdata": [self.links.calls(day, order="cost") for day in days],
                "hoverinfo": "text",
            }
            for number, (part, label) in enumerate(COST_PARTS.items())
            if any(part in figures.cost_parts for figures in days.values())
        ]
        return self._over_time(bars, {"tickprefix": "$", "exponentformat": "none"}, barmode="stack") if bars else None

    def timing(self, name: str) -> Figure | None:
        days = {day: figures.timing[name] for day, figures in self._where(lambda f: f.timing[name].n).items()}
        order = "latency" if name == "response_latency_ms" else "wait"
        lines = [
            self._line(
                point,
                number,
                days,
                lambda each, point=point: getattr(each, point) / 1000,  # type: ignore[misc]
                partial(_percentile, point),
                lambda day: self.links.calls(day, order=order),
            )
            for number, point in enumerate(("p50", "p90", "p95"))
        ]
        return self._over_time(lines, {"ticksuffix": " s"}) if days else None

    def scores(self) -> Figure | None:
        lines = [
            self._line(
                group.capitalize(), number, days, lambda s: s.mean, lambda s: f"{s.mean:.2f}, n={s.n}", self.links.calls
            )
            for number, group in enumerate(("agent", "caller"))
            if (
                days := {
                    day: f.scores[group] for day, f in self._where(lambda f: f.scores).items() if group in f.scores
                }
            )
        ]
        return self._over_time(lines, {"range": [0.9, 5.1]}) if lines else None

    def inconclusive(self) -> Figure | None:
        line = self._line(
            "Inconclusive",
            0,
            days := self._where(lambda figures: figures.graded),
            lambda figures: figures.inconclusive_share,
            lambda figures: f"{percent(figures.inconclusive_share)}, {figures.inconclusive:,} of {figures.graded:,}",
            lambda day: self.links.calls(day, result="inconclusive"),
        )
        top = max([0.12, *((figures.inconclusive_share or 0) * 1.1 for figures in days.values())])
        return self._over_time([line], {**SHARE, "range": [-0.03 * top, top]}, legend=False) if days else None

    def heat_map(self) -> Figure | None:
        if not (scenarios := self.trends.scenarios[:SCENARIOS_SHOWN]):
            return None
        cells = [[(each, day, each.days.get(day)) for day in self.days] for each in scenarios]

        def grid(of: Callable[..., Any]) -> list[list[Any]]:
            return [[of(each, day, tally) if tally else None for each, day, tally in row] for row in cells]

        trace = {
            "type": "heatmap",
            "x": self.days,
            "z": grid(lambda _, __, tally: tally.passed / tally.n),
            "hovertext": grid(lambda each, day, tally: f"{text(each.name)}<br>{day:%-d %b}: {_rate(wilson(*tally))}"),
            "customdata": grid(lambda each, day, _: self.links.calls(day, scenario=each.pk, variation=each.variation)),
            # From dark to light, so that it reads without colour too.
            "colorscale": [[0, "--vp-heat-low"], [0.6, "--vp-heat-middle"], [1, "--vp-heat-high"]],
            "colorbar": {"tickformat": ".0%", "thickness": 8, "outlinewidth": 0},
            "zmin": 0,
            "zmax": 1,
            "xgap": 2,
            "ygap": 2,
            "hoverinfo": "text",
            "hoverongaps": False,
        }
        rows = {"tickvals": list(range(len(scenarios))), "ticktext": [text(each.name, 26) for each in scenarios]}
        axis = {**rows, "range": [len(scenarios) - 0.5, -0.5], "showgrid": False}
        return self._over_time([trace], axis, legend=False, height=70 + 24 * len(scenarios))

    def _where(self, has: Callable[[Figures], Any]) -> dict[date, Figures]:
        return {day: figures for day, figures in self.trends.days.items() if figures and has(figures)}

    def _line(
        self,
        name: str,
        number: int,
        days: Mapping[date, Any],
        value: Callable[[Any], Any],
        words: Callable[[Any], str],
        link: Callable[[date], str],
    ) -> Figure:
        """A day with no figure is a gap."""
        return {
            "type": "scatter",
            "mode": "lines+markers",
            "name": name,
            "x": self.days,
            "y": [value(days[day]) if day in days else None for day in self.days],
            "hovertext": [f"{name}<br>{day:%-d %b}: {words(days[day])}" if day in days else None for day in self.days],
            "customdata": [link(day) if day in days else None for day in self.days],
            "hoverinfo": "text",
            "line": {"color": COLOURS[number], "width": 2, "dash": DASHES[number]},
            "marker": {"size": 6 if len(self.days) < 100 else 3, "symbol": SYMBOLS[number]},
        }

    def _over_time(self, data: list[Figure], yaxis: Figure, *, legend: bool = True, **layout: Any) -> Figure:
        edge = {"yref": "paper", "line": {"color": "--vp-soft", "width": 1, "dash": "dot"}}
        marks = {"yref": "paper", "y": 1, "yanchor": "bottom", "text": "◆", "showarrow": False}
        return {
            "data": data,
            "layout": {
                "showlegend": legend,
                "xaxis": {
                    "type": "date",
                    "range": [f"{self.days[0] - timedelta(days=1)} 10:00", f"{self.days[-1]} 14:00"],
                },
                "yaxis": {"rangemode": "tozero", **yaxis},
                "shapes": [{"type": "line", "x0": day, "x1": day, "y0": 0, "y1": 1, **edge} for day in self.changes],
                "annotations": [
                    {"x": day, "hovertext": _changed(day, what), **marks} for day, what in self.changes.items()
                ],
                **layout,
            },
        }


def _band(rates: Mapping[date, Rate], colour: str) -> Figure:
    """One shape for each run of days, so that a gap stays a gap and a lone day still shows its interval."""
    runs: list[list[date]] = []
    for day in sorted(rates):
        runs += [] if runs and (day - runs[-1][-1]).days == 1 else [[]]
        runs[-1].append(day)
    points: list[tuple[Any, Any]] = []
    for days in runs:
        edge = [
            (f"{days[0] - timedelta(days=1)} 19:00", days[0]),
            *((day, day) for day in days),
            (f"{days[-1]} 05:00", days[-1]),
        ]
        points += (
            [(x, rates[day].high) for x, day in edge] + [(x, rates[day].low) for x, day in edge[::-1]] + [(None, None)]
        )
    x, y = zip(*points, strict=True)
    look = {"fill": "toself", "fillcolor": colour, "opacity": 0.16, "line": {"width": 0}, "mode": "lines"}
    return {"type": "scatter", "x": x, "y": y, "hoverinfo": "skip", "showlegend": False, **look}


def _rate(rate: Rate) -> str:
    return f"{percent(rate.value)} ({percent(rate.low)} to {percent(rate.high)}), n={rate.n:,}"


def _percentile(point: str, timing: Percentiles) -> str:
    caution = ", too few to trust" if point in timing.too_few else ""
    return f"{duration(getattr(timing, point))}, n={timing.n}{caution}"


def _cost(day: date, figures: Figures, part: str) -> str:
    gap = f"<br>{count(figures.unpriced_calls, 'call')} without a full price" if figures.unpriced_calls else ""
    share = f"{COST_PARTS[part]}: {dollars(figures.cost_parts.get(part, 0) / figures.passed)}"
    return f"{day:%-d %b}: {dollars(figures.cost_per_success_usd)} a success<br>{share}{gap}"


def _changed(day: date, what: Sequence[str]) -> str:
    more = [f"and {len(what) - CHANGES_NAMED} more"] if len(what) > CHANGES_NAMED else []
    return "<br>".join([f"{day:%-d %b}", *map(text, what[:CHANGES_NAMED]), *more])
