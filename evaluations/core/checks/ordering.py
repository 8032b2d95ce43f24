"""Whether something came after a tool's success, where the evidence may not say."""

from collections.abc import Iterable

from evaluations.core.timeline import Moment, ToolUse


def any_of(answers: Iterable[bool | None]) -> bool | None:
    found: bool | None = False
    for answer in answers:
        if answer:
            return True
        found = None if answer is None else found
    return found


def after_success(uses: Iterable[ToolUse], moment: Moment) -> bool | None:
    return any_of(_succeeded_by(use, moment) for use in uses)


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
