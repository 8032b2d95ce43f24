"""For checks that hold a figure between a lowest and a highest value."""

from typing import Any

from evaluations.core.results import CheckResult
from evaluations.facts.finding import Finding
from scenarios_app.spec.base import Problem, faults


def check_bounds(model: Any, low: str, high: str) -> None:
    least, most = getattr(model, low), getattr(model, high)
    if least is None and most is None:
        raise faults(Problem((high,), "Give a lowest value, a highest value or both."))
    if least is not None and most is not None and least > most:
        raise faults(Problem((high,), "This is below the lowest value."))


def within(finding: Finding, sentence: str, value: float, least: float | None, most: float | None) -> CheckResult:
    if most is not None and value > most:
        return finding.failed(f"{sentence}, over the limit of {most:g}.")
    if least is not None and value < least:
        return finding.not_done(f"{sentence}, under the least of {least:g}.")
    return finding.passed(f"{sentence}.")


def between(least: float | None, most: float | None) -> str:
    if least is None:
        return f"at most {most:g}"
    return f"at least {least:g}" if most is None else f"{least:g} to {most:g}"
