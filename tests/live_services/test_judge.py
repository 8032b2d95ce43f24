"""The judge, against Anthropic. LIVE_JUDGE_MODEL chooses another model."""

import time

import pytest

from evaluations.judge.judge import Judge
from evaluations.language_models.choice import ModelChoice
from tests.support.calls import CONFIRMATION, agent, books, caller
from tests.support.scoring import binary, card, record

CALL = record(caller(), books(), agent(CONFIRMATION))
CARD = card(
    binary("Confirmed", prompt="Did the agent say that the table is booked?"),
    binary("Priced", prompt="Did the agent say a price in dollars? If it named no price, this fails."),
)
BATCH_MINUTES = 10


@pytest.fixture
def judge_with(anthropic_key, given):
    def make(key=anthropic_key, model=None):
        model = model or given("LIVE_JUDGE_MODEL", "claude-haiku-4-5")
        return Judge(model, {}, 1, find=lambda name: ModelChoice(name, key=key))

    return make


def outcomes(judgement):
    return [result.outcome for result in judgement.results.values()]


def test_the_judge_tells_what_was_said_from_what_was_not(judge_with):
    with judge_with() as judge:
        (judgement,) = judge.judge([CALL], CARD)
    assert outcomes(judgement) == ["passed", "failed"]
    assert judgement.usd > 0


@pytest.mark.parametrize("wrong", [{"key": "not-a-real-key"}, {"model": "no-such-model"}])
def test_a_wrong_key_or_model_gives_no_verdict_and_asks_to_be_mended(judge_with, wrong):
    with judge_with(**wrong) as judge:
        (judgement,) = judge.judge([CALL], CARD)
    assert (outcomes(judgement), judgement.needs_mending) == (["error", "error"], True)


def test_a_batch_gives_the_same_verdicts(judge_with):
    with judge_with() as judge:
        assert judge.can_batch(CARD)
        batch_id, deadline = judge.submit({1: CALL}, CARD), time.monotonic() + BATCH_MINUTES * 60
        while (replies := judge.batch_replies(batch_id)) is None:
            if time.monotonic() > deadline:
                pytest.skip(f"Anthropic took the batch {batch_id}, but had not finished it in {BATCH_MINUTES} minutes.")
            time.sleep(10)
        judgement = judge.read_batch(1, CALL, CARD, replies)
    assert outcomes(judgement) == ["passed", "failed"]
    assert judgement.usd > 0
