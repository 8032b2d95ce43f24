"""The judge as a team uses it: with its own model and prices, and within its daily cap."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING

from django.conf import settings

from evaluations.agents.prices import price_list
from evaluations.agents.team_models import TeamModels
from evaluations.core.call import CallRecord
from evaluations.core.cost import total
from evaluations.core.masking.redactor import Redactor
from evaluations.grading.scorecard import Scorecard
from evaluations.grading.scoring import Judgement, not_asked
from evaluations.jobs.claiming import await_database
from evaluations.jobs.dispatch import stopping
from evaluations.language_models.choice import ModelChoice
from evaluations.models import JudgeReservation, JudgeSpend
from evaluations.net.throttle import ATTEMPTS
from evaluations.scoring import reservations
from evaluations.storage.privacy import redactor_of
from scenarios_app.models import Team
from scenarios_app.spec.wording import dollars

if TYPE_CHECKING:
    from evaluations.judge.judge import Case, Judge

RECHECK_SECONDS = 0.5
# A killed worker's round counts against the cap at its estimate, so a round takes only this part of what is left.
PART_FOR_A_ROUND = Decimal("0.2")
UNPRICED = "The judge's model has no price, so the daily cap could not be kept. Add it under Prices."


class TeamJudge:
    """A model's client is loaded only when a rubric needs it.

    Calls are masked before they are sent, unless they `are_masked` by the team's present settings already.
    """

    def __init__(self, team: Team, concurrency: int | None = None, *, are_masked: bool = False) -> None:
        self.team = team
        self._models = TeamModels(team)
        self._concurrency = concurrency or settings.JUDGE_CONCURRENCY
        self._redactor = Redactor(is_on=False) if are_masked else redactor_of(team)
        self._judge: Judge | None = None
        self._estimates_counted = Decimal(0)

    @property
    def model(self) -> str:
        return self._models.name("judge")

    @property
    def is_set_up(self) -> bool:
        return self._models.choice("judge").is_set_up

    @property
    def judge(self) -> "Judge":
        self._judge = self._judge or self._made(self.model, partial(self._models.choice, "judge"))
        return self._judge

    def batch_reader(self, model: str) -> "Judge":
        """Only for reading a batch that was sent for `model`. It may be at another address than the team's judge."""
        return self._made(model, self._models.batch_reader(model).named)

    def _made(self, model: str, find: Callable[[str], ModelChoice]) -> "Judge":
        from evaluations.judge.judge import Judge

        return Judge(model, price_list(self.team), self._concurrency, self._redactor, find)

    def close(self) -> None:
        if self._judge:
            self._judge.__exit__()

    def skipped(self, calls: int, card: Scorecard) -> list[Judgement]:
        why = f"The judge's daily cap of {dollars(self.team.judge_daily_cap_usd)} was reached. Regrade this later."
        return [not_asked(card, why)] * calls

    def judgements(self, calls: Sequence[CallRecord], card: Scorecard) -> list[Judgement]:
        return self.judge_each([(call, card) for call in calls])

    def judge_each(self, cases: Sequence["Case"]) -> list[Judgement]:
        """Calls that the cap has no room for are skipped, and say so. Room that others only hold is waited for."""
        judged, is_held_up = self._each_within_cap(cases)
        while is_held_up:
            time.sleep(RECHECK_SECONDS)
            more, is_held_up = self._each_within_cap(cases[len(judged) :])
            judged += more
        return judged + [self.skipped(1, card)[0] for _, card in cases[len(judged) :]]

    def within_cap(self, calls: Sequence[CallRecord], card: Scorecard) -> tuple[list[Judgement], bool]:
        """For as many of the first calls as the cap has room for, and whether there may soon be room for more."""
        return self._each_within_cap([(call, card) for call in calls])

    def _each_within_cap(self, cases: Sequence["Case"]) -> tuple[list[Judgement], bool]:
        outlooks = [self._estimate_or_judgement(call, card) for call, card in cases]
        to_ask = [(case, usd) for case, usd in zip(cases, outlooks, strict=True) if isinstance(usd, Decimal)]
        asked, is_held_up = self._ask([case for case, _ in to_ask], [usd for _, usd in to_ask])
        answers = iter(asked)
        judged = []
        for outlook in outlooks:
            judgement = next(answers, None) if isinstance(outlook, Decimal) else outlook
            if judgement is None:
                break
            judged.append(judgement)
        return judged, is_held_up

    def _estimate_or_judgement(self, call: CallRecord, card: Scorecard) -> Decimal | Judgement:
        """What asking is likely to cost, or the judgement of a call that the judge will not be asked about."""
        if not card.rubrics:
            return Judgement({})
        if reason := self.judge.why_unusable(card):
            return not_asked(card, reason)
        estimates = self.estimates([call], card)
        return not_asked(card, UNPRICED) if estimates is None else estimates[0]

    def _ask(self, cases: Sequence["Case"], estimates: Sequence[Decimal]) -> tuple[list[Judgement], bool]:
        judged: list[Judgement] = []
        while len(judged) < len(cases):  # estimates run high, so settling one round can make room for another
            if judged and stopping.is_set():
                return judged, True
            with self.reserved(estimates[len(judged) :]) as share:
                if not share.reservation:
                    return judged, share.is_held_up
                results = self.judge.judge_each(cases[len(judged) : len(judged) + share.calls])
                await_database()  # what has been paid for should not be lost to a restart
                self.settle(share.reservation, [each.usd for each in results])
            judged += results
        return judged, False

    @contextmanager
    def reserved(self, estimates: Sequence[Decimal]) -> Iterator[reservations.Share]:
        """Within the block, the judge asks again only as far as the share has room."""
        with reservations.reserved(self.team, estimates, ATTEMPTS - 1, PART_FOR_A_ROUND) as share:
            self.judge.retries.usd = share.for_retries
            yield share

    def settle(self, reservation: JudgeReservation, amounts: list[Decimal | None]) -> None:
        """Replies that came with no usage, and requests that got no reply, count against the cap at their estimate."""
        unreported = self.judge.unreported_usd - self._estimates_counted
        self._estimates_counted += unreported
        reservations.settle(reservation, total([*amounts, unreported]))
        if self.judge.timed_out:
            reservations.add_unknown_spend(reservation.team_id, reservation.day, total(self.judge.timed_out))
            self.judge.timed_out.clear()

    def estimates(self, calls: Sequence[CallRecord], card: Scorecard) -> list[Decimal] | None:
        """None if a cap is set and a model has no price."""
        amounts = [self.judge.likely_usd(call, card) for call in calls]
        if None in amounts and self.team.judge_daily_cap_usd is not None:
            return None
        return [amount or Decimal(0) for amount in amounts]


def spent_today(team: Team) -> Decimal:
    spend = JudgeSpend.objects.filter(team=team, day=reservations.spending_day()).first()
    return spend.usd if spend else Decimal(0)
