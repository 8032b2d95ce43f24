"""A period's figures as rows, for spreadsheets."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from evaluations.core.results import FIGURES
from evaluations.dashboards.breakdown import Grouping, ToolFigures
from evaluations.dashboards.charts import COST_PARTS
from evaluations.dashboards.trends import FAULTS, Figures, Trends
from evaluations.facts.disposition import DISPOSITIONS

Row = list[Any]
POINTS = {"p50": "p50 (ms)", "p90": "p90 (ms)", "p95": "p95 (ms)", "n": "n"}
HEADINGS = [
    "Calls",
    *("Passed", "Failed", "Inconclusive", "Not graded", "Pass rate", "Pass rate, 95% low", "Pass rate, 95% high"),
    *("Cost per success (USD)", "Cost (USD)", *(f"{label} (USD)" for label in COST_PARTS.values())),
    *("Calls without a full price", "Agent score", "Agent score, n", "Caller score", "Caller score, n"),
    *(f"{label}, {point}" for label in FIGURES.values() for point in POINTS.values()),
    *("Task pass rate", "Conversation pass rate"),
    *("Overruled", *(f"Fault: {label.lower()}" for label in FAULTS.values()), "Verdicts"),
    *(f"{label} rate{part}" for label in DISPOSITIONS.values() for part in ("", ", 95% low", ", 95% high")),
    "Calls with a known ending",
]
TOOL_HEADINGS = ["Tool", "Calls", "Times used", "Errors", "Time, p50 (ms)", "Time, p95 (ms)", "Time, n"]


def _cells(figures: Figures, verdicts: str) -> Row:
    rate, scores = figures.pass_rate, [figures.scores.get(group) for group in ("agent", "caller")]
    return [
        figures.calls,
        *(figures.passed, figures.failed, figures.inconclusive, figures.ungraded, rate.value, rate.low, rate.high),
        *(figures.cost_per_success_usd, figures.cost_usd, *map(figures.cost_parts.get, COST_PARTS)),
        figures.unpriced_calls,
        *(getattr(score, part, None) for score in scores for part in ("mean", "n")),
        *(getattr(figures.timing[name], point) for name in FIGURES for point in POINTS),
        *(part and part.value for part in (figures.task, figures.conversation)),
        *(figures.overruled, *figures.faults.values(), f"as {verdicts}"),
        *(part for each in figures.dispositions.values() for part in (each.value, each.low, each.high)),
        figures.known_endings,
    ]


def days(trends: Trends, names: Mapping[int, str]) -> Iterator[Row]:
    yield ["Day", "Agent", "Kind of call", *HEADINGS]
    kind, verdicts = trends.period.kind, trends.period.verdicts
    for agent, its in trends.by_agent.items():
        yield from ([day, names[agent], kind, *_cells(each, verdicts)] for day, each in its.days.items() if each)


def groups(trends: Trends, groupings: Iterable[Grouping]) -> Iterator[Row]:
    yield ["Key", "Value", *HEADINGS]
    for grouping in groupings:
        yield from ([grouping.key, each.value, *_cells(each, trends.period.verdicts)] for each in grouping.values)


def _tool_cells(tool: ToolFigures) -> Row:
    return [tool.name, tool.calls, tool.uses, tool.errors, tool.time.p50, tool.time.p95, tool.time.n]


def workbook(
    trends: Trends, names: Mapping[int, str], groupings: Sequence[Grouping], tools: Sequence[ToolFigures]
) -> bytes:
    from openpyxl import Workbook  # slow to import
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    scenarios = (
        [s.name, day, tally.passed, tally.n - tally.passed]
        for s in trends.scenarios
        for day, tally in sorted(s.days.items())
    )
    sheets: dict[str, Iterable[Row]] = {
        "Agents": [
            ["Agent", *HEADINGS],
            *([names[pk], *_cells(its.total, its.period.verdicts)] for pk, its in trends.by_agent.items()),
        ],
        "Days": days(trends, names),
        "Scenarios": [["Scenario", "Day", "Passed", "Failed"], *scenarios],
        "Failure reasons": [["Reason", "Calls"], *map(list, trends.reasons)],
        "Groups": groups(trends, groupings),
        "Tools": [TOOL_HEADINGS, *map(_tool_cells, tools)],
    }
    book = Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "B2"
        for column in "ABC":
            sheet.column_dimensions[column].width = 28 if column != "C" else 12
        for row in rows:
            cells = [WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", v) if isinstance(v, str) else v) for v in row]
            for cell in (cell for cell in cells if isinstance(cell.value, str)):
                cell.data_type = "s"  # or text that begins with "=" would be a formula
            sheet.append(cells)
    book.save(file := io.BytesIO())
    return file.getvalue()
