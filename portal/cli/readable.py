"""A summary for people at a terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from evaluations.core.results import Grade
from evaluations.core.statistics import Rate
from evaluations.core.summary import Summary
from evaluations.core.timing import ALL_FIGURES
from scenarios_app.spec.wording import count, dollars, duration, percent

MARKS = {"passed": ("✓", "green"), "failed": ("✗", "red")}
UNDECIDED = ("?", "yellow")


def safe(text: str, style: str = "") -> Text:
    """An agent's words are neither markup nor terminal escapes."""
    return Text("".join(character if character.isprintable() else " " for character in text), style)


def print_checks(grades: Sequence[Grade]) -> None:
    console = Console(highlight=False)
    for grade in grades:
        console.print(safe(f"{grade.id}: {grade.verdict}", f"bold {MARKS.get(grade.verdict, UNDECIDED)[1]}"))
        table = Table.grid(padding=(0, 1))
        for check in grade.checks:
            table.add_row(
                Text(*MARKS.get(check.outcome, UNDECIDED)), safe(check.reason + " (optional)" * (not check.mandatory))
            )
        for name, group in (grade.scorecard or {}).items():
            if group.metrics:
                table.add_row(
                    Text(*MARKS.get(group.outcome, UNDECIDED)), safe(f"{name.capitalize()}: {group.reason}", "bold")
                )
            for metric in group.metrics:
                score = f" ({metric.score} of 5)" * bool(metric.score)
                table.add_row(
                    "",
                    Text(*MARKS.get(metric.outcome, UNDECIDED))
                    + safe(f" {metric.name}{score}: {metric.reason}", "default"),
                )
        console.print(Padding(table, (0, 0, 1, 2), expand=False))


def print_summary(summary: Summary) -> None:
    console = Console(highlight=False)
    console.print(_headline(summary))
    if summary.too_inconclusive:
        console.print("More than 10% was inconclusive, so this passes no gate.", style="yellow")
    for table in (_scenarios(summary), _breakdown(summary), _reasons(summary), _timings(summary)):
        if table.row_count > 0:
            console.print(Padding(table, (1, 0, 0, 0), expand=False))


def _interval(rate: Rate) -> str:
    return f"{percent(rate.low)} to {percent(rate.high)}" if rate.n else ""


def _headline(summary: Summary) -> Table:
    rate, cost = summary.pass_rate, summary.cost
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_row(
        "Pass rate",
        f"{percent(rate.value)} (95% interval {_interval(rate)}, n={rate.n})" if rate.n else "no call was decided",
    )
    not_run = f" ({summary.not_run} not run)" * bool(summary.not_run)
    table.add_row(
        "Calls",
        f"{summary.passed} passed, {summary.failed} failed, {summary.inconclusive} inconclusive{not_run}, "
        f"of {summary.planned}",
    )
    if like := summary.clustered_pass_rate:
        table.add_row("Scenarios like these", f"{_interval(like)} (clustered over {like.n} scenarios)")
    if repeated := [f"pass^{k} {percent(value)}" for k, value in summary.pass_k.items() if k > 1]:
        table.add_row("Reliability", ", ".join(repeated))
    if cost.total_usd is None:
        table.add_row("Cost per success", "unknown: no usage was reported, or the model has no price")
    else:
        gap = "" if cost.complete else f"; incomplete, {count(cost.unpriced_calls, 'call')} without a full price"
        each = dollars(cost.per_success_usd) if summary.passed else "no success"
        table.add_row("Cost per success", f"{each} ({dollars(cost.total_usd)} in all{gap})")
    for group, score in summary.scores.items():
        table.add_row(f"{group.capitalize()} score", f"{score.mean:.2f} of 5 on average (n={score.n})")
    if turns := summary.turn_taking:
        answered = f"{turns.answered} of {turns.answered + turns.missed} turns answered in time"
        table.add_row("Turn taking", f"{answered}, {count(turns.interruptions, 'interruption')}")
        if turns.withheld:
            table.add_row("Timings withheld", f"{count(turns.withheld, 'trial')}, in which our worker fell behind")
    if cost.judge_usd is not None:
        table.add_row("Judge", dollars(cost.judge_usd))
    if cost.caller_usd is not None:
        table.add_row("Simulated caller", dollars(cost.caller_usd))
    return table


def _table(*headings: str) -> Table:
    return Table(*headings, box=None, pad_edge=False)


def _scenarios(summary: Summary) -> Table:
    table = _table("Scenario", "Passed", "Rate", "95% interval", "Inconclusive")
    for one in summary.scenarios if len(summary.scenarios) > 1 else ():
        rate = one.pass_rate
        table.add_row(
            safe(one.id), f"{one.passed} of {rate.n}", percent(rate.value), _interval(rate), str(one.inconclusive)
        )
    return table


def _breakdown(summary: Summary) -> Table:
    table = _table("By", "", "Passed", "Rate", "95% interval", "Inconclusive")
    for one in summary.breakdown:
        rate, name = one.pass_rate, one.name.replace("_", " ")
        table.add_row(
            one.by, name, f"{one.passed} of {rate.n}", percent(rate.value), _interval(rate), str(one.inconclusive)
        )
    return table


def _reasons(summary: Summary) -> Table:
    table = _table("Calls", "Why they did not pass")
    for reason in summary.reasons[:20]:
        mark, colour = MARKS.get(reason.verdict, UNDECIDED)
        table.add_row(Text(f"{mark} {reason.calls}", colour), safe(reason.title) + "\n" + safe(reason.example, "dim"))
    return table


def _timings(summary: Summary) -> Table:
    table = _table("Timing", "p50", "p90", "p95", "n")
    for name, spread in summary.timing.items():
        if spread.n:
            cells = [duration(getattr(spread, p)) + "*" * (p in spread.too_few) for p in ("p50", "p90", "p95")]
            table.add_row(ALL_FIGURES[name], *cells, str(spread.n))
            table.caption = "* too few calls to trust this figure" if spread.too_few else table.caption
    table.caption_justify = "left"
    return table
