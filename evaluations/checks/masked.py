"""Checks of a call that has masked parts. What a mask may hide is undecided, and never a pass."""

import re
from string import digits
from typing import Any

from evaluations.checks.about_words import Listening
from evaluations.checks.base import Check
from evaluations.core.call import Speech
from evaluations.core.masking.folding import HIDDEN_DIGIT, HIDDEN_LETTER, folded, has_marks, words_in
from evaluations.core.masking.number_words import REPEATS, in_use
from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence
from scenarios_app.spec.values import matcher_of

MASKED = "What this looks for may be in a masked part of the call."
_ANY_DIGIT = re.compile(r"\d|\\[dwSp]|[.\[]", re.I)


def evaluate(check: Check, evidence: Evidence) -> CheckResult:
    result = check.evaluate(evidence)
    if isinstance(check, Listening):
        return _of_words(check, evidence, result)
    return _undecided(check, evidence, result) if any(map(_has_masks, check.compared(evidence))) else result


def _has_masks(value: Any) -> bool:
    return has_marks(str(value))


def _undecided(check: Check, evidence: Evidence, result: CheckResult) -> CheckResult:
    return check.finding(evidence).undecided(MASKED).model_copy(update={"mandatory": result.mandatory})


def _of_words(check: Listening, evidence: Evidence, result: CheckResult) -> CheckResult:
    found = check.when_found
    if result.outcome == found:
        return result
    said = " ".join(each.text for _, each in evidence.speech if each.speaker == check.whose and has_marks(each.text))
    if not (said and any(_may_hide(wanted, said) for wanted in check.listens_for)):
        return result
    # A pattern that fits whatever the digits were, like one for any card number, is found all the same.
    patterns = [pattern for matcher, pattern in map(matcher_of, check.listens_for) if matcher == "$pattern"]
    if patterns and all(check.evaluate(_filled(evidence, digit)).outcome == found for digit in digits):
        sentence = f"The {check.whose} said a masked number that fits {patterns[0]}."
        return check.evaluate(_filled(evidence, "1")).model_copy(update={"reason": sentence})
    return _undecided(check, evidence, result)


def _may_hide(wanted: Any, said: str) -> bool:
    match matcher_of(wanted):
        case "$one_of", choices:
            return any(_may_hide(choice, said) for choice in choices)
        case "$pattern", pattern:
            return HIDDEN_LETTER in said or bool(_ANY_DIGIT.search(pattern)) or _has_number_words(pattern)
    words = re.findall(r"\w+", str(wanted).casefold())
    if HIDDEN_DIGIT in said and (_has_number_words(str(wanted)) or not all(map(str.isalpha, words))):
        return True
    masked = re.findall(rf"[\w{HIDDEN_DIGIT}{HIDDEN_LETTER}]+", said.casefold())
    return any(
        _has_masks(run := masked[start : start + len(words)]) and all(map(_fits, words, run))
        for start in range(len(masked) - len(words) + 1)
    )


def _has_number_words(text: str) -> bool:
    words = words_in(folded(re.sub(r"\\[a-zA-Z]", " ", text)))
    return bool(in_use(set(words))) or any(word in REPEATS for word in words)


def _fits(word: str, masked: str) -> bool:
    return len(word) == len(masked) and all(
        other in (one, HIDDEN_LETTER) for one, other in zip(word, masked, strict=True)
    )


def _filled(evidence: Evidence, digit: str) -> Evidence:
    events = [
        event.model_copy(update={"text": event.text.replace(HIDDEN_DIGIT, digit), "words": None})
        if isinstance(event, Speech) and HIDDEN_DIGIT in event.text
        else event
        for event in evidence.call.events
    ]
    call = evidence.call.model_copy(update={"events": events})
    return Evidence(call, evidence.expected, evidence.phrases, evidence.listener, evidence.taught)
