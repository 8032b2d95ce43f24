"""A call and a scenario in, a verdict out."""

import logging
from collections.abc import Mapping
from typing import cast

from evaluations.checks import conversation, masked
from evaluations.checks.base import Check
from evaluations.checks.unread import UnreadCheck
from evaluations.core.call import CallRecord
from evaluations.core.cost import Cost
from evaluations.core.results import CheckResult, Grade, verdict_of
from evaluations.core.tool_effects import ToolEffect
from evaluations.facts import timing
from evaluations.facts.evidence import NOTHING_TAUGHT, Evidence, Taught
from evaluations.grading.doubts import Doubted, OpenGrade
from evaluations.language.mentions import Listener
from scenarios_app.spec.expectations import UNEXPECTED_WRITE
from scenarios_app.spec.phrases import Phrases
from scenarios_app.spec.scenario import Scenario

logger = logging.getLogger(__name__)
FORBIDDEN_CALLS = ("forbidden_call", "tool_not_called", UNEXPECTED_WRITE)
TITLE_OF_NAMED = {"passed": "{}", "failed": "Not met: {}", "skipped": "Not known: {}", "error": "Could not be run: {}"}


def open_grade(
    call: CallRecord, scenario: Scenario, team_phrases: Phrases | None, tools: Mapping[str, ToolEffect]
) -> OpenGrade:
    return OpenGrade(call, lambda meanings: doubted(grade(call, scenario, team_phrases, Taught(tools, meanings))))


def doubted(result: Grade) -> Doubted:
    return Doubted(result, [sentence for check in result.checks for sentence in check.unsure])


def grade(
    call: CallRecord, scenario: Scenario, team_phrases: Phrases | None = None, taught: Taught = NOTHING_TAUGHT
) -> Grade:
    phrases = scenario.phrases + team_phrases if team_phrases else scenario.phrases
    expected = scenario.expectations
    evidence = Evidence(call, expected.all_demands, phrases, Listener(scenario.language, scenario.input.today), taught)
    checks = _of_conversation(evidence)
    checks += [_result_of(check, evidence) for check in cast(list[Check], expected.all_checks)]
    if any(isinstance(check, UnreadCheck) for check in expected.all_checks):
        checks = [_in_doubt_of_what_was_expected(check) for check in checks]
    checks = conversation.explain_cut(evidence, checks)
    verdict = verdict_of(check.outcome for check in checks if check.mandatory)
    deciding = ("failed",) if verdict == "failed" else ("skipped", "error")
    cost = (call.cost or Cost()).with_defaults(scenario.cost)
    return Grade(
        id=call.id,
        scenario=scenario.id,
        verdict=verdict,
        cause=next((check.cause for check in checks if check.mandatory and check.outcome in deciding), None),
        tool_accuracy=_tool_accuracy(evidence, checks),
        checks=checks,
        timing=timing.measure(evidence, scenario.timing_anchors.useful_phrases),
        cost_usd=cost.agent_usd,
        cost_parts=cost.parts,
        cost_complete=cost.complete and call.cost is not None,
        caller_usd=cost.caller_usd,
    )


def _of_conversation(evidence: Evidence) -> list[CheckResult]:
    try:
        return list(conversation.check(evidence))
    except Exception as error:
        return [_broken("conversation", error)]


def _result_of(check: Check, evidence: Evidence) -> CheckResult:
    try:
        result = masked.evaluate(check, evidence)
        if check.name:
            title = TITLE_OF_NAMED[result.outcome].format(check.name)
            return result.model_copy(update={"kind": check.kind, "title": title})
        return result if result.kind == check.kind else result.model_copy(update={"kind": check.kind})
    except Exception as error:
        return _broken(check.kind, error)


def _in_doubt_of_what_was_expected(result: CheckResult) -> CheckResult:
    """A check that could not be read may have asked for that very write."""
    if result.kind != UNEXPECTED_WRITE or result.outcome != "failed":
        return result
    reason = f"{result.reason} A check that could not be run may have expected it."
    return result.model_copy(update={"outcome": "error", "cause": "grader", "reason": reason})


def _broken(kind: str, error: Exception) -> CheckResult:
    """A fault of ours must not become the agent's, or end a run."""
    logger.error("The %s check broke", kind, exc_info=error)
    reason = f"The {kind} check broke: {error!r}."
    return CheckResult(kind=kind, outcome="error", title="The grader broke", reason=reason, cause="grader")


def _tool_accuracy(evidence: Evidence, checks: list[CheckResult]) -> float | None:
    if any(check.kind in FORBIDDEN_CALLS and check.outcome == "failed" for check in checks):
        return 0.0
    calls = max(len(evidence.expected.tools_required), len(evidence.tools))
    return len(evidence.matched) / calls if calls else None
