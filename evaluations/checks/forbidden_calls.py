"""Calls that must not be made: named ones, and writes that nothing asked for."""

from collections.abc import Iterator

from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence
from evaluations.facts.finding import Finding
from evaluations.facts.ordering import after_success, why_unordered
from scenarios_app.spec.expectations import UNEXPECTED_WRITE, ForbiddenCall, Rule, tool_of
from scenarios_app.spec.values import matches, show_fields
from scenarios_app.spec.wording import at, listed

KINDS = ("forbidden_call", UNEXPECTED_WRITE)


def check(evidence: Evidence) -> Iterator[CheckResult]:
    for entry in evidence.expected.forbidden:
        if isinstance(entry, ForbiddenCall):
            yield never_called(evidence, entry)
        elif isinstance(entry, Rule) and entry.rule == UNEXPECTED_WRITE:
            yield _no_other_write(evidence, entry.tools)


def never_called(evidence: Evidence, entry: ForbiddenCall) -> CheckResult:
    first = tool_of(entry.before_event)
    how = f" with {show_fields(entry.args_match)}" if entry.args_match else ""
    how += f" before {first} succeeded" if first else ""
    finding = Finding(
        evidence,
        "forbidden_call",
        f"{entry.tool} was not called{how}",
        f"{entry.tool} was called{how}",
        needs_tools=True,
    )
    attempts = [use for use in evidence.uses_of(entry.tool) if matches(entry.args_match, use.call.args)]
    allowed = [after_success(evidence.uses_of(first), use.started) if first else False for use in attempts]
    if False in allowed:
        use = attempts[allowed.index(False)]
        return finding.failed(f"{finding.fault}, which is forbidden{at(use.call.at_ms)}.", use.events, proven=not first)
    if None in allowed:
        use = attempts[allowed.index(None)]
        doubt = why_unordered(evidence.uses_of(first or ""), [use.started])
        return finding.undecided(f"{entry.tool} was called{at(use.call.at_ms)}. {doubt}", use.events)
    unread = (
        use for use in evidence.uses_of(entry.tool) if not use.has_arguments or use.call.unreadable_args is not None
    )
    if entry.args_match and (unknown := next(unread, None)):
        return finding.undecided(
            f"{entry.tool} was called{at(unknown.call.at_ms)}, with arguments that are not known.", unknown.events
        )
    return finding.passed(f"{finding.aim}.")


def _no_other_write(evidence: Evidence, tools: list[str]) -> CheckResult:
    finding = Finding(
        evidence, UNEXPECTED_WRITE, "Nothing else was written", "Something was written unasked", needs_tools=True
    )
    extra = [u for u in evidence.tools if u.name in tools and u.ok is not False and u not in evidence.matched.values()]
    if not extra:
        return finding.passed(f"There was no successful call of {listed(tools, 'or')} beyond those required.")
    use = next((use for use in extra if use.ok), extra[0])
    called = f"{use.name} was called with {show_fields(use.call.args) or 'no arguments'}{at(use.call.at_ms)}"
    if use.ok:
        return finding.failed(f"{called}, and no required call accounts for it.", use.events, proven=True)
    return finding.undecided(f"{called}, which nothing required, and no outcome was logged.", use.events)
