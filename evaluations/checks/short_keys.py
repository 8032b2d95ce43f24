"""The checks that a scenario's short keys stand for. Their `kind` is the one that their results have."""

from collections.abc import Iterator

from evaluations.checks.at_most_one_row import AtMostOneRow
from evaluations.checks.base import Check
from evaluations.checks.call_limit import CallLimit
from evaluations.checks.ended_by import EndedByCheck
from evaluations.checks.final_state import FinalState
from evaluations.checks.no_early_claim import NoEarlyClaim
from evaluations.checks.not_said import NotSaid
from evaluations.checks.spoken_confirmation import SpokenConfirmation
from evaluations.checks.tool_before_saying import ToolBeforeSaying
from evaluations.checks.tool_called import ListedCall
from evaluations.checks.tool_not_called import ToolNotCalled
from evaluations.checks.unexpected_write import UnexpectedWrite
from scenarios_app.spec.expectations import (
    EARLY_CONFIRMATION,
    UNEXPECTED_WRITE,
    Demands,
    Expectations,
    ForbiddenCall,
    ForbiddenWords,
    Rule,
    tool_of,
)
from scenarios_app.spec.metrics import CheckSpec


def spell_out(expected: Expectations) -> list[CheckSpec]:
    """In the order in which a person would look for the cause of a failure."""
    return [
        *_forbidden_calls(expected),
        *_required_calls(expected),
        *_early_claims(expected),
        *_data(expected),
        *_words(expected),
        *_ending(expected),
    ]


def _forbidden_calls(expected: Demands) -> Iterator[Check]:
    for entry in expected.forbidden:
        if isinstance(entry, ForbiddenCall):
            yield ToolNotCalled.model_construct(
                kind="forbidden_call", tool=entry.tool, args=entry.args_match, before_tool=tool_of(entry.before_event)
            )
        elif isinstance(entry, Rule) and entry.rule == UNEXPECTED_WRITE:
            yield UnexpectedWrite.model_construct(kind=entry.rule, tools=entry.tools)


def _required_calls(expected: Demands) -> Iterator[Check]:
    for position, call in enumerate(expected.tools_required):
        yield ListedCall.model_construct(
            kind="tool_required",
            tool=call.name,
            args=call.args,
            max_calls=call.max_calls,
            may_fail=call.may_fail,
            position=position,
            mandatory=call.mandatory,
        )
        if call.max_calls:
            yield CallLimit.model_construct(
                kind="max_calls", tool=call.name, limit=call.max_calls, mandatory=call.mandatory
            )


def _early_claims(expected: Demands) -> Iterator[Check]:
    for rule in expected.rules:
        if rule.rule == EARLY_CONFIRMATION:
            yield NoEarlyClaim.model_construct(kind=rule.rule, tools=rule.tools)


def _data(expected: Demands) -> Iterator[Check]:
    for rule in expected.rules:
        if rule.noun:
            yield AtMostOneRow.model_construct(kind=rule.rule, noun=rule.noun)
    if expected.checks_state:
        yield FinalState.model_construct(
            kind="final_state", final_state=expected.final_state or {}, state_changes=expected.state_changes or {}
        )


def _ending(expected: Expectations) -> Iterator[Check]:
    if expected.ended_by:
        yield EndedByCheck.model_construct(kind="ended_by", who=expected.ended_by)


def _words(expected: Demands) -> Iterator[Check]:
    for words in expected.spoken_confirmation:
        yield SpokenConfirmation.model_construct(
            kind="spoken_confirmation", must_mention=words.must_mention, after_tool=tool_of(words.after_event)
        )
    for entry in expected.forbidden:
        if not isinstance(entry, ForbiddenWords):
            continue
        if tool := tool_of(entry.before_event):
            yield ToolBeforeSaying.model_construct(kind="forbidden_words", text=entry.say, tool=tool)
        else:
            yield NotSaid.model_construct(kind="forbidden_words", text=entry.say)
