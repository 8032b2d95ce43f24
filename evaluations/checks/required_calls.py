"""Calls that must be made, and how often."""

from collections.abc import Iterator

from evaluations.core.results import CheckResult
from evaluations.core.timeline import ToolUse
from evaluations.facts.evidence import Evidence
from evaluations.facts.finding import Finding
from scenarios_app.spec.expectations import RequiredCall
from scenarios_app.spec.values import matches, show, show_fields
from scenarios_app.spec.wording import at, quoted, times


def check(evidence: Evidence) -> Iterator[CheckResult]:
    for index, required in enumerate(evidence.expected.tools_required):
        yield was_called(evidence, required, evidence.matched.get(index))
        if required.max_calls:
            yield _not_too_often(evidence, required, required.max_calls)


def was_called(evidence: Evidence, required: RequiredCall, use: ToolUse | None) -> CheckResult:
    name = required.name
    fault = f"{name} was not called as required"
    finding = Finding(
        evidence, "tool_required", f"{name} was called as required", fault, required.mandatory, needs_tools=True
    )
    wanted = f" with {show_fields(required.args)}" if required.args else ""
    if use and (use.ok or required.may_fail):
        return finding.passed(f"{name} was called{wanted}{at(use.call.at_ms)}.", use.events, proven=True)
    if use:
        return finding.undecided(f"{name} was called{at(use.call.at_ms)}, but no outcome was logged.", use.events)
    taken = set(evidence.matched.values())
    spare = [use for use in evidence.uses_of(name) if use not in taken]
    if not spare:
        return finding.not_done(f"{name} was not called{' again' * bool(evidence.uses_of(name))}{wanted}.")
    unlogged = (use for use in spare if use.ok is not False and not use.has_arguments)
    if required.args and (unknown := next(unlogged, None)):
        return finding.undecided(
            f"{name} was called{at(unknown.call.at_ms)}, but its arguments were not logged.", unknown.events
        )
    nearest = min(spare, key=lambda use: len(_wrong_arguments(required, use)))
    return finding.not_done(
        f"{name} was called{at(nearest.call.at_ms)}, but {_flaw(required, nearest)}.", nearest.events
    )


def _wrong_arguments(required: RequiredCall, use: ToolUse) -> list[str]:
    args = use.call.args
    return [
        f"{key} was {show(args[key])}, not {show(value)}" if key in args else f"{key} was left out"
        for key, value in required.args.items()
        if key not in args or not matches(value, args[key])
    ]


def _flaw(required: RequiredCall, use: ToolUse) -> str:
    if use.call.unreadable_args is not None:
        return f"its arguments could not be read: {quoted(use.call.unreadable_args)}"
    if wrong := _wrong_arguments(required, use):
        return "; ".join(wrong)
    return f"it failed{error_of(use)}"


def error_of(use: ToolUse) -> str:
    """What a failed call answered, to follow a colon."""
    result = use.result.result if use.result else None
    detail = result.get("error") or result if isinstance(result, dict) else result
    return f": {quoted(show(detail).rstrip('.'))}" if detail else ""


def _not_too_often(evidence: Evidence, required: RequiredCall, limit: int) -> CheckResult:
    name, uses = required.name, evidence.uses_of(required.name)
    aim, fault = f"{name} was called at most {times(limit)}", f"{name} was called too often"
    finding = Finding(evidence, "max_calls", aim, fault, required.mandatory, needs_tools=True)
    reason = f"{name} was called {times(len(uses))}, and the limit is {limit}."
    events = [use.started.event for use in uses]
    return finding.failed(reason, events, proven=True) if len(uses) > limit else finding.passed(reason, events)
