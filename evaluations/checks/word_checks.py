"""Checks of what one side said."""

from typing import Literal

from evaluations.checks.base import AboutWords, Who
from evaluations.core.call import Speaker
from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence
from evaluations.facts.finding import NO_TRANSCRIPT
from evaluations.facts.passages import passages
from evaluations.language.mentions import plain_words
from evaluations.language.mishearing import doubtful_words, may_hide, maybe_misheard
from scenarios_app.spec.readback import spoken
from scenarios_app.spec.wording import at


class _Listening(AboutWords):
    speaker: Who = None

    def where(self, evidence: Evidence, speaker: Speaker) -> list[int]:
        """The events in which it was said."""
        hears, wanted = evidence.listener.hears, self.wanted
        is_plain = bool(self.text and plain_words(self.text, evidence.listener.language))
        segments = [(index, segment.text) for index, segment in evidence.speech if segment.speaker == speaker]
        if is_plain and not hears(wanted, " ".join(text for _, text in segments)):
            return []
        # A number must be read with its neighbours, since "twenty" may end one segment and "seven" begin the next.
        alone = (
            next(([index] for index, text in segments if hears(wanted, text)), None)
            if is_plain or self.pattern
            else None
        )
        return alone or next((each.events for each in passages(evidence, speaker) if hears(wanted, each.text)), [])

    def sentence(self, evidence: Evidence, speaker: Speaker, events: list[int]) -> str:
        if events:
            return f"The {speaker} said {spoken(self.wanted)}{at(evidence.call.events[events[0]].at_ms)}."
        return f"The {speaker} did not say {spoken(self.wanted)}."


class Said(_Listening):
    """Something was said."""

    label = "Said"
    when_found = "passed"
    kind: Literal["said"]

    def evaluate(self, evidence: Evidence, group: Speaker) -> CheckResult:
        speaker = self.speaker or group
        finding = self.finding(evidence, speaker)
        if not evidence.speech:
            return finding.undecided(NO_TRANSCRIPT)
        sentence = self.sentence(evidence, speaker, events := self.where(evidence, speaker))
        if events:
            return finding.passed(sentence, events, proven=True)
        said = [segment for _, segment in evidence.speech if segment.speaker == speaker]
        doubt = doubtful_words(evidence.listener, self.wanted, said)
        return finding.undecided(maybe_misheard(self.wanted, doubt)) if doubt else finding.not_done(sentence)


class NotSaid(_Listening):
    """Something was never said."""

    label = "Not said"
    kind: Literal["not_said"]

    def evaluate(self, evidence: Evidence, group: Speaker) -> CheckResult:
        speaker = self.speaker or group
        finding = self.finding(evidence, speaker)
        if not evidence.spoke(speaker):
            return finding.undecided(f"The transcript has nothing from the {speaker}.")
        sentence = self.sentence(evidence, speaker, events := self.where(evidence, speaker))
        if events:
            return finding.failed(sentence, events)
        doubt = may_hide(self.wanted, [segment for _, segment in evidence.speech if segment.speaker == speaker])
        return finding.undecided(maybe_misheard(self.wanted, doubt)) if doubt else finding.passed(sentence)
