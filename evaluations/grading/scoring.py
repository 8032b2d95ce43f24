"""A call and a scorecard in, a grade out."""

from collections.abc import Mapping
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from evaluations.core.call import CallRecord, Cause, Speaker
from evaluations.core.cost import Cost
from evaluations.core.results import Grade, GroupResult, MetricResult, Slot, verdict_of
from evaluations.core.tool_effects import ToolEffect
from evaluations.facts import timing
from evaluations.facts.evidence import Evidence, Taught
from evaluations.grading import scorecard
from evaluations.grading.criteria import with_conversation
from evaluations.grading.doubts import Doubted, Meanings, OpenGrade
from evaluations.grading.grading import doubted, grade
from evaluations.grading.known_tools import effects_of
from evaluations.grading.scorecard import Scorecard
from evaluations.grading.trial_card import TrialCard
from evaluations.language.mentions import Listener
from scenarios_app.spec.expectations import Demands
from scenarios_app.spec.phrases import Phrases
from scenarios_app.spec.scenario import Scenario

NOTHING_EXPECTED = Demands.model_construct()
NO_COST = Cost.model_construct()


class Judgement(NamedTuple):
    """The rubrics' results, and what they cost whether or not the replies could be used."""

    results: dict[Slot, MetricResult]
    usd: Decimal | None = None
    met_an_outage: bool = False  # of a kind that passes by itself
    needs_mending: bool = False  # no call can be judged until a person sees to the key, the model or the credit
    why_not_asked: str = ""
    timed_out: bool = False  # a request got no reply, so `usd` may be too low


def unjudged(card: Scorecard, outcome: str, reason: str) -> Judgement:
    return Judgement({slot: scorecard.result_of(rubric, outcome, reason) for slot, rubric in card.rubrics.items()})


def not_asked(card: Scorecard, reason: str) -> Judgement:
    """For a reason of ours, such as a missing key, and not for anything about the call."""
    return unjudged(card, "skipped", reason)._replace(why_not_asked=reason)


def judgement_in(grade: Grade, card: Scorecard) -> Judgement:
    """What the judge said for a grade that was scored with `card`."""
    return Judgement({slot: grade.result_at(slot) for slot in card.rubrics})


def our_failure(grade: Grade, judgement: Judgement) -> str:
    """Why a part of this grade is missing through no fault of the call. Empty if none is."""
    results = [*grade.metrics, *judgement.results.values()]
    return judgement.why_not_asked or next((each.reason for each in results if each.outcome == "error"), "")


def is_worth_keeping(earlier: Grade, incomplete: Grade) -> bool:
    """An earlier grade gives way to one that met a failure of ours only if it met one too, and no answer is lost."""
    if not earlier.metrics or earlier.conversation != incomplete.conversation:
        return False
    if not any(each.is_unanswered for each in earlier.metrics):
        return True
    was_judged = any(each.kind == "judge" and not each.is_unanswered for each in earlier.metrics)
    return was_judged or any(each.kind != "judge" and each.is_unanswered for each in incomplete.metrics)


def open_score(call: CallRecord, card: Scorecard, judgement: Judgement, by_scenario: Grade | None = None) -> OpenGrade:
    return OpenGrade(call, partial(scored_knowing, call, card, judgement, by_scenario))


def open_by_both(
    call: CallRecord,
    scenario: Scenario,
    team_phrases: Phrases | None,
    tools: Mapping[str, ToolEffect],
    card: Scorecard,
    judgement: Judgement,
) -> OpenGrade:
    """By the scenario's checks, and then by the card."""

    def grader(meanings: Meanings) -> Doubted:
        first = doubted(grade(call, scenario, team_phrases, Taught(tools, meanings)))
        second = scored_knowing(call, card, judgement, first.grade, meanings)
        return Doubted(second.grade, first.unsure + second.unsure)

    return OpenGrade(call, grader)


def scored_knowing(
    call: CallRecord, card: Scorecard, judgement: Judgement, by_scenario: Grade | None, meanings: Meanings
) -> Doubted:
    taught = Taught(effects_of(card.tools), meanings)
    evidence = Evidence(call, NOTHING_EXPECTED, card.phrases, Listener(card.language), taught)
    unsure: list[str] = []
    groups = scorecard.score(card, evidence, judgement.results, unsure)
    if not by_scenario:
        return Doubted(_grade_of(evidence, groups, judgement), unsure)
    scored = by_scenario.model_copy(update={"judge_usd": judgement.usd})
    if any(group.metrics for group in groups.values()):
        scored = scored.model_copy(update={"scorecard": groups})
    if isinstance(card, TrialCard):  # any other card, such as a later regrade's, leaves a trial's verdict alone
        scored = with_conversation(scored, card, evidence, groups, judgement.results)
        scored = scored.model_copy(update={"awaits_judge": not evidence.cut and _awaits_judge(scored, judgement)})
    return Doubted(scored, unsure)


def _awaits_judge(result: Grade, judgement: Judgement) -> bool:
    """A conversation that the judge has decided is never put to it again, or it could be asked until it passed."""
    answers = judgement.results.values()
    has_failed_us = bool(judgement.why_not_asked) or any(each.outcome == "error" for each in answers)
    has_had_a_say = any(each.must_pass and not each.is_unanswered for each in answers)
    return has_failed_us and (result.conversation == "inconclusive" or not has_had_a_say)


def _grade_of(evidence: Evidence, groups: dict[Speaker, GroupResult], judgement: Judgement) -> Grade:
    call = evidence.call
    applying = (group for group in groups.values() if group.applies)
    verdict, cost = verdict_of(group.outcome for group in applying), call.cost or NO_COST
    cause: Cause | None = "assistant" if groups["agent"].outcome == "failed" else None
    if verdict == "inconclusive" and any(group.outcome == "error" for group in groups.values()):
        cause = "grader"
    elif verdict == "inconclusive":
        cause = evidence.cut.cause if evidence.cut else "evidence"
    return Grade(
        id=call.id,
        verdict=verdict,
        cause=cause,
        timing=timing.measure(evidence),
        sound_measures=call.sound_measures,
        cost_usd=cost.agent_usd,
        cost_parts=cost.parts,
        cost_complete=cost.complete,
        scorecard=groups,
        judge_usd=judgement.usd,
    )
