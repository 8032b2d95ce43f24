"""The agent's answer to one turn, as evidence of its own."""

from collections.abc import Callable

from propcache import cached_property

from evaluations.core.call import Fault, Speaker
from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence


class AnswerEvidence(Evidence):
    """A call that holds only the events of `answer`, and the earlier calls of the tools that a check `awaits`.

    An earlier call that failed is left out: it allows nothing, and was another answer's to own up to.
    """

    def __init__(self, whole: Evidence, answer: range, awaits: Callable[[str], bool]) -> None:
        events = whole.call.events
        kept = {*answer, *_faults_of_whole_call(whole)}
        for use in whole.tools:
            is_awaited = use.started.event < answer.start and use.ok is not False and awaits(use.name)
            if is_awaited or use.started.event in answer:
                kept.update(use.events)
        self._whole, self._places = whole, sorted(kept)
        changes: dict[str, object] = {"events": [events[index] for index in self._places]}
        if answer.stop < len(events):
            changes |= {"duration_ms": events[answer.stop].at_ms, "ended_by": None, "end_reason": None}
        super().__init__(
            whole.call.model_copy(update=changes), whole.expected, whole.phrases, whole.listener, whole.taught
        )

    @cached_property
    def language(self) -> str:
        return self._whole.language

    @cached_property
    def cut(self) -> Fault | None:
        """An answer with nothing in it is a silence, unlike a call with nothing in it."""
        return next((fault for _, fault in self.faults if fault.cause != "assistant"), None)

    def transcribes(self, speaker: Speaker) -> bool:
        return self.spoke(speaker) or (not self.cut and self._whole.transcribes(speaker))

    def in_whole_call(self, result: CheckResult) -> CheckResult:
        """The result, pointing at events by their places in the whole call."""
        places = self._places
        claims = [
            mark.model_copy(update={"event": places[mark.event], "writes": [places[index] for index in mark.writes]})
            for mark in result.claims
        ]
        return result.model_copy(update={"events": [places[index] for index in result.events], "claims": claims})


def _faults_of_whole_call(whole: Evidence) -> list[int]:
    """A part that could not be read, or a caller that misled, is not always logged where it happened."""
    events = enumerate(whole.call.events)
    return [index for index, event in events if isinstance(event, Fault) and (event.unread or event.misled)]
