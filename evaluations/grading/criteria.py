"""The conversation's verdict, from criteria and must-pass metrics, and how it joins the task's."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from evaluations.core.call import Cause, Speaker
from evaluations.core.results import CRITERIA, CriterionResult, Grade, GroupResult, MetricResult, Slot, verdict_of
from evaluations.facts.evidence import Evidence
from evaluations.grading.scorecard import allowing_for_gaps
from evaluations.grading.trial_card import CriterionRubric, TrialCard
from scenarios_app.spec.wording import quoted

NOT_JUDGED = "The judge gave no verdict"


class Part(NamedTuple):
    """One thing that counts in the conversation's verdict. Calls are grouped by `title`."""

    outcome: str
    title: str = ""
    sentence: str = ""
    cause: Cause | None = None


def with_conversation(
    by_scenario: Grade,
    card: TrialCard,
    evidence: Evidence,
    groups: Mapping[Speaker, GroupResult],
    judged: Mapping[Slot, MetricResult],
) -> Grade:
    """The trial passes only if both its task and its conversation do."""
    reached = card.answers_in(evidence.call)
    criteria = [_result_of(each, judged[CRITERIA, n], evidence, reached) for n, each in enumerate(card.criteria)]
    common = [each for each in criteria if each.must_pass and not each.alternative]
    of_alternatives = [each for each in criteria if each.must_pass and each.alternative]
    parts = [
        *_of_criteria(_applying(common) if _applying(of_alternatives) else common, evidence),
        *_of_alternatives(of_alternatives, by_scenario, evidence),
        *_of_metrics(groups, evidence),
    ]
    task = by_scenario.task or by_scenario.verdict
    conversation = verdict_of(part.outcome for part in parts) if parts else None
    verdict = verdict_of([task, conversation or "passed"])
    deciding = [part for part in parts if part.outcome == conversation != "passed"]
    cause = by_scenario.cause if task == verdict else deciding[0].cause
    return by_scenario.model_copy(
        update={
            "verdict": verdict,
            "cause": None if verdict == "passed" else cause,
            "task": conversation and task,
            "conversation": conversation,
            "conversation_reasons": {part.title: part.sentence for part in deciding},
            "criteria": criteria,
        }
    )


def _result_of(
    criterion: CriterionRubric, judged: MetricResult, evidence: Evidence, reached: Mapping[int, range]
) -> CriterionResult:
    result = allowing_for_gaps(judged, evidence, "agent")
    if criterion.turn and criterion.turn not in reached and not judged.is_unanswered:
        why = f"The caller's turn {criterion.turn} is not in this call, so there is no answer to judge."
        result = result.model_copy(update={"outcome": "skipped", "reason": why, "events": (), "unfound": ()})
    return CriterionResult(
        **dict(result),
        text=criterion.prompt,
        reference=criterion.reference,
        document=criterion.document_name,
        turn=criterion.turn,
        alternative=criterion.alternative,
    )


def _applying(criteria: Sequence[CriterionResult]) -> list[CriterionResult]:
    return [each for each in criteria if each.outcome != "not_applicable"]


def _of_criteria(criteria: Sequence[CriterionResult], evidence: Evidence) -> list[Part]:
    """One that does not apply is left out. If none applies, the call has not shown what it was to test."""
    applying = _applying(criteria)
    if criteria and not applying:
        sentence = f"{quoted(criteria[0].name)} did not apply to this call. {criteria[0].reason}"
        return [Part("inconclusive", "No criterion applied", sentence, "evidence")]
    return [_part(each, evidence) for each in applying]


def _of_alternatives(criteria: Sequence[CriterionResult], by_scenario: Grade, evidence: Evidence) -> list[Part]:
    """The checks and the criteria of the same alternative must hold. If no checks do, the task has failed already."""
    if not criteria:
        return []
    parts = []
    for number, by_checks in enumerate(by_scenario.alternatives, 1):
        if by_checks == "failed":
            continue
        its_own = _of_criteria([each for each in criteria if each.alternative == number], evidence)
        if by_checks == "inconclusive":
            sentence = f"The checks of alternative {number} could not be decided."
            its_own.append(Part("inconclusive", "No alternative is known to hold", sentence, "evidence"))
        outcome = verdict_of(["passed", *(part.outcome for part in its_own)])
        parts.append(next((part for part in its_own if part.outcome == outcome), Part(outcome)))
    for best in ("passed", "inconclusive"):
        if found := [part for part in parts if part.outcome == best]:
            return found[:1]
    return parts


def _of_metrics(groups: Mapping[Speaker, GroupResult], evidence: Evidence) -> Iterator[Part]:
    for speaker, group in groups.items():
        for metric in group.metrics:
            if metric.must_pass and metric.outcome != "not_applicable":
                yield _part(metric, evidence, speaker)


def _part(result: MetricResult, evidence: Evidence, speaker: Speaker = "agent") -> Part:
    name = quoted(result.name)
    if result.outcome == "passed":
        return Part("passed")
    if result.outcome == "failed":
        cause: Cause | None = "assistant" if speaker == "agent" else None
        return Part("failed", f"Not met: {result.name}", f"{name} was not met. {result.reason}", cause)
    if result.kind == "judge" and result.is_unanswered and not evidence.cut:
        return Part("inconclusive", NOT_JUDGED, f"{name} was not judged. {result.reason}", "grader")
    sentence = f"{name} could not be decided. {result.reason}"
    return Part("inconclusive", f"Not known: {result.name}", sentence, _cause_of_doubt(result, evidence))


def _cause_of_doubt(result: MetricResult, evidence: Evidence) -> Cause:
    if evidence.cut:
        return evidence.cut.cause
    return "grader" if result.outcome == "error" else "evidence"
