"""A summary for people at a terminal."""

from collections.abc import Sequence
from decimal import Decimal

from rich.console import Console
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from evaluations.core.breakdown import label_of
from evaluations.core.comparison import Comparison, Interval, signed
from evaluations.core.results import ALL_FIGURES, Grade
from evaluations.core.statistics import Rate
from evaluations.core.summary import Summary, outcomes_in_words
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
            reason = check.reason if check.mandatory else f"{check.reason} (optional)"
            table.add_row(Text(*MARKS.get(check.outcome, UNDECIDED)), safe(reason))
        for criterion in grade.criteria:
            optional = "" if criterion.must_pass else " (optional)"
            line = f"{criterion.name}{optional} The judge: {criterion.reason}"
            table.add_row(Text(*MARKS.get(criterion.outcome, UNDECIDED)), safe(line))
        for name, group in (grade.scorecard or {}).items():
            if not group.only_describes:
                table.add_row(
                    Text(*MARKS.get(group.outcome, UNDECIDED)), safe(f"{name.capitalize()}: {group.reason}", "bold")
                )
            for metric in group.metrics:
                if metric.value:
                    table.add_row("", safe(f"  {metric.name}: {metric.value}", "default"))
                    continue
                score = f" ({metric.score} of 5)" if metric.score else ""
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


def print_gate(sentence: str, comparison: Comparison | None) -> None:
    console = Console(highlight=False)
    console.print(Padding(safe(sentence, "bold"), (1, 0, 0, 0), expand=False))
    for warning in comparison.warnings if comparison else ():
        console.print(safe(warning, "yellow"))


def print_comparison(comparison: Comparison) -> None:
    console, sides = Console(highlight=False), (comparison.before, comparison.after)
    console.print(safe(comparison.sentence, "bold"))
    for warning in comparison.warnings:
        console.print(safe(warning, "yellow"))
    if more := comparison.to_settle:
        cost = f", for about {dollars(more.cost_usd)}" if more.cost_usd is not None else ""
        repeats = f"repeat each scenario about {count(more.more_repeats, 'more time')} in both"
        console.print(
            f"To settle a difference of {more.difference * 100:.3g} "
            f"points, {repeats}: {count(more.more_trials, 'trial')}{cost}."
        )
    figures = Table("", *(Column(safe(side.name)) for side in sides), box=None, pad_edge=False)
    figures.add_row("Pass rate", *(_with_interval(side.pass_rate) for side in sides))
    if comparison.after.conversation:
        figures.add_row("Task", *(_with_interval(side.task) for side in sides))
        figures.add_row("Conversation", *(_with_interval(side.conversation) for side in sides))
    figures.add_row("Cost per success", *(_cost_with_interval(side.cost_per_success_usd) for side in sides))
    for name, label in ALL_FIGURES.items():
        spreads = [side.timing.get(name) for side in sides]
        if any(spread and spread.n for spread in spreads):
            figures.add_row(
                label, *(f"p50 {duration(s.p50)}, p95 {duration(s.p95)}, n={s.n}" if s and s.n else "" for s in spreads)
            )
    for change in comparison.changes:
        figures.add_row(safe(change.what, "yellow"), safe(change.before), safe(change.after))
    scenarios = _table("Scenario", "Before", "After", "Points", "Interval", "")
    for each in comparison.scenarios if len(comparison.scenarios) > 1 else ():
        value, low, high = (signed(share) for _, share in each.difference)
        scenarios.add_row(
            safe(each.id),
            percent(each.before.value),
            percent(each.after.value),
            value,
            f"{low} to {high}",
            each.verdict.replace("_", " "),
        )
    for table in (figures, scenarios):
        if table.row_count:
            console.print(Padding(table, (1, 0, 0, 0), expand=False))


def _cost_with_interval(cost: Interval) -> str:
    if cost.low is None:
        return dollars(cost.value)
    return f"{dollars(cost.value)} ({dollars(cost.low)} to {dollars(cost.high)})"


def _spent(usd: Decimal, *, complete: bool) -> str:
    return dollars(usd) if complete else f"{dollars(usd)} or more"


def _interval(rate: Rate) -> str:
    return f"{percent(rate.low)} to {percent(rate.high)}" if rate.n else ""


def _with_interval(rate: Rate | None) -> str:
    return f"{percent(rate.value)} ({_interval(rate)}, n={rate.n})" if rate and rate.n else "none decided"


def _headline(summary: Summary) -> Table:
    rate, cost = summary.pass_rate, summary.cost
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_row(
        "Pass rate",
        f"{percent(rate.value)} (95% interval {_interval(rate)}, n={rate.n})" if rate.n else "no call was decided",
    )
    if summary.conversation:
        table.add_row("  Task", _with_interval(summary.task))
        table.add_row("  Conversation", _with_interval(summary.conversation))
    not_run = f" ({summary.not_run} not run)" if summary.not_run else ""
    saved = f"; stopping early saved {summary.saved} more" if summary.saved else ""
    table.add_row(
        "Calls",
        f"{summary.passed} passed, {summary.failed} failed, {summary.inconclusive} inconclusive{not_run}, "
        f"of {summary.due}{saved}",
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
    for group, outcomes in summary.groups.items():
        table.add_row(f"{group.capitalize()} scorecard", outcomes_in_words(outcomes))
    for group, score in summary.scores.items():
        table.add_row(f"{group.capitalize()} score", f"{score.mean:.2f} of 5 on average (n={score.n})")
    if turns := summary.turn_taking:
        answered = f"{turns.answered} of {turns.answered + turns.missed} turns answered in time"
        table.add_row("Turn taking", f"{answered}, {count(turns.interruptions, 'interruption')}")
        if turns.withheld:
            table.add_row(
                "Timings withheld",
                f"{count(turns.withheld, 'trial')}, in which our worker fell behind; their turns are not counted",
            )
    if cost.judge_usd is not None:
        table.add_row("Judge", _spent(cost.judge_usd, complete=cost.judge_complete))
    if cost.caller_usd is not None:
        table.add_row("Simulated caller", _spent(cost.caller_usd, complete=not cost.lost_attempts))
    if cost.lost_attempts:
        table.add_row("Lost with a worker", f"{count(cost.lost_attempts, 'attempt')}, at an unknown cost")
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
        rate, name = one.pass_rate, safe(label_of(one), f"link {one.url}" if one.url else "")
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
            cells = [duration(getattr(spread, p)) + ("*" if p in spread.too_few else "") for p in ("p50", "p90", "p95")]
            table.add_row(ALL_FIGURES[name], *cells, str(spread.n))
            table.caption = "* too few calls to trust this figure" if spread.too_few else table.caption
    table.caption_justify = "left"
    return table
