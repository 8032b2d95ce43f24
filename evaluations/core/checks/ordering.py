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


def _succeeded_by(use: ToolUse, moment: Moment) -> bool | None:
    if use.success:
        return use.success.before(moment)
    if use.ok is None and (use.returned or use.started).before(moment) is not False:
        return None
    return False
