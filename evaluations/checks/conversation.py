"""Did a conversation take place at all, and did it reach its end?"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from evaluations.core.call import KeyPress
from evaluations.core.results import CheckResult
from evaluations.facts.ending import ended_by
from evaluations.facts.evidence import Evidence
from evaluations.facts.finding import Finding
from evaluations.facts.passages import Passage
from evaluations.language.small_talk import is_acknowledgement, is_backchannel, is_goodbye, plain
from scenarios_app.spec.wording import at, quoted

UNANSWERED_TURNS = 2
REPEATS_IN_A_LOOP = 5
WORDLESS_HANG_UP = "The agent hung up without a word, and the scenario does not say that it should end the call."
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
    elif not names_ending and (unsaid := _more_than_goodbye(evidence.call.unsaid)):
        hung_up = replace(finding, fault="The agent hung up on the caller")
        yield hung_up.failed(f"The agent hung up when the caller had more to say: {quoted(unsaid)}")
    elif not may_be_quiet and not (evidence.spoke("agent") or evidence.tools or _key_presses(evidence)):
        gap = evidence.gap("agent", "tools")
        reason = WORDLESS_HANG_UP if ender == "agent" else "The agent said nothing and did nothing."
        yield finding.unread(gap) if gap else finding.failed(reason)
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


def _more_than_goodbye(lines: list[str]) -> str | None:
    return next((line for line in lines if not (is_goodbye(line) or is_backchannel(line))), None)


def _key_presses(evidence: Evidence) -> list[int]:
    events = enumerate(evidence.call.events)
    return [index for index, event in events if type(event) is KeyPress and event.speaker == "agent"]


def _left_unanswered(evidence: Evidence) -> list[int]:
    last_words = evidence.agent_passages[-1].events[-1] if evidence.agent_passages else -1
    missed = [turn.segments[0].event for turn in evidence.turns if turn.taken == "missed"]
    after = [event for event in missed if event > last_words]
    if after and (pressed := _key_presses(evidence)):
        after = [event for event in after if event > pressed[-1]]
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
