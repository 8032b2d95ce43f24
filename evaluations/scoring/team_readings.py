"""What a team's judge has said that sentences mean: asked for once, within the daily cap, and kept."""

import hashlib
import time
from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import cast

from evaluations.grading.doubts import Doubt, Meanings
from evaluations.jobs.claiming import await_database
from evaluations.jobs.dispatch import stopping
from evaluations.judge.sentences import Answers
from evaluations.models import SentenceReading
from evaluations.scoring.judging import RECHECK_SECONDS, TeamJudge
from scenarios_app.models import Team

DIGESTS_A_QUERY = 10_000


class TeamReadings:
    """With no `judge` or one that is not set up, it only recalls."""

    def __init__(self, team: Team, judge: TeamJudge | None = None) -> None:
        self._team = team
        self._judge = judge if judge and judge.is_set_up else None
        self._stored = SentenceReading.objects.filter(team=self._team)

    def can_answer(self) -> bool:
        return bool(self._judge) or self._stored.exists()

    def recall(self, sentences: Collection[str]) -> Meanings:
        by_digest = {self._digest(sentence): sentence for sentence in sentences}
        digests = list(by_digest)
        found: list[tuple[str, str]] = []
        for first in range(0, len(digests), DIGESTS_A_QUERY):
            found += self._stored.filter(digest__in=digests[first : first + DIGESTS_A_QUERY]).values_list(
                "digest", "meaning"
            )
        return cast(Meanings, {by_digest[digest]: meaning for digest, meaning in found})

    def ask(self, doubts: Sequence[Doubt]) -> list[Decimal | None]:
        if not self._judge:
            return []
        judge = self._judge.judge
        amounts = [judge.likely_reading_usd(doubt) for doubt in doubts]
        if None in amounts and self._team.judge_daily_cap_usd is not None:
            return []
        estimates = [amount or Decimal(0) for amount in amounts]
        costs: list[Decimal | None] = []
        while len(costs) < len(doubts):
            with self._judge.reserved(estimates[len(costs) :]) as share:
                if share.reservation:
                    answers = judge.read_sentences(doubts[len(costs) : len(costs) + share.calls])
                    await_database()  # what has been paid for should not be lost to a restart
                    self._store(answers)
                    self._judge.settle(share.reservation, [each.usd for each in answers])
                    costs += [each.usd for each in answers]
                elif share.is_held_up and not stopping.is_set():
                    time.sleep(RECHECK_SECONDS)
                else:
                    break
        return costs

    def _store(self, answers: Sequence[Answers]) -> None:
        """Where two workers asked at once, the first answer stands. Sorted, so that they cannot deadlock."""
        meanings = {self._digest(said): meaning for each in answers for said, meaning in each.meanings.items()}
        rows = [SentenceReading(team=self._team, digest=key, meaning=meanings[key]) for key in sorted(meanings)]
        SentenceReading.objects.bulk_create(rows, ignore_conflicts=True)

    def _digest(self, sentence: str) -> str:
        return hashlib.sha256(f"{self._team.pk} {sentence}".encode()).hexdigest()
