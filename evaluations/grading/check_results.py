"""Running a check, so that its own faults are never the agent's."""

import logging

from evaluations.checks import masked
from evaluations.checks.base import Check
from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence

logger = logging.getLogger(__name__)
TITLE_OF_NAMED = {"passed": "{}", "failed": "Not met: {}", "skipped": "Not known: {}", "error": "Could not be run: {}"}


def result_of(check: Check, evidence: Evidence) -> CheckResult:
    try:
        result = masked.evaluate(check, evidence)
        if check.name:
            title = TITLE_OF_NAMED[result.outcome].format(check.name)
            return result.model_copy(update={"kind": check.kind, "title": title})
        return result if result.kind == check.kind else result.model_copy(update={"kind": check.kind})
    except Exception as error:
        return broken(check.kind, error)


def broken(kind: str, error: Exception) -> CheckResult:
    """A fault of ours must not become the agent's, or end a run."""
    logger.error("The %s check broke", kind, exc_info=error)
    reason = f"The {kind} check broke: {error!r}."
    return CheckResult(kind=kind, outcome="error", title="The grader broke", reason=reason, cause="grader")
