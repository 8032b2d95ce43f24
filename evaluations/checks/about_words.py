"""For checks of what one side said."""

from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, Field, model_validator

from evaluations.checks.base import Check
from evaluations.checks.settings import Who, Words
from evaluations.core.call import Speaker
from evaluations.core.results import CheckResult
from evaluations.core.timeline import ToolUse
from evaluations.facts.evidence import Evidence
from evaluations.facts.finding import Finding
from evaluations.facts.ordering import after_success, why_unordered
from evaluations.facts.passages import Passage, passages
from evaluations.language.mentions import Listener
from evaluations.language.tokens import NUMBER_LANGUAGES
from scenarios_app.spec.base import Problem, Text, faults
from scenarios_app.spec.readback import spoken
from scenarios_app.spec.values import compiled, matcher_of

Part = Callable[[Passage], Sequence[str]]


class Listening(Check):
    when_found: ClassVar[str] = "failed"

    @property
    def whose(self) -> Speaker:
        return "agent"

    @property
    @abstractmethod
    def listens_for(self) -> list[Any]: ...

    def listener(self, evidence: Evidence) -> Listener:
        """English is also what a scenario has when it names no language, so there the call's own is taken."""
        named = evidence.listener.language
        if named != "en" or evidence.language == named or evidence.language not in NUMBER_LANGUAGES:
            return evidence.listener
        return replace(evidence.listener, language=evidence.language, authors_language=named)

    def where(self, evidence: Evidence, wanted: Any) -> list[int]:
        """The events in which it was said."""
        listener = self.listener(evidence)
        hears, is_plain, whose = listener.hears, listener.is_plain(wanted), self.whose
        segments = [(index, segment.text) for index, segment in evidence.speech if segment.speaker == whose]
        whole = " ".join(text for _, text in segments)
        # A number must be read with its neighbours, since "twenty" may end one segment and "seven" begin the next.
        if (is_plain and hears(wanted, whole)) or matcher_of(wanted)[0] == "$pattern":
            for index, text in segments:
                if hears(wanted, text):
                    return [index]
        elif is_plain and not (listener.skips_denied and replace(listener, skips_denied=False).hears(wanted, whole)):
            return []
        return next((each.events for each in self._passages(evidence) if hears(wanted, each.text)), [])

    def saying(self, evidence: Evidence, wanted: Any, part: Part) -> Passage | None:
        """The first passage that has it in the given part."""
        hears = self.listener(evidence).hears
        for passage in self._passages(evidence):
            # Also asking the whole passage keeps a cut through "twenty seven" from making a seven.
            if hears(wanted, passage.text) and hears(wanted, " ".join(part(passage))):
                return passage
        return None

    def unordered(self, finding: Finding, wanted: Any, passage: Passage, uses: list[ToolUse]) -> CheckResult:
        doubt = why_unordered(uses, map(passage.moment, range(len(passage.words))))
        return finding.undecided(f"The {self.whose} said {spoken(wanted)}. {doubt}", passage.events)

    def _passages(self, evidence: Evidence) -> list[Passage]:
        return evidence.agent_passages if self.whose == "agent" else passages(evidence, "caller")


def first_word(passage: Passage, uses: list[ToolUse], answers: tuple[bool | None, ...]) -> int:
    """The first word for which "had the tool succeeded?" has one of these answers."""
    positions = range(len(passage.words))
    return bisect_left(positions, True, key=lambda position: after_success(uses, passage.moment(position)) in answers)


def _usable(pattern: str) -> str:
    compiled(pattern)
    return pattern


class AboutWords(Listening):
    text: Words | None = Field(None, title="Words", description="Whole words. Numbers count however they are said.")
    pattern: Annotated[Text, AfterValidator(_usable)] | None = Field(
        None, title="Or a pattern", description=r"Like R\d{5} for an R and five digits."
    )

    @property
    def wanted(self) -> Any:
        return {"$pattern": self.pattern} if self.pattern else self.text

    @property
    def listens_for(self) -> list[Any]:
        return [self.wanted]

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if (self.text is None) == (self.pattern is None):
            raise faults(Problem(("text",), "Give either words or a pattern."))
        return self


class AboutEitherSide(AboutWords):
    speaker: Who = None

    @property
    def whose(self) -> Speaker:
        return self.speaker or "agent"

    def in_group(self, group: Speaker) -> Self:
        return self.model_copy(update={"speaker": self.speaker or group})
