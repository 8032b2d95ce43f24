"""The judge with no database. It has no cap, and its readings of sentences last as long as the command."""

from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

from evaluations.core.call import CallRecord
from evaluations.grading.doubts import Doubt, Meanings
from evaluations.language.claims.statements import Meaning
from evaluations.language_models.choice import from_environment

if TYPE_CHECKING:
    from evaluations.grading.scorecard import Scorecard
    from evaluations.grading.scoring import Judgement
    from evaluations.judge.judge import Judge


class LocalJudge:
    """A model's client is loaded only when a rubric or an unsure sentence needs it."""

    def __init__(self, concurrency: int) -> None:
        self._choice = from_environment("judge")
        self.may_ask = self._choice.is_set_up
        self._concurrency = concurrency
        self._judge: Judge | None = None
        self._meanings: dict[str, Meaning] = {}

    @property
    def judge(self) -> "Judge":
        from evaluations.judge.judge import Judge

        self._judge = self._judge or Judge(self._choice.model, {}, self._concurrency)
        return self._judge

    def close(self) -> None:
        if self._judge:
            self._judge.__exit__()

    def judge_each(self, cases: Sequence[tuple[CallRecord, "Scorecard"]]) -> list["Judgement"]:
        return self.judge.judge_each(cases)

    def recall(self, sentences: Collection[str]) -> Meanings:
        return {sentence: self._meanings[sentence] for sentence in sentences if sentence in self._meanings}

    def ask(self, doubts: Sequence[Doubt]) -> list[Decimal | None]:
        answers = self.judge.read_sentences(doubts) if self.may_ask else []
        for each in answers:
            self._meanings |= each.meanings
        return [each.usd for each in answers]
