"""Checks of a call's length, pace and ending."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import groupby
from statistics import fmean
from typing import Literal, Self

from pydantic import Field, model_validator

from evaluations.checks.base import Check, check_bounds
from evaluations.core.call import Speaker
from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence
from evaluations.facts.finding import NO_TRANSCRIPT, Finding
from evaluations.facts.overlaps import longest_silence
from evaluations.facts.timing import fell_behind
from evaluations.facts.turns import Turn, spans
from scenarios_app.spec.base import Label, Problem, faults
from scenarios_app.spec.wording import at, count, duration, quoted

NO_ENDS = "The call does not show when each turn ended."


def _within(finding: Finding, sentence: str, value: float, least: float | None, most: float | None) -> CheckResult:
    if most is not None and value > most:
        return finding.failed(f"{sentence}, over the limit of {most:g}.")
    if least is not None and value < least:
        return finding.not_done(f"{sentence}, under the least of {least:g}.")
    return finding.passed(f"{sentence}.")


def _is_timed(evidence: Evidence) -> bool:
    return all(segment.start_ms is not None for _, segment in evidence.speech)


def _waits(evidence: Evidence) -> Iterator[tuple[int, Turn]]:
    """Late answers count, and a turn that got none waited until the caller spoke again or the call ended."""
    starts = [turn.segments[0].start for turn in evidence.turns]
    for turn, until in zip(evidence.turns, [*starts[1:], evidence.call.duration_ms], strict=False):
        if turn.wait_ms is not None:
            yield turn.wait_ms, turn
        elif turn.taken == "missed" and turn.end is not None and until is not None:
            yield until - turn.end, turn


class Duration(Check):
    """The call lasted neither too short nor too long a time."""

    label = "Duration"
    kind: Literal["duration"]
    min_seconds: float | None = Field(None, ge=0, title="At least, in seconds")
    max_seconds: float | None = Field(None, gt=0, title="At most, in seconds")

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        check_bounds(self, "min_seconds", "max_seconds")
        return self

    def evaluate(self, evidence: Evidence, group: Speaker) -> CheckResult:
        if evidence.call.duration_ms is None:
            return self.finding(evidence).undecided("The call's length is not known.")
        seconds = evidence.call.duration_ms / 1000
        return _within(
            self.finding(evidence), f"The call lasted {seconds:g} seconds", seconds, self.min_seconds, self.max_seconds
        )


class TurnCount(Check):
    """The call took neither too few nor too many turns. One speaker's neighbouring segments are one turn."""

    label = "Turn count"
    kind: Literal["turn_count"]
    min_turns: int | None = Field(None, ge=0, title="At least")
    max_turns: int | None = Field(None, ge=1, title="At most")
    speaker: Literal["agent", "caller"] | None = Field(
        None, title="Whose turns", description="Empty means both sides'."
    )

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        check_bounds(self, "min_turns", "max_turns")
        return self

    def evaluate(self, evidence: Evidence, group: Speaker) -> CheckResult:
        if not evidence.speech:
            return self.finding(evidence).undecided(NO_TRANSCRIPT)
        if gap := evidence.gap("agent", "caller"):
            return self.finding(evidence).unread(gap)
        turns = sum(
            self.speaker in (None, who) for who, _ in groupby(segment.speaker for _, segment in evidence.speech)
        )
        sentence = f"The {self.speaker or 'call'} had {count(turns, 'turn')}"
        return _within(self.finding(evidence), sentence, turns, self.min_turns, self.max_turns)


class EndReason(Check):
    """The call ended in an accepted way. Reasons are the source's own, as a call's page shows them."""

    label = "End reason"
    kind: Literal["end_reason"]
    one_of: list[Label] = Field([], title="Must be one of", description="One to a line.")
    none_of: list[Label] = Field([], title="Must not be any of", description="One to a line.")

    @model_validator(mode="after")
    def _lists_some(self) -> Self:
        if not (self.one_of or self.none_of):
            raise faults(Problem(("one_of",), "List at least one reason, here or as one that it must not be."))
        return self

    def evaluate(self, evidence: Evidence, group: Speaker) -> CheckResult:
        finding, reason = self.finding(evidence), (evidence.call.end_reason or "").strip()
        if not reason:
            return finding.undecided("The call does not say why it ended.")
        allowed, refused = ({each.casefold() for each in reasons} for reasons in (self.one_of, self.none_of))
        if reason.casefold() in refused or (allowed and reason.casefold() not in allowed):
            return finding.not_done(f"The call ended with {quoted(reason)}, which is not accepted.")
        return finding.passed(f"The call ended with {quoted(reason)}.")


