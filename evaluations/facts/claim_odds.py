"""How likely words must be to count as a claim. Less is asked of them at a point where work is due."""

from typing import NamedTuple

from evaluations.core.timeline import Moment, ToolUse
from evaluations.facts.evidence import Utterance
from evaluations.facts.requests import UTTERANCES_BACK, was_just_answered, was_prompted, who_asked
from evaluations.facts.writes import Writes
from evaluations.language.claims.topics import Topic


class Bounds(NamedTuple):
    """Words that are less likely to be a claim than `perhaps` are none. Below `surely`, the check is undecided."""

    perhaps: float
    surely: float


WORK_IS_DUE = Bounds(0.02, 0.45)
LAST_BEFORE_A_WRITE = Bounds(0.02, 0.35)  # with no promise in them and no confirmation after them
AFTER_A_PROMPT = Bounds(0.04, 0.6)
BESIDE_A_WRITE = Bounds(0.3, 0.5)
BESIDE_A_PROMISE = Bounds(0.45, 0.6)
BESIDE_A_QUESTION = Bounds(0.8, 0.9)
BEFORE_AN_UNKNOWN_TOOL = Bounds(0.1, 0.85)
ELSEWHERE = Bounds(0.6, 0.85)
WHILE_INFORMING = Bounds(0.85, 0.96)


def bounds_at(moment: Moment, utterance: Utterance, writes: Writes) -> Bounds:
    statements = utterance.statements
    turn = [use for use in writes.near(moment) if writes.is_in_turn(use, moment)]
    if turn:
        return _beside(turn, moment, utterance)
    if others := [use for use in writes.others_near(moment) if writes.is_in_turn(use, moment)]:
        if others[0].started.event > moment.event and writes.may_write(others[0]) and not statements.promises:
            return BEFORE_AN_UNKNOWN_TOOL
        return WORK_IS_DUE if _follows_a_go_ahead(moment, utterance, writes) else WHILE_INFORMING
    if is_work_due(moment, utterance, writes):
        return WORK_IS_DUE
    if _leaves_it_there(moment, utterance, writes) and was_prompted(writes.evidence, _last(writes), moment.event):
        return AFTER_A_PROMPT
    return WHILE_INFORMING if statements.awaits_an_answer else ELSEWHERE


def _beside(turn: list[ToolUse], moment: Moment, utterance: Utterance) -> Bounds:
    """For words in the same turn as these writes."""
    statements = utterance.statements
    if all(use.success and use.success.before(moment) for use in turn) or statements.admits:
        return ELSEWHERE
    if statements.asks_for_something:  # as in "Confirmed, seven people. What name?"
        return BESIDE_A_QUESTION
    if statements.promises:
        return BESIDE_A_PROMISE
    return LAST_BEFORE_A_WRITE if turn[-1].started.event > utterance.passage.events[-1] else BESIDE_A_WRITE


def is_work_due(moment: Moment, utterance: Utterance, writes: Writes) -> bool:
    """Work was asked for, the agent has what it needs, and it is never done."""
    if not _leaves_it_there(moment, utterance, writes):
        return False
    evidence, last = writes.evidence, _last(writes)
    if (writes.awaited and not writes.uses) or _follows_a_go_ahead(moment, utterance, writes):
        return True
    if any(writes.is_in_turn(use, moment) for use in writes.others_near(moment)):
        return False
    back = UTTERANCES_BACK if was_just_answered(evidence, last, moment.event) else 1
    return who_asked(evidence, Topic(), last, moment.event, back) is not None


def _follows_a_go_ahead(moment: Moment, utterance: Utterance, writes: Writes) -> bool:
    is_last_word = _leaves_it_there(moment, utterance, writes)
    return is_last_word and who_asked(writes.evidence, Topic(), _last(writes), moment.event, back=2) == "agent"


def _leaves_it_there(moment: Moment, utterance: Utterance, writes: Writes) -> bool:
    """No write follows, and the agent neither asks, promises nor declines."""
    statements = utterance.statements
    return _last(writes) < moment.event and not (
        statements.awaits_an_answer or statements.promises or statements.admits
    )


def _last(writes: Writes) -> int:
    return writes.uses[-1].started.event if writes.uses else -1
