"""The judge as a team uses it: with its own model and prices, and within its daily cap."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from itertools import accumulate
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from evaluations.core.call import Call
from evaluations.core.cost import total
from evaluations.core.scorecard import Scorecard
from evaluations.core.scoring import Judgement, unjudged
from evaluations.models import JudgeSpend
from evaluations.services.claiming import await_database
from evaluations.services.plans import price_list
from evaluations.services.privacy import redactor_of
from scenarios_app.models import Team
from scenarios_app.spec.wording import dollars

if TYPE_CHECKING:
    from evaluations.judge.judge import Judge

UNPRICED = "The judge's model has no price, so the daily cap could not be kept. Add it under Prices."


class TeamJudge:
    """The Anthropic SDK is loaded only when a rubric needs it."""

    def __init__(self, team: Team, concurrency: int | None = None, model: str = "") -> None:
        self.team, self._concurrency = team, concurrency or settings.JUDGE_CONCURRENCY
        self.model = model or team.judge_model or settings.JUDGE_MODEL
        self._judge: Judge | None = None

    @property
    def judge(self) -> "Judge":
        from evaluations.judge.judge import Judge

        self._judge = self._judge or Judge(self.model, price_list(self.team), self._concurrency, redactor_of(self.team))
        return self._judge

    def close(self) -> None:
        if self._judge:
            self._judge.__exit__()

    @property
    def over_cap(self) -> str:
        return f"The judge's daily cap of {dollars(self.team.judge_daily_cap_usd)} was reached. Regrade this later."

    def judgements(self, calls: Sequence[Call], card: Scorecard) -> list[Judgement]:
        """Calls that the cap has no room for are skipped, and say so."""
        judged = self.within_cap(calls, card)
        return judged + [unjudged(card, "skipped", self.over_cap)] * (len(calls) - len(judged))

    def within_cap(self, calls: Sequence[Call], card: Scorecard) -> list[Judgement]:
        """For as many of the first calls as the cap has room for."""
        if not card.rubrics:
            return [Judgement({})] * len(calls)
        if not self.judge.has_key:
            return self.judge.judge(calls, card)
        if (estimates := self.estimates(calls, card)) is None:
            return [unjudged(card, "skipped", UNPRICED)] * len(calls)
        judged: list[Judgement] = []
        while len(judged) < len(calls):  # estimates run high, so settling one round can make room for another
            day = spending_day()
            allowed, reserved = self.reserve(estimates[len(judged) :], day)
            if not allowed:
                break
            results = self.judge.judge(calls[len(judged) : len(judged) + allowed], card)
            await_database()  # what has been paid for should not be lost to a restart
            self.settle(day, reserved, total([each.usd for each in results]))
            judged += results
        return judged

    def estimates(self, calls: Sequence[Call], card: Scorecard) -> list[Decimal] | None:
        """None if a cap is set and a model has no price."""
        amounts = [self.judge.likely_usd(call, card) for call in calls]
        if None in amounts and self.team.judge_daily_cap_usd is not None:
            return None
        return [amount or Decimal(0) for amount in amounts]

    @transaction.atomic
    def reserve(self, estimates: Sequence[Decimal], day: date) -> tuple[int, Decimal]:
        """Set the estimates aside before the requests go out, so that several workers share one cap."""
        spend, _ = JudgeSpend.objects.select_for_update().get_or_create(team=self.team, day=day)
        cap, taken = self.team.judge_daily_cap_usd, spend.usd + spend.reserved_usd
        sums = [running for running in accumulate(estimates) if cap is None or taken + running <= cap]
        reserved = sums[-1] if sums else Decimal(0)
        JudgeSpend.objects.filter(pk=spend.pk).update(reserved_usd=F("reserved_usd") + reserved)
        return len(sums), reserved

    def settle(self, day: date, reserved: Decimal, spent: Decimal | None) -> None:
        JudgeSpend.objects.filter(team=self.team, day=day).update(
            usd=F("usd") + (spent or 0), reserved_usd=F("reserved_usd") - reserved
        )


def spent_today(team: Team) -> Decimal:
    spend = JudgeSpend.objects.filter(team=team, day=spending_day()).first()
    return spend.usd if spend else Decimal(0)


def spending_day() -> date:
    """In the portal's time zone, so that a page in a team's own agrees with the workers."""
    return timezone.localdate(timezone=timezone.get_default_timezone())