class _OnTheClock(Check):
    def evaluate(self, evidence: Evidence, group: Speaker) -> CheckResult:
        finding, lag_ms = self.finding(evidence), evidence.call.worker_lag_ms
        if gap := evidence.gap("agent", "caller"):
            return finding.unread(gap)
        return finding.undecided(fell_behind(lag_ms)) if lag_ms else self.timed(evidence, finding)

    @abstractmethod
    def timed(self, evidence: Evidence, finding: Finding) -> CheckResult: ...


class ResponseLatency(_OnTheClock):
    """The agent began to answer quickly enough."""

    label = "Response latency"
    kind: Literal["response_latency"]
    max_ms: int = Field(gt=0, title="At most, in milliseconds")
    measure: Literal["mean", "slowest"] = Field("mean", title="Of the agent's answers, take the")

    def timed(self, evidence: Evidence, finding: Finding) -> CheckResult:
        waits = [(wait, turn.segments[-1].event) for wait, turn in _waits(evidence)]
        if not (waits and _is_timed(evidence)):
            return finding.undecided("No turn with a known end was answered without interrupting.")
        slowest, event = max(waits)
        value = slowest if self.measure == "slowest" else fmean(wait for wait, _ in waits)
        sentence = f"The {self.measure} wait for an answer was {duration(value)}, of {count(len(waits), 'turn')}"
        if abs(value - self.max_ms) < evidence.call.clock_step_ms:
            return finding.undecided(f"{sentence}, too near the limit for this call's clock to tell.")
        if value > self.max_ms:
            return finding.failed(f"{sentence}; the limit is {duration(self.max_ms)}.", [event])
        return finding.passed(f"{sentence}.")


class LongestSilence(_OnTheClock):
    """There was no long gap in which nobody spoke."""

    label = "Longest silence"
    kind: Literal["longest_silence"]
    max_seconds: float = Field(gt=0, title="At most, in seconds")

    def timed(self, evidence: Evidence, finding: Finding) -> CheckResult:
        if not (silence := longest_silence(evidence)):
            return finding.undecided(NO_ENDS if len(evidence.speech) > 1 else "The call has fewer than two turns.")
        (longest, since, event), last, first_ms = silence, evidence.speech[-1][0], evidence.speech[0][1].start_ms or 0
        for wait, turn in _waits(evidence):
            if turn.segments[-1].event == last and wait > longest:
                longest, since, event = wait, turn.end or 0, last
        if abs(longest - self.max_seconds * 1000) < evidence.call.clock_step_ms:
            return finding.undecided("The longest silence is too near the limit for this call's clock to tell.")
        if longest > self.max_seconds * 1000:
            return finding.failed(
                f"Nobody spoke for {duration(longest)}{at(since)}; the limit is {self.max_seconds:g} s.", [event]
            )
        if first_ms > self.max_seconds * 1000:
            return finding.undecided(f"Nobody spoke in the first {duration(first_ms)}, which may be ringing.")
        return finding.passed(f"The longest silence was {duration(longest)}.")


class Interruptions(_OnTheClock):
    """The agent seldom began to talk while the caller was speaking."""

    label = "Interruptions"
    kind: Literal["interruptions"]
    max_count: int = Field(0, ge=0, title="At most")

    def timed(self, evidence: Evidence, finding: Finding) -> CheckResult:
        events = [turn.segments[-1].event for turn in evidence.turns if turn.taken == "interrupted"]
        sentence = f"The agent interrupted {count(len(events), 'turn')} of the caller's"
        if events and (step := evidence.call.clock_step_ms):
            starts = [span.start for span in spans(evidence, "agent")]
            sure = sum(
                any(turn.segments[0].start <= start < (turn.end or 0) - step for start in starts)
                for turn in evidence.turns
                if turn.taken == "interrupted"
            )
            if sure <= self.max_count < len(events):
                return finding.undecided("The call's clock is too coarse to tell if the agent interrupted.", events)
        if len(events) > self.max_count:
            return finding.failed(f"{sentence}; the limit is {self.max_count}.", events)
        if not (evidence.turns and _is_timed(evidence)) or any(turn.end is None for turn in evidence.turns):
            return finding.undecided(NO_ENDS)
        return finding.passed(f"{sentence}.", events)
