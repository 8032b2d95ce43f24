"""A caller who has to say the same again."""

import re
from collections.abc import Iterator, Sequence

from evaluations.checks.moves import MOST_REPEATS, Mistake, Move, Says
from evaluations.checks.repeats import Repeats
from evaluations.facts.evidence import Evidence
from evaluations.facts.remarks import Remark
from evaluations.language import repeating
from evaluations.language.small_talk import is_goodbye, plain
from scenarios_app.spec.wording import times

FEWEST_WORDS = 2
FEWEST_WORDS_OF_AN_ANSWER = 4  # "New York" can answer two different questions
_PROTEST = re.compile(r"\bi(?:'ve| have)? (?:already|just) (?:told you|said)\b|\b(?:told|gave) you (?:that )?already\b")


class CallerRepeats(Repeats):
    """The caller did not have to say the same again. Confirming it, or repeating it on request, is no fault."""

    label = "Caller has to repeat"
    speaker = "caller"
    fault = "The caller had to say something again"

    def is_a_repeat(self, evidence: Evidence, stretch: Sequence[Remark]) -> bool:
        earlier, heard, later = stretch[0].text, stretch[-2].text, stretch[-1].text
        if _PROTEST.search(plain(later)):
            return True
        words = repeating.gist(later)
        if len(words) < FEWEST_WORDS or not repeating.are_alike(repeating.gist(earlier), words):
            return False
        if repeating.agrees(later) or repeating.is_only_courtesy(later) or is_goodbye(later):
            return False
        if repeating.asks_to_hear_again(heard) or repeating.asks_to_confirm(heard) or words <= repeating.gist(heard):
            return False
        if repeating.asks_for_more(later) or repeating.asks_to_hear_again(later):
            return False
        if all(map(repeating.is_a_number, words)):  # digits can come twice
            return False
        return "?" not in heard or len(plain(later).split()) >= FEWEST_WORDS_OF_AN_ANSWER

    def read_back(self) -> str:
        if self.max_count:
            return f"Make the caller repeat something at most {times(self.max_count)}."
        return "Understand the caller the first time."

    def mistakes(self, ideal: list[Move]) -> Iterator[Mistake]:
        if self.max_count < MOST_REPEATS:
            exchange: list[Move] = [Says("My parcel never arrived.", "caller"), "We open at nine."]
            yield Mistake("the caller has to repeat", [*exchange * (self.max_count + 2), *ideal])
