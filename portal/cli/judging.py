"""The judge with no database. It has no cap, and its readings of sentences last as long as the command."""

import os
from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

from evaluations.grading.doubts import Doubt, Meanings
from evaluations.judge.keys import is_key_set
from evaluations.language.claims.statements import Meaning
from portal.defaults import DEFAULT_MODEL

if TYPE_CHECKING:
    from evaluations.judge.judge import Judge


class LocalJudge:
    """The Anthropic SDK is loaded only when a rubric or an unsure sentence needs it."""

    def __init__(self, concurrency: int) -> None:
        self.may_ask = is_key_set()
        self._concurrency = concurrency
        self._judge: Judge | None = None
        self._meanings: dict[str, Meaning] = {}

    @property
    def judge(self) -> "Judge":
        from evaluations.judge.judge import Judge

        model = os.environ.get("VOICEPROOF_JUDGE_MODEL") or DEFAULT_MODEL
        self._judge = self._judge or Judge(model, {}, self._concurrency)
        return self._judge

    def close(self) -> None:
        if self._judge:
            self._judge.__exit__()

    def recall(self, sentences: Collection[str]) -> Meanings:
        return {sentence: self._meanings[sentence] for sentence in sentences if sentence in self._meanings}

    def ask(self, doubts: Sequence[Doubt]) -> list[Decimal | None]:
        answers = self.judge.read_sentences(doubts) if self.may_ask else []
        for each in answers:
            self._meanings |= each.meanings
        return [each.usd for each in answers]
