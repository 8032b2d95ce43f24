"""An agent that says the same again."""

import re
from collections.abc import Iterator, Sequence

from evaluations.checks.moves import MOST_REPEATS, Mistake, Move, Says
from evaluations.checks.repeats import Repeats, tool_worked_during
from evaluations.core.call import Speech
from evaluations.facts.evidence import Evidence
from evaluations.facts.remarks import Remark
from evaluations.language import repeating
from evaluations.language.small_talk import is_acknowledgement, is_farewell, is_holding
from scenarios_app.spec.wording import times

FEWEST_WORDS_TOLD = 3
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])(?=.)")


class AgentRepeats(Repeats):
    """The agent did not ask or say the same again. A read-back, or a repeat that the caller asked for, is no fault."""

    label = "Agent repeats itself"
    speaker = "agent"
    fault = "The agent repeated itself"

    def is_a_repeat(self, evidence: Evidence, stretch: Sequence[Remark]) -> bool:
        earlier, heard, later = stretch[0], stretch[-2], stretch[-1]
        if not (_says_the_same(earlier.text, later.text) or _asks_the_same(stretch)):
            return False
        if is_acknowledgement(later.text) or is_holding(later.text) or is_farewell(later.text):
            return False
        if repeating.asks_to_hear_again(heard.text) or repeating.asks_to_confirm(heard.text):
            return False
        if repeating.asks_to_confirm(later.text) and not repeating.asks_to_confirm(earlier.text):
            return False
        return not (_was_talked_over(evidence, earlier, stretch[1]) or tool_worked_during(evidence, stretch))

    def read_back(self) -> str:
        return f"Repeat itself at most {times(self.max_count)}." if self.max_count else "Not repeat itself unasked."

    def mistakes(self, ideal: list[Move]) -> Iterator[Mistake]:
        if self.max_count < MOST_REPEATS:
            exchange: list[Move] = ["Which day suits you best?", Says("Monday.", "caller")]
            yield Mistake("the agent repeats itself", [*exchange * (self.max_count + 2), *ideal])


def _says_the_same(earlier: str, later: str) -> bool:
    words = repeating.gist(later)
    if len(words) < FEWEST_WORDS_TOLD or repeating.asks_for_more(_last_question(later)):
        return False
    return repeating.are_alike(repeating.gist(earlier), words)


def _asks_the_same(stretch: Sequence[Remark]) -> bool:
    """A like question about something new, as in "There is one at six. Does that suit you?", is another question."""
    earlier, heard, later = stretch[0].text, stretch[-2].text, stretch[-1].text
    question = _last_question(later)
    if repeating.asks_for_more(question) or "?" in heard:  # after an aside, it may go back to its question
        return False
    if not repeating.are_alike(repeating.gist(_last_question(earlier)), repeating.gist(question)):
        return False
    lead_in = later.removesuffix(question)
    is_only_a_nod = len(repeating.gist(lead_in)) <= FEWEST_WORDS_TOLD and is_acknowledgement(lead_in)
    return is_only_a_nod or repeating.asks_to_hear_again(lead_in) or repeating.is_only_courtesy(lead_in)


def _last_question(text: str) -> str:
    last = _SENTENCE_BREAK.split(text)[-1]
    return last if last.endswith(("?", "？")) else ""


def _was_talked_over(evidence: Evidence, said: Remark, reply: Remark) -> bool:
    last, first = evidence.call.events[said.events[-1]], evidence.call.events[reply.events[0]]
    if not isinstance(last, Speech) or last.end_ms is None or first.at_ms is None:
        return False
    return first.at_ms < last.end_ms
