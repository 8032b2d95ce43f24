"""What a scenario expects of the answer to one turn."""

from collections.abc import Iterator
from typing import cast

from evaluations.checks.base import Check
from evaluations.checks.ended_by import DONE
from evaluations.core.results import CheckResult
from evaluations.facts.answers import AnswerEvidence
from evaluations.facts.ending import ended_by
from evaluations.facts.evidence import Evidence
from evaluations.facts.finding import Finding
from evaluations.facts.script import answers_to, was_played
from evaluations.grading.check_results import result_of
from scenarios_app.spec.scenario import Scenario

TURN = "turn"


def check_turns(evidence: Evidence, scenario: Scenario) -> Iterator[tuple[Check | None, CheckResult]]:
    """Each check with its result. A turn that has only criteria has a result if the judge would find no answer."""
    if not any(turn.expect for turn in scenario.input.turns):
        return
    answers = answers_to(evidence, scenario.input)
    for number, turn in enumerate(scenario.input.turns, 1):
        checks = cast(list[Check], scenario.turn_checks.get(number, []))
        for check in checks:
            if number in answers:
                answer = AnswerEvidence(evidence, answers[number], check.awaits)
                result = answer.in_whole_call(result_of(check, answer))
            else:
                demands = check.demands()
                result = _not_reached(evidence, check.kind, is_owed=bool(demands and demands.asks_for_action))
            yield check, _about_turn(number, result)
        if number not in answers and not checks and any(criterion.mandatory for criterion in turn.criteria):
            yield None, _about_turn(number, _not_reached(evidence, TURN, is_owed=False))


def _not_reached(evidence: Evidence, kind: str, *, is_owed: bool) -> CheckResult:
    """What the agent owed that turn is its failure only if it ended the call itself."""
    finding = Finding(evidence, kind, "The turn was answered", "The agent ended the call before it")
    ender = ended_by(evidence.call)
    if evidence.cut:
        return finding.undecided("The call was cut short before it.")
    if not (was_played(evidence) or evidence.call.unsaid):
        return finding.undecided("Nothing that the caller said or did in this call is like that turn of the script.")
    if ender in ("agent", "transfer"):
        reason = f"{DONE[ender]} before that turn was reached."
        return finding.failed(reason) if is_owed else finding.undecided(reason)
    return finding.undecided("The call ended before that turn was reached.")


def _about_turn(number: int, result: CheckResult) -> CheckResult:
    return result.model_copy(
        update={"title": f"Turn {number}: {result.title}", "reason": f"Turn {number}: {result.reason}"}
    )
