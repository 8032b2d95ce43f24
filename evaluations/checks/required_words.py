"""For checks of words that must be said."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from evaluations.checks.about_words import Listening, first_word
from evaluations.checks.moves import Mistake, Move, Says, Use
from evaluations.core.call import Speech
from evaluations.core.results import CheckResult
from evaluations.core.timeline import ToolUse
from evaluations.facts.evidence import Evidence
from evaluations.facts.finding import NO_TRANSCRIPT, Finding
from evaluations.facts.ordering import earliest
from evaluations.facts.passages import Passage
from evaluations.language.mentions import Listener
from evaluations.language.mishearing import doubtful_words, maybe_misheard, rests_on_disputed_words
from scenarios_app.spec.expectations import Confirmation, Demands, success_of
from scenarios_app.spec.readback import spoken
from scenarios_app.spec.wording import at, listed


class RequiredWords(Listening):
    when_found = "passed"

    @property
    def awaited_tool(self) -> str | None:
        """The words count only once this has succeeded."""
        return None

    def listener(self, evidence: Evidence) -> Listener:
        return replace(super().listener(evidence), skips_denied=True)

    def read_back(self) -> str:
        verb = "Say" if self.whose == "agent" else "Have the caller say"
        when = f" after {self.awaited_tool} has succeeded" if self.awaited_tool else ""
        return f"{verb} {_all_of(self.listens_for)}{when}."

    def demands(self) -> Demands | None:
        if self.whose != "agent":
            return None
        words = Confirmation.model_construct(must_mention=self.listens_for, after_event=success_of(self.awaited_tool))
        return Demands.model_construct(spoken_confirmation=[words])

    def ideal(self, moves: list[Move]) -> list[Move]:
        if self.whose == "agent":
            return moves
        return [*(Says(words, "caller") for words in self.listens_for), *moves]

    def mistakes(self, ideal: list[Move]) -> Iterator[Mistake]:
        uses = [move for move in ideal if isinstance(move, Use)]
        what = f"the {self.whose} does not say {_all_of(self.listens_for)}"
        yield Mistake(what, [Says("Hm.", "caller"), *uses, "Hm."])

    def evaluate(self, evidence: Evidence) -> CheckResult:
        tool, who = self.awaited_tool, self.whose
        aim = f"The {who} said {_all_of(self.listens_for)}{self._when}"
        fault = f"The {who} did not say what it had to"
        finding = Finding(evidence, self.kind, aim, fault, needs_tools=bool(tool), needs_words=(who,))
        uses = _awaited(evidence, tool) if tool else []
        if tool and all(use.ok is False for use in uses):
            return finding.not_done(f"{tool} never succeeded, so there was nothing to confirm.")
        if not evidence.has_transcript:
            return finding.undecided(NO_TRANSCRIPT)
        deciding = earliest(uses)
        heard = [self._surely_said(evidence, value, deciding) for value in self.listens_for]
        if missing := [value for value, events in zip(self.listens_for, heard, strict=True) if not events]:
            return self._not_heard(evidence, finding, missing, uses)
        later, listener = self._said_since(evidence, uses), self.listener(evidence)
        for value in self.listens_for:
            if rests_on_disputed_words(listener, value, later):
                doubt = f"The transcript has {spoken(value)}, but the sound does not seem to. Listen to it."
                return finding.undecided(doubt)
        said = [index for events in heard for index in events]
        first = min((use.success.event for use in uses if use.success), default=-1)
        moment = at(evidence.call.events[said[0]].at_ms) if len(heard) == 1 and not tool else ""
        return finding.passed(f"{aim}{moment}.", [index for index in said if index > first] or said, proven=True)

    @property
    def _when(self) -> str:
        return f" after {self.awaited_tool} succeeded" if self.awaited_tool else ""

    def _surely_said(self, evidence: Evidence, value: Any, uses: list[ToolUse]) -> list[int]:
        if not uses:
            return self.where(evidence, value)
        passage = self.saying(evidence, value, lambda each: each.words[first_word(each, uses, (True,)) :])
        return passage.events if passage else []

    def _perhaps_said(self, evidence: Evidence, value: Any, uses: list[ToolUse]) -> Passage | None:
        if not uses:
            return None
        return self.saying(evidence, value, lambda each: each.words[first_word(each, uses, (True, None)) :])

    def _said_since(self, evidence: Evidence, uses: list[ToolUse]) -> list[Speech]:
        begun = min((use.started.event for use in uses), default=-1)
        return [segment for index, segment in evidence.speech if segment.speaker == self.whose and index > begun]

    def _not_heard(self, evidence: Evidence, finding: Finding, missing: list[Any], uses: list[ToolUse]) -> CheckResult:
        deciding = earliest(uses)
        perhaps = [self._perhaps_said(evidence, value, deciding) for value in missing]
        never = [value for value, passage in zip(missing, perhaps, strict=True) if not passage]
        if perhaps[0] and not never:
            return self.unordered(finding, missing[0], perhaps[0], deciding)
        later = self._said_since(evidence, uses)
        listener = super().listener(evidence)
        uttered = [value for value in never if any(listener.hears(value, segment.text) for segment in later)]
        denied = [value for value in uttered if not self.where(evidence, value)]
        doubts = [None if value in denied else doubtful_words(listener, value, later) for value in never]
        if all(doubts):
            return finding.undecided(maybe_misheard(never[0], doubts[0] or ""))
        reason = f"The {self.whose} did not say {listed([spoken(value) for value in never], 'or')}{self._when}"
        if uses and all(self.where(evidence, value) for value in never):
            reason += ", only before it"
        elif denied == never:
            reason += ", except to deny it"
        last_words = [index for index, segment in evidence.speech if segment.speaker == self.whose][-1:]
        return finding.not_done(f"{reason}.", last_words)


def _all_of(values: list[Any]) -> str:
    return listed([spoken(value) for value in values])


def _awaited(evidence: Evidence, tool: str) -> list[ToolUse]:
    """The calls that the scenario required, if there are any: another success confirms the wrong thing."""
    required = [use for use in evidence.matched.values() if use.name == tool and use.ok is not False]
    return required or evidence.uses_of(tool)
