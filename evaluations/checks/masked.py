"""Checks of a call that has masked parts. What a mask may hide is undecided, and never a pass."""

import re
from string import digits
from typing import Any

from evaluations.checks.base import AboutWords, Check
from evaluations.core.call import Speaker, Speech
from evaluations.core.masking.folding import HIDDEN_DIGIT, HIDDEN_LETTER, folded, has_marks, words_in
from evaluations.core.masking.number_words import REPEATS, in_use
from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence

MASKED = "What this looks for may be in a masked part of the call."
_ANY_DIGIT = re.compile(r"\d|\\[dwSp]|[.\[]", re.I)


def evaluate(check: Check, evidence: Evidence, group: Speaker) -> CheckResult:
    result = check.evaluate(evidence, group)
    if isinstance(check, AboutWords):
        return _of_words(check, evidence, group, result)
    return check.finding(evidence).undecided(MASKED) if any(map(_has_masks, check.compared(evidence))) else result


def _has_masks(value: Any) -> bool:
    return has_marks(str(value))


def _of_words(check: AboutWords, evidence: Evidence, group: Speaker, result: CheckResult) -> CheckResult:
    speaker = getattr(check, "speaker", "agent") or group
    said = [each.text for _, each in evidence.speech if each.speaker == speaker and _has_masks(each.text)]
    found = check.when_found
    if not said or result.outcome == found or not _may_hide(check, " ".join(said)):
        return result
    # A pattern that fits whatever the digits were, like one for any card number, is found all the same.
    if check.pattern and all(check.evaluate(_filled(evidence, digit), group).outcome == found for digit in digits):
        finding, sentence = check.finding(evidence), f"The {speaker} said a masked number that fits {check.pattern}."
        events = check.evaluate(_filled(evidence, "1"), group).events
        return finding.passed(sentence, events) if found == "passed" else finding.failed(sentence, events)
    return check.finding(evidence).undecided(MASKED)


def _may_hide(check: AboutWords, said: str) -> bool:
    if check.pattern:
        return HIDDEN_LETTER in said or bool(_ANY_DIGIT.search(check.pattern)) or _has_number_words(check.pattern)
    words = re.findall(r"\w+", (check.text or "").casefold())
    if HIDDEN_DIGIT in said and (_has_number_words(check.text or "") or not all(map(str.isalpha, words))):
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
    return Evidence(call, evidence.expected, evidence.phrases, evidence.listener)
