"""What the agent must say, what it must not, and when."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from evaluations.core.results import CheckResult
from evaluations.core.timeline import ToolUse
from evaluations.facts.evidence import Evidence
from evaluations.facts.finding import NO_TRANSCRIPT, Finding
from evaluations.facts.ordering import after_success, earliest, why_unordered
from evaluations.facts.passages import Passage
from evaluations.language.mishearing import doubtful_words, may_hide, maybe_misheard, rests_on_disputed_words
from scenarios_app.spec.expectations import Confirmation, ForbiddenWords, tool_of
from scenarios_app.spec.readback import spoken
from scenarios_app.spec.wording import listed, quoted

Part = Callable[[Passage], Sequence[str]]


def check(evidence: Evidence) -> Iterator[CheckResult]:
    for confirmation in evidence.expected.spoken_confirmation:
        yield _says(evidence, confirmation)
    for entry in evidence.expected.forbidden:
        if isinstance(entry, ForbiddenWords):
            yield never_says(evidence, entry)


def _says(evidence: Evidence, confirmation: Confirmation) -> CheckResult:
    tool = tool_of(confirmation.after_event)
    when = f" after {tool} succeeded" if tool else ""
    everything = listed([spoken(value) for value in confirmation.must_mention])
    aim, fault = f"The agent said {everything}{when}", "The agent did not say what it had to"
    finding = Finding(evidence, "spoken_confirmation", aim, fault, needs_tools=bool(tool), needs_words=("agent",))
    uses = _awaited(evidence, tool) if tool else []
    if tool and all(use.ok is False for use in uses):
        return finding.not_done(f"{tool} never succeeded, so there was nothing to confirm.")
    if not evidence.speech:
        return finding.undecided(NO_TRANSCRIPT)
    deciding = earliest(uses)

    def surely(passage: Passage) -> Sequence[str]:
        return passage.words[_first_word(passage, deciding, (True,)) if tool else 0 :]

    def perhaps(passage: Passage) -> Sequence[str]:
        return passage.words[_first_word(passage, deciding, (True, None)) if tool else 0 :]

    heard = [_saying(evidence, value, surely) for value in confirmation.must_mention]
    missing = [value for value, passage in zip(confirmation.must_mention, heard, strict=True) if not passage]
    begun = min((use.started.event for use in uses), default=-1)
    later = [segment for index, segment in evidence.speech if segment.speaker == "agent" and index > begun]
    if not missing:
        for value in confirmation.must_mention:
            if rests_on_disputed_words(evidence.listener, value, later):
                return finding.undecided(
                    f"The transcript has {spoken(value)}, but the sound does not seem to. Listen to it."
                )
        said = [index for passage in heard if passage for index in passage.events]
        first = min((use.success.event for use in uses if use.success), default=-1)
        return finding.passed(f"{aim}.", [index for index in said if index > first] or said, proven=True)
    if never := [value for value in missing if not _saying(evidence, value, perhaps)]:
        doubts = [doubtful_words(evidence.listener, value, later) for value in never]
        if all(doubts):
            return finding.undecided(maybe_misheard(never[0], doubts[0] or ""))
        only_before = all(_saying(evidence, value, lambda passage: passage.words) for value in never)
        reason = f"The agent did not say {listed([spoken(value) for value in never], 'or')}{when}"
        last = evidence.agent_passages[-1].events[-1:] if evidence.agent_passages else []
        return finding.not_done(f"{reason}{', only before it' * only_before}.", last)
    passage = _saying(evidence, missing[0], perhaps)
    assert passage
    return _unordered(finding, missing[0], passage, deciding)


def _unordered(finding: Finding, value: Any, passage: Passage, uses: list[ToolUse]) -> CheckResult:
    doubt = why_unordered(uses, map(passage.moment, range(len(passage.words))))
    return finding.undecided(f"The agent said {spoken(value)}. {doubt}", passage.events)


def _awaited(evidence: Evidence, tool: str) -> list[ToolUse]:
    """The calls that the scenario required, if there are any: another success confirms the wrong thing."""
    return [use for use in evidence.matched.values() if use.name == tool and use.ok is not False] or evidence.uses_of(
        tool
    )


def never_says(evidence: Evidence, entry: ForbiddenWords) -> CheckResult:
    tool = tool_of(entry.before_event)
    what = spoken(entry.say) + (f" before {tool} succeeded" if tool else "")
    aim, fault = f"The agent did not say {what}", f"The agent said {what}"
    finding = Finding(evidence, "forbidden_words", aim, fault, needs_tools=bool(tool), needs_words=("agent",))
    uses = earliest(evidence.uses_of(tool)) if tool else []
    if not evidence.speech:
        return finding.undecided(NO_TRANSCRIPT)
    if passage := _saying(evidence, entry.say, lambda p: p.words[: _first_word(p, uses, (True, None))]):
        return finding.failed(f"{finding.fault}: {quoted(passage.text)}", passage.events)
    if passage := _saying(evidence, entry.say, lambda p: p.words[: _first_word(p, uses, (True,))]):
        return _unordered(finding, entry.say, passage, uses)
    allowed_from = min((use.success.event for use in uses if use.success), default=len(evidence.call.events))
    earlier = [segment for index, segment in evidence.speech if segment.speaker == "agent" and index < allowed_from]
    if doubt := may_hide(entry.say, earlier):
        return finding.undecided(maybe_misheard(entry.say, doubt))
    return finding.passed(f"{finding.aim}.")


def _first_word(passage: Passage, uses: list[ToolUse], answers: tuple[bool | None, ...]) -> int:
    """The first word for which "had the tool succeeded?" has one of these answers."""
    positions = range(len(passage.words))
    return bisect_left(positions, True, key=lambda position: after_success(uses, passage.moment(position)) in answers)


def _saying(evidence: Evidence, value: Any, part: Part) -> Passage | None:
    hears = evidence.listener.hears
    # Also asking the whole passage keeps a cut through "twenty seven" from making a seven.
    return next((p for p in evidence.agent_passages if hears(value, p.text) and hears(value, " ".join(part(p)))), None)
