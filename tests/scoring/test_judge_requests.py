"""The judge's and the drafter's requests, against the rules of structured outputs."""

import asyncio
import json
from decimal import Decimal

from evaluations.authoring.drafting import draft_rows
from evaluations.core.cost import Rates
from evaluations.core.pricing import Prices
from evaluations.judge.judge import Judge
from evaluations.judge.questions import MOST_RUBRICS_A_REQUEST, questions_for
from evaluations.language_models.choice import ModelChoice
from evaluations.language_models.client import ModelClient
from tests.support.calls import CONFIRMATION, agent, caller
from tests.support.chat_replies import in_turn
from tests.support.playing import RESTAURANT
from tests.support.scoring import Batches, binary, card, record
from tests.support.services import claude_json, claude_message

CALL, CARD = record(caller(), agent(CONFIRMATION)), card(binary("a"))
PASS, FAIL = ({"a": {"evidence": "", "verdict": verdict}} for verdict in ("pass", "fail"))
DISCARDED = claude_json(FAIL, stop_reason="schema_enforcement_failed")
A_DOLLAR_A_REPLY = {"m": Rates(input=1000, output=0)}


def outcomes(judgement):
    return [result.outcome for result in judgement.results.values()]


def test_the_judge_asks_again_for_a_reply_that_missed_its_schema_and_pays_for_both(anthropic):
    anthropic.answer = in_turn(DISCARDED, claude_json(PASS))
    with Judge("m", A_DOLLAR_A_REPLY, 1) as judge:
        (judgement,) = judge.judge([CALL], CARD)
    assert (outcomes(judgement), judgement.usd, judgement.met_an_outage) == (["passed"], 2, False)


def test_a_batchs_reply_that_missed_its_schema_is_paid_for_and_judged_again_later(anthropic):
    batches = Batches(lambda _: DISCARDED)
    anthropic.answer, batches.ended = batches, True
    with Judge("m", A_DOLLAR_A_REPLY, 1) as judge:
        replies = judge.batch_replies(judge.submit({7: CALL}, CARD))
        judgement = judge.read_batch(7, CALL, CARD, replies)
    assert (outcomes(judgement), judgement.usd, judgement.met_an_outage) == (["error"], Decimal("0.5"), True)


def test_a_self_hosted_judge_may_think_in_tags_and_has_no_listed_price(anthropic):
    text = f"<think>{json.dumps(FAIL)}</think>{json.dumps(PASS)}"
    anthropic.answer = lambda _: claude_message([{"type": "text", "text": text}])
    with Judge("deepseek-chat", {}, 1) as judge:
        (judgement,) = judge.judge([CALL], CARD)
    assert (outcomes(judgement), judgement.usd) == (["passed"], None)


def test_the_drafter_asks_again_too(anthropic):
    anthropic.answer = in_turn(DISCARDED, claude_json({"scenarios": [{"name": "</think>"}]}))
    client = ModelClient(ModelChoice("m"), Prices(A_DOLLAR_A_REPLY))
    assert asyncio.run(draft_rows(client, RESTAURANT, {"count": 1})) == ([{"name": "</think>"}], 2)
    assert "maxItems" not in json.dumps(anthropic.bodies)


def test_a_verdict_counts_in_any_case():
    (question,) = questions_for(card(binary("a"), binary("b"), binary("c")), "m")
    reply = ", ".join(
        f'"{slug}": {{"evidence": "", "verdict": "{verdict}"}}'
        for slug, verdict in [("a", "Pass"), ("b", "FAIL"), ("c", "Not_Applicable")]
    )
    results = question.read(record(caller(), agent(CONFIRMATION)), "end_turn", f"{{{reply}}}")
    assert [result.outcome for result in results.values()] == ["passed", "failed", "not_applicable"]


def test_a_large_scorecard_is_shared_between_requests_that_leave_room_to_think():
    scorecard = card(*(binary(f"rule {number}") for number in range(50)))
    questions = questions_for(scorecard, "m")
    assert [len(question.rubrics) for question in questions] == [MOST_RUBRICS_A_REQUEST, MOST_RUBRICS_A_REQUEST, 10]
    assert [slot for question in questions for slot, _ in question.rubrics.values()] == list(scorecard.rubrics)
    assert all(question.request("")["max_tokens"] > 8192 for question in questions)
