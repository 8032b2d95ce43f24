"""Whether two gradings of a call found the same things wrong."""

from evaluations.core.results import Grade


def finds_nothing_new(earlier: Grade, later: Grade) -> bool:
    """True if what someone said of the earlier grading also answers the later one."""
    return later.verdict == earlier.verdict and _findings(later) <= _findings(earlier)


def _findings(grade: Grade) -> set[tuple[str, str | int]]:
    """A check is known by its sentence. The judge words a finding anew each time, so that is known by its turns."""
    if grade.checks:
        of_checks = {(check.title, check.reason) for check in grade.deciding}
        return {*of_checks, *((title, "") for title in grade.conversation_reasons)}
    findings: set[tuple[str, str | int]] = {(title, "") for title in grade.reasons}
    failed_groups = [group for group in (grade.scorecard or {}).values() if group.outcome == "failed"]
    for metric in (metric for group in failed_groups for metric in group.failures):
        if metric.model:
            findings.update((metric.name, event) for event in metric.events)
        else:
            findings.add((metric.name, metric.reason))
    return findings
