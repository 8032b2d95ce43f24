"""Putting calls to the judge: at once, or through Message Batches."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, Self

import uvloop
from pydantic import ValidationError

from evaluations.core.call import CallRecord
from evaluations.core.cost import Rates, Usage, total
from evaluations.core.masking.redactor import Redactor
from evaluations.core.pricing import Prices
from evaluations.core.results import MetricResult
from evaluations.grading.doubts import Doubt
from evaluations.grading.scorecard import Scorecard, Slot
from evaluations.grading.scoring import Judgement, not_asked, unjudged
from evaluations.judge.questions import BATCH_SHARE, Question, obstacle, questions_for, transcript
from evaluations.judge.sentences import Answers, SentenceQuestion
from evaluations.net import llm, outage
from evaluations.net.outage import NoReply, Outage
from evaluations.net.throttle import LASTING, Throttle

logger = logging.getLogger(__name__)
# A request that hangs holds up its worker, so the first try is cut short. Few replies take that long.
FIRST_SECONDS = 45
LATER_SECONDS = 120
BATCH_SECONDS = 300
REST_SECONDS = 60  # after an outage, so that a judge that is away does not hold up every call with an unsure sentence
NO_KEY = "No Anthropic key is set, so rubrics are not judged. Set ANTHROPIC_API_KEY."
Reply = llm.Message | Outage


class Judge:
    """A blocking front to an event loop that lives as long as this does, so that connections and limits carry over."""

    def __init__(
        self, model: str, prices: Mapping[str, Rates], concurrency: int, redactor: Redactor | None = None
    ) -> None:
        self.model = model
        self._prices = Prices(prices)
        self._masked = redactor or Redactor()
        self._claude = llm.Claude()
        self._throttle = Throttle(concurrency, has_worked=True)
        self._runner = asyncio.Runner(loop_factory=uvloop.new_event_loop)
        self._questions: dict[int, tuple[Scorecard, list[Question]]] = {}
        self._broken: dict[str, Outage] = {}
        self._rests_until = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._runner.run(self._claude.close())
        self._runner.close()

    @property
    def has_key(self) -> bool:
        return self._claude.has_key

    def questions(self, card: Scorecard) -> list[Question]:
        if id(card) not in self._questions:
            self._questions[id(card)] = (card, questions_for(card, self.model))
        return self._questions[id(card)][1]

    def likely_usd(self, call: CallRecord, card: Scorecard) -> Decimal | None:
        """None if a model has no price."""
        if obstacle(call, text := transcript(call)):
            return Decimal(0)
        parts = [self._usd(question.likely_usage(text)) for question in self.questions(card)]
        return None if None in parts else total(parts)

    def judge(self, calls: Sequence[CallRecord], card: Scorecard) -> list[Judgement]:
        if not self.has_key:
            return [not_asked(card, NO_KEY)] * len(calls)

        async def every() -> list[Judgement]:
            return await asyncio.gather(*(self._judge(self._masked(call), card) for call in calls))

        return self._runner.run(every())

    async def _judge(self, call: CallRecord, card: Scorecard) -> Judgement:
        if reason := obstacle(call, text := transcript(call)):
            return unjudged(card, *reason)
        spent: list[Usage] = []
        replies = [await self._ask(question, text, spent) for question in self.questions(card)]
        return self._read(call, card, replies, total([self._usd(usage) for usage in spent]))

    def likely_reading_usd(self, doubt: Doubt) -> Decimal | None:
        return self._usd(SentenceQuestion(self.model, doubt).likely_usage())

    def read_sentences(self, doubts: Sequence[Doubt]) -> list[Answers]:
        if time.monotonic() < self._rests_until:
            return [Answers({}, None)] * len(doubts)

        async def every() -> list[Answers]:
            return await asyncio.gather(*(self._read_sentences(doubt) for doubt in doubts))

        return self._runner.run(every())

    async def _read_sentences(self, doubt: Doubt) -> Answers:
        question = SentenceQuestion(self.model, doubt)
        spent: list[Usage] = []
        reply = await self._ask(question, question.text(self._masked), spent)
        usd = total([self._usd(usage) for usage in spent])
        if not isinstance(reply, Outage):
            return Answers(question.read(reply.stop_reason, reply.text), usd)
        logger.warning("The judge could not read a call's sentences. %s", reply.message)
        if reply.kind not in LASTING:
            self._rests_until = time.monotonic() + REST_SECONDS
        return Answers({}, usd)

    async def _ask(self, question: Question | SentenceQuestion, text: str, spent: list[Usage]) -> Reply:
        """Adds to `spent` for every reply, since one that is asked for again was paid for too."""
        seconds = FIRST_SECONDS

        async def attempt() -> llm.Message:
            nonlocal seconds
            if question.model in self._broken:  # a wrong key or model need not be tried for every call
                raise self._broken[question.model]
            try:
                message = await self._claude.create(question.request(text), seconds)
            except NoReply:
                seconds = LATER_SECONDS
                raise
            spent.append(message.usage_of(question.model))
            return message.unless_broken_off()

        try:
            return await self._throttle.send(attempt)
        except Outage as error:
            if error.kind == "setup":
                self._broken[question.model] = Outage(error.message, "setup")
            return error

    def _usd(self, usage: Usage) -> Decimal | None:
        return self._prices.priced(usage, self._claude.address).usd

    def _read(self, call: CallRecord, card: Scorecard, replies: Sequence[Reply], usd: Decimal | None) -> Judgement:
        results: dict[Slot, MetricResult] = {}
        for question, reply in zip(self.questions(card), replies, strict=True):
            if isinstance(reply, Outage):
                results |= question.all("error", reply.message)
            else:
                results |= question.read(call, reply.stop_reason, reply.text)
        outages = {reply.kind for reply in replies if isinstance(reply, Outage)}
        return Judgement(results, usd, met_an_outage=bool(outages - set(LASTING)), needs_mending="setup" in outages)

    def submit(self, calls: Mapping[int, CallRecord], card: Scorecard) -> str | None:
        """Start a batch for calls by their keys, and return its id. None if no call needs the judge."""
        requests: list[Any] = [
            {"custom_id": f"{key}-{number}", "params": question.request(text)}
            for key, call in calls.items()
            if not obstacle(call, text := transcript(self._masked(call)))
            for number, question in enumerate(self.questions(card))
        ]
        return self._runner.run(self._claude.start_batch(requests, BATCH_SECONDS)) if requests else None

    def batch_replies(self, batch_id: str) -> dict[str, dict[str, Any]] | None:
        """None while the batch is still being worked on."""
        return self._runner.run(self._claude.batch_results(batch_id, BATCH_SECONDS))

    def read_batch(
        self, key: int, call: CallRecord, card: Scorecard, replies: Mapping[str, dict[str, Any]]
    ) -> Judgement:
        if reason := obstacle(call, transcript(call)):
            return unjudged(card, *reason)
        custom_ids = [f"{key}-{number}" for number in range(len(self.questions(card)))]
        its_own = {custom_id: replies.get(custom_id, {}) for custom_id in custom_ids}
        usable = [_unless_broken_off(_batch_reply(result)) for result in its_own.values()]
        return self._read(self._masked(call), card, usable, self.batch_usd(card, its_own))

    def batch_usd(self, card: Scorecard, replies: Mapping[str, dict[str, Any]]) -> Decimal | None:
        """For every reply, including those about calls that have grown since and left the batch."""
        models = [question.model for question in self.questions(card)]
        usd = total(
            [
                self._usd(reply.usage_of(models[int(custom_id.rpartition("-")[2])]))
                for custom_id, result in replies.items()
                if not isinstance(reply := _batch_reply(result), Outage)
            ]
        )
        return usd and usd * BATCH_SHARE


def _unless_broken_off(reply: Reply) -> Reply:
    """As an outage, it has its call judged again later."""
    if isinstance(reply, llm.Message) and reply.is_broken_off:
        return outage.broken_off(llm.WHO, reply.stop_reason)
    return reply


def _batch_reply(result: Mapping[str, Any]) -> Reply:
    try:
        return llm.Message.model_validate(result.get("message"))
    except ValidationError:
        detail = outage.message_in(result.get("error"))
        return Outage(
            f"The batch gave no reply for this call ({result.get('type', 'missing')}). {detail}".strip(), "lost"
        )
