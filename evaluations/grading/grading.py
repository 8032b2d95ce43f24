"""A call and a scenario in, a verdict out. Criteria are the judge's, and are added to it afterwards."""

from collections.abc import Mapping

from evaluations.checks import conversation
from evaluations.core.call import CallRecord
from evaluations.core.cost import Cost
from evaluations.core.results import Grade, Verdict
from evaluations.core.tool_effects import ToolEffect
from evaluations.facts import timing
from evaluations.facts.evidence import NOTHING_TAUGHT, Evidence, Taught
from evaluations.grading import alternatives
from evaluations.grading.checked import CheckedCall, deciding, verdict_by
from evaluations.grading.doubts import Doubted, OpenGrade
from evaluations.grading.tool_accuracy import tool_accuracy
from evaluations.language.mentions import Listener
from scenarios_app.spec.phrases import Phrases
from scenarios_app.spec.scenario import Scenario


def open_grade(
    call: CallRecord, scenario: Scenario, team_phrases: Phrases | None, tools: Mapping[str, ToolEffect]
) -> OpenGrade:
    return OpenGrade(call, lambda meanings: doubted(grade(call, scenario, team_phrases, Taught(tools, meanings))))


def doubted(result: Grade) -> Doubted:
    return Doubted(result, [sentence for check in result.checks for sentence in check.unsure])


def evidence_of(
    call: CallRecord, scenario: Scenario, team_phrases: Phrases | None, taught: Taught = NOTHING_TAUGHT
) -> Evidence:
    phrases = scenario.phrases + team_phrases if team_phrases else scenario.phrases
    return Evidence(call, scenario.demands, phrases, Listener(scenario.language, scenario.input.today), taught)


def grade(
    call: CallRecord, scenario: Scenario, team_phrases: Phrases | None = None, taught: Taught = NOTHING_TAUGHT
) -> Grade:
    evidence = evidence_of(call, scenario, team_phrases, taught)
    of_alternatives: list[Verdict] = []
    if tried := [CheckedCall(evidence, scenario, each) for each in scenario.expectations.any_of]:
        checked = alternatives.nearest(tried)
        checks = [*checked.common, alternatives.combined(tried, checked)]
        of_alternatives = alternatives.verdicts(tried, checked)
    else:
        checked = CheckedCall(evidence, scenario)
        checks = checked.common
    if not any(check.mandatory for check in checks):
        checks = [conversation.ran_to_its_end(), *checks]
    checks = conversation.explain_cut(evidence, checks)
    cost = (call.cost or Cost()).with_defaults(scenario.cost)
    return Grade(
        id=call.id,
        scenario=scenario.id,
        verdict=verdict_by(checks),
        cause=next((check.cause for check in deciding(checks)), None),
        tool_accuracy=tool_accuracy(checked.evidence, checked.checks),
        checks=checks,
        alternatives=of_alternatives,
        timing=timing.measure(checked.evidence, scenario.timing_anchors.useful_phrases),
        sound_measures=call.sound_measures,
        cost_usd=cost.agent_usd,
        cost_parts=cost.parts,
        cost_complete=cost.complete and call.cost is not None,
        caller_usd=cost.caller_usd,
    )
