"""The judge as a team uses it: with its own model and prices, and within its daily cap."""

import time
from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

from django.conf import settings

from evaluations.agents.prices import price_list
from evaluations.core.call import CallRecord
from evaluations.core.cost import total
from evaluations.core.masking.redactor import Redactor
from evaluations.grading.scorecard import Scorecard
from evaluations.grading.scoring import Judgement, not_asked
from evaluations.jobs.claiming import await_database
from evaluations.jobs.dispatch import stopping
from evaluations.models import JudgeSpend
from evaluations.scoring import reservations
from evaluations.storage.privacy import redactor_of
from scenarios_app.models import Team
from scenarios_app.spec.wording import dollars

if TYPE_CHECKING:
    from evaluations.judge.judge import Judge

RECHECK_SECONDS = 0.5
UNPRICED = "The judge's model has no price, so the daily cap could not be kept. Add it under Prices."


class TeamJudge:
    """The Anthropic SDK is loaded only when a rubric needs it.

    Calls are masked before they are sent, unless they `are_masked` by the team's present settings already.
    """

    def __init__(
        self, team: Team, concurrency: int | None = None, model: str = "", *, are_masked: bool = False
    ) -> None:
        self.team = team
        self._concurrency = concurrency or settings.JUDGE_CONCURRENCY
        self.model = model or team.judge_model or settings.JUDGE_MODEL
        self._redactor = Redactor(is_on=False) if are_masked else redactor_of(team)
        self._judge: Judge | None = None

    @property
    def judge(self) -> "Judge":
        from evaluations.judge.judge import Judge

        self._judge = self._judge or Judge(self.model, price_list(self.team), self._concurrency, self._redactor)
        return self._judge

    def close(self) -> None:
        if self._judge:
            self._judge.__exit__()

    def skipped(self, calls: int, card: Scorecard) -> list[Judgement]:
        why = f"The judge's daily cap of {dollars(self.team.judge_daily_cap_usd)} was reached. Regrade this later."
        return [not_asked(card, why)] * calls

    def judgements(self, calls: Sequence[CallRecord], card: Scorecard) -> list[Judgement]:
        """Calls that the cap has no room for are skipped, and say so. Room that others only hold is waited for."""
        judged, is_held_up = self.within_cap(calls, card)
        while is_held_up:
            time.sleep(RECHECK_SECONDS)
            more, is_held_up = self.within_cap(calls[len(judged) :], card)
            judged += more
        return judged + self.skipped(len(calls) - len(judged), card)

    def within_cap(self, calls: Sequence[CallRecord], card: Scorecard) -> tuple[list[Judgement], bool]:
        """For as many of the first calls as the cap has room for, and whether there may soon be room for more."""
        if not card.rubrics:
            return [Judgement({})] * len(calls), False
        if not self.judge.has_key:
            return self.judge.judge(calls, card), False
        if (estimates := self.estimates(calls, card)) is None:
            return [not_asked(card, UNPRICED)] * len(calls), False
        judged: list[Judgement] = []
        while len(judged) < len(calls):  # estimates run high, so settling one round can make room for another
            if judged and stopping.is_set():
                return judged, True
            with reservations.reserved(self.team, estimates[len(judged) :]) as share:
                if not share.reservation:
                    return judged, share.is_held_up
                results = self.judge.judge(calls[len(judged) : len(judged) + share.calls], card)
                await_database()  # what has been paid for should not be lost to a restart
                reservations.settle(share.reservation, total([each.usd for each in results]))
            judged += results
        return judged, False

    def estimates(self, calls: Sequence[CallRecord], card: Scorecard) -> list[Decimal] | None:
        """None if a cap is set and a model has no price."""
        amounts = [self.judge.likely_usd(call, card) for call in calls]
        if None in amounts and self.team.judge_daily_cap_usd is not None:
            return None
        return [amount or Decimal(0) for amount in amounts]


def spent_today(team: Team) -> Decimal:
    spend = JudgeSpend.objects.filter(team=team, day=reservations.spending_day()).first()
    return spend.usd if spend else Decimal(0)
