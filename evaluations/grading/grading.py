"""A call and a scenario in, a verdict out."""

import logging
from collections.abc import Callable, Iterable

from evaluations.checks import (
    conversation,
    early_claims,
    final_state,
    forbidden_calls,
    required_calls,
    spoken_values,
)
from evaluations.core.call import CallRecord
from evaluations.core.cost import Cost
from evaluations.core.results import CheckResult, Grade, verdict_of
from evaluations.facts import timing
from evaluations.facts.evidence import Evidence
from evaluations.language.mentions import Listener
from scenarios_app.spec.phrases import Phrases
from scenarios_app.spec.scenario import Scenario

logger = logging.getLogger(__name__)
Checker = Callable[[Evidence], Iterable[CheckResult]]

# In the order in which a person would look for the cause of a failure.
CHECKERS: dict[str, Checker] = {
    "conversation": conversation.check,
    "forbidden_call": forbidden_calls.check,
    "tool_required": required_calls.check,
    "early_claim": early_claims.check,
    "final_state": final_state.check,
    "spoken_confirmation": spoken_values.check,
}


def grade(call: CallRecord, scenario: Scenario, team_phrases: Phrases | None = None) -> Grade:
    phrases = scenario.phrases + team_phrases if team_phrases else scenario.phrases
    evidence = Evidence(call, scenario.expectations, phrases, Listener(scenario.language, scenario.input.today))
    checks = [result for kind, checker in CHECKERS.items() for result in _run(kind, checker, evidence)]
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


def _run(kind: str, checker: Checker, evidence: Evidence) -> list[CheckResult]:
    try:
        return list(checker(evidence))
    except Exception as error:  # a fault of ours must not become the agent's, or end a run
        logger.exception("The %s check broke", kind)
        reason = f"The {kind} check broke: {error!r}."
        return [CheckResult(kind=kind, outcome="error", title="The grader broke", reason=reason, cause="grader")]


def _tool_accuracy(evidence: Evidence, checks: list[CheckResult]) -> float | None:
    if any(check.kind in forbidden_calls.KINDS and check.outcome == "failed" for check in checks):
        return 0.0
    calls = max(len(evidence.expected.tools_required), len(evidence.tools))
    return len(evidence.matched) / calls if calls else None
