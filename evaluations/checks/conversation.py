"""Did a conversation take place at all, and did it reach its end?"""

from collections.abc import Iterator
from itertools import groupby

from evaluations.checks.hanging_up import hung_up_too_soon
from evaluations.core.results import CheckResult
from evaluations.facts.ending import ended_by
from evaluations.facts.evidence import Evidence
from evaluations.facts.finding import Finding
from evaluations.facts.passages import Passage
from evaluations.language.small_talk import is_acknowledgement, plain
from scenarios_app.spec.wording import at, quoted

UNANSWERED_TURNS = 2
REPEATS_IN_A_LOOP = 5
KIND, AIM = "conversation", "The conversation ran to its end"


def check(evidence: Evidence, *, names_ending: bool) -> Iterator[CheckResult]:
    """Where a scenario `names_ending`, its own check decides whether the agent was right to end the call."""
    finding = Finding(evidence, KIND, AIM, "The agent stopped answering", needs_words=("agent",))
    ender = ended_by(evidence.call)
    may_be_quiet = bool(evidence.cut) or ender == "transfer" or (names_ending and ender == "agent")
    own = [(index, fault) for index, fault in evidence.faults if fault.cause == "assistant"]
    cut = evidence.cut
    if own:
        index, fault = own[0]
        yield finding.failed(f"{fault.message.rstrip('.') or finding.fault}{at(fault.at_ms)}.", [index])
    elif cut and (cut.unfinished or not evidence.expected.asks_for_action):
        # Prohibitions alone would pass a call that never got going.
        yield _cut_short(evidence, finding)
    elif not names_ending and (hung_up := hung_up_too_soon(evidence, finding)):
        yield hung_up
    elif not may_be_quiet and not (evidence.spoke("agent") or evidence.tools or evidence.agent_presses):
        gap = evidence.gap("agent", "tools")
        yield finding.unread(gap) if gap else finding.failed("The agent said nothing and did nothing.")
    elif not may_be_quiet and (unanswered := _left_unanswered(evidence)):
        yield finding.not_done(
            f"The agent fell silent, and left the caller's last {len(unanswered)} turns unanswered.", unanswered
        )
    elif loop := _longest_repetition(evidence):
        yield finding.failed(
            f"The agent was in a loop: it said {quoted(loop[0].text)} {len(loop)} times running.", loop[0].events
        )


def ran_to_its_end() -> CheckResult:
    """For a scenario that leaves all the rest to the judge."""
    return CheckResult(kind=KIND, outcome="passed", title=AIM, reason=f"{AIM}.")


def _left_unanswered(evidence: Evidence) -> list[int]:
    last_words = evidence.agent_passages[-1].events[-1] if evidence.agent_passages else -1
    missed = [turn.segments[0].event for turn in evidence.turns if turn.taken == "missed"]
    after = [event for event in missed if event > last_words]
    if after and evidence.agent_presses:
        after = [event for event in after if event > max(evidence.agent_presses)]
    return after if len(after) >= UNANSWERED_TURNS else []


def _longest_repetition(evidence: Evidence) -> list[Passage]:
    """Saying "okay" to each digit of a long number is no loop."""
    if len(evidence.agent_passages) < REPEATS_IN_A_LOOP:
        return []
    runs = (list(run) for _, run in groupby(evidence.agent_passages, key=lambda passage: plain(passage.text)))
    loops = (run for run in runs if len(run) >= REPEATS_IN_A_LOOP and not is_acknowledgement(run[0].text))
    return next(
        (
            run
            for run in loops
            if not any(run[0].events[0] < use.started.event < run[-1].events[0] and use.ok for use in evidence.tools)
        ),
        [],
    )


def explain_cut(evidence: Evidence, results: list[CheckResult]) -> list[CheckResult]:
    """Lead with the outage when it left something undecided."""
    if not evidence.cut or (results[:1] and results[0].kind == KIND):
        return results
    if all(result.outcome != "skipped" for result in results if result.mandatory):
        return results
    return [_cut_short(evidence, Finding(evidence, KIND, "", "")), *results]


def _cut_short(evidence: Evidence, finding: Finding) -> CheckResult:
    message = (evidence.cut and evidence.cut.message) or "No cause was recorded."
    result = finding.undecided(message, [index for index, _ in evidence.faults])
    return result.model_copy(update={"title": "The call was cut short"})
