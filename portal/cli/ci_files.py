"""A run as the Markdown summary that CI systems show."""

import re

from evaluations.core.breakdown import tables_of
from evaluations.core.comparison import Comparison, signed
from evaluations.core.gate import FAILED, INCONCLUSIVE, PASSED, Gate
from evaluations.core.run_report import RunFacts
from evaluations.core.statistics import Rate
from evaluations.core.summary import Summary, outcomes_in_words
from scenarios_app.spec.wording import dollars, percent

ROWS_SHOWN = 100
REASONS_SHOWN = 10
HEADLINES = {PASSED: "passed", FAILED: "failed", INCONCLUSIVE: "inconclusive"}
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$@!]|#(?=\d)|:(?=//)|(?<=www)\.")


def markdown(summary: Summary, run: RunFacts, gate: Gate, comparison: Comparison | None) -> str:
    cost = dollars(summary.cost.per_success_usd)
    if summary.cost.per_success_usd and not summary.cost.complete:
        cost += " or more"
    warnings = [run.message, *run.warnings, *(comparison.warnings if comparison else ())]
    lines = [
        f"## Voiceproof: {HEADLINES[gate.status]}\n",
        _plain(gate.sentence) + (f" [Run {run.id}]({run.url})\n" if run.url else "\n"),
        *(f"> {_plain(warning)}\n" for warning in warnings if warning),
        "| Pass rate | Passed | Failed | Inconclusive | Cost per success |\n|---|---|---|---|---|",
        f"| {_rate(summary.pass_rate)} | {summary.passed} | {summary.failed} | {summary.inconclusive} "
        f"| {_plain(cost)} |\n",
        *(f"{group.capitalize()} scorecard: {outcomes_in_words(each)}.\n" for group, each in summary.groups.items()),
        *_scenario_table(summary, comparison),
        *_breakdown_tables(summary),
    ]
    if summary.reasons:
        lines.append("\n### Why trials did not pass\n")
    for each in summary.reasons[:REASONS_SHOWN]:
        lines.append(f"- **{each.calls} {each.verdict}**: {_plain(each.example or each.title)}")
    return "\n".join(lines) + "\n"


def _scenario_table(summary: Summary, comparison: Comparison | None) -> list[str]:
    changes = {each.id: each for each in comparison.scenarios} if comparison else {}
    headings = ["Scenario", "Pass rate", "Against the baseline"] if changes else ["Scenario", "Pass rate"]
    lines = [_row(headings), "|" + "---|" * len(headings)]
    for scenario in sorted(summary.scenarios, key=lambda each: each.pass_rate.value or 0)[:ROWS_SHOWN]:
        cells = [_plain(scenario.id), _rate(scenario.pass_rate)]
        if change := changes.get(scenario.id):
            cells.append(f"{signed(change.difference.value)} points, {change.verdict.replace('_', ' ')}")
        elif changes:
            cells.append("not compared")
        lines.append(_row(cells))
    if len(summary.scenarios) > ROWS_SHOWN:
        lines.append(f"\n{len(summary.scenarios) - ROWS_SHOWN} stronger scenarios are left out.")
    return lines


def _breakdown_tables(summary: Summary) -> list[str]:
    lines = []
    for title, slices in tables_of(summary.breakdown).items():
        lines += ["", _row([title.capitalize(), "Pass rate"]), "|---|---|"]
        for label, part in slices[:ROWS_SHOWN]:
            name = f"[{_plain(label)}]({part.url})" if part.url else _plain(label)
            lines.append(_row([name, _rate(part.pass_rate)]))
    return lines


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def markdown_with_no_run(gate: Gate) -> str:
    return f"## Voiceproof: {HEADLINES[gate.status]}\n\n{_plain(gate.sentence)}\n"


def _rate(rate: Rate) -> str:
    return (
        f"{percent(rate.value)} ({percent(rate.low)} to {percent(rate.high)}, n={rate.n})" if rate.n else "none decided"
    )


def _plain(text: str) -> str:
    """An agent's words must not become links, mentions or table cells."""
    return _MARKUP.sub(lambda mark: "@\u200b" if mark[0] == "@" else f"\\{mark[0]}", " ".join(text.split()))
