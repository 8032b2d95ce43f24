"""Whether something came after a tool's success, where the evidence may not say."""

from collections.abc import Iterable, Sequence

from evaluations.core.timeline import Moment, ToolUse
from scenarios_app.spec.wording import at


def any_of(answers: Iterable[bool | None]) -> bool | None:
    found: bool | None = False
    for answer in answers:
        if answer:
            return True
        found = None if answer is None else found
    return found


def after_success(uses: Iterable[ToolUse], moment: Moment) -> bool | None:
    return any_of(_succeeded_by(use, moment) for use in uses)


def why_unordered(uses: Sequence[ToolUse], moments: Iterable[Moment]) -> str:
    """Where `after_success` is None for one of `moments`: a success too close to it, or an outcome that is missing."""
    for moment in moments:
        for use in uses:
            if use.result and use.success and use.success.before(moment) is None:
                return f"{use.name} succeeded{at(use.result.at_ms)} too close to that to tell which came first."
    unknown = next(use for use in uses if use.ok is None)
    return f"The call does not show whether {unknown.name} succeeded."


def earliest(uses: Iterable[ToolUse]) -> list[ToolUse]:
    """The few that decide `after_success` for any moment. Events are in order of time, so later ones add nothing."""
    firsts: dict[tuple[bool | None, bool, bool], ToolUse] = {}
    for use in sorted(uses, key=lambda use: (use.returned or use.started).event):
        firsts.setdefault((use.ok, use.returned is None, (use.returned or use.started).earliest is None), use)
    return list(firsts.values())


def _succeeded_by(use: ToolUse, moment: Moment) -> bool | None:
    if use.success:
        return use.success.before(moment)
    if use.ok is None and (use.returned or use.started).before(moment) is not False:
        return None
    return False
