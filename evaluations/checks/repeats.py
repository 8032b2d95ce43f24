"""What the two checks of repeating share."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from pydantic import Field

from evaluations.checks.base import Check
from evaluations.core.call import Speaker, ToolResult
from evaluations.core.results import CheckResult
from evaluations.facts.evidence import Evidence
from evaluations.facts.finding import NO_TRANSCRIPT
from evaluations.facts.remarks import Remark, remarks_in
from evaluations.language.repeating import asks_for_more
from scenarios_app.spec.wording import quoted, times


def tool_worked_during(evidence: Evidence, stretch: Sequence[Remark]) -> bool:
    """After a tool has done its work, the same words can be about the next thing."""
    between = evidence.call.events[stretch[0].events[-1] : stretch[-1].events[-1]]
    return any(isinstance(event, ToolResult) and event.ok for event in between)


def _stretches_to(evidence: Evidence, remarks: Sequence[Remark], last: int) -> Iterator[Sequence[Remark]]:
    """From the same speaker's remark before, and from the one before that unless the talk has moved on since."""
    if last >= 2:
        yield remarks[last - 2 : last + 1]
    if last >= 4:
        stretch = remarks[last - 4 : last + 1]
        if not (tool_worked_during(evidence, stretch) or any(asks_for_more(each.text) for each in stretch[1:3])):
            yield stretch


class Repeats(Check):
    fits_a_turn = False
    speaker: ClassVar[Speaker]
    fault: ClassVar[str]
    max_count: int = Field(0, ge=0, title="At most")

    def is_a_repeat(self, evidence: Evidence, stretch: Sequence[Remark]) -> bool:
        """`stretch` runs from an earlier remark of the speaker's to the one in question."""
        raise NotImplementedError

    def evaluate(self, evidence: Evidence) -> CheckResult:
        finding = self.finding(evidence, self.speaker)
        if not evidence.spoke(self.speaker):
            return finding.undecided(f"The {self.speaker} said nothing." if evidence.speech else NO_TRANSCRIPT)
        if gap := evidence.gap("agent", "caller"):  # it may hold the request to say it again
            return finding.unread(gap)
        repeats = self._repeats(evidence)
        events = [remark.events[0] for pair in repeats for remark in pair]
        if len(repeats) > self.max_count:
            return finding.failed(
                f"{self.fault} {times(len(repeats))}, first with {quoted(repeats[0][1].text)}", events
            )
        if repeats:
            return finding.passed(f"{self.fault} {times(len(repeats))}, which is within the limit.", events)
        return finding.passed(f"The {self.speaker} repeated nothing without cause.")

    def _repeats(self, evidence: Evidence) -> list[tuple[Remark, Remark]]:
        remarks = remarks_in(evidence)
        repeats = []
        for number, remark in enumerate(remarks):
            if remark.speaker != self.speaker:
                continue
            for stretch in _stretches_to(evidence, remarks, number):
                if self.is_a_repeat(evidence, stretch):
                    repeats.append((stretch[0], remark))
                    break
        return repeats
