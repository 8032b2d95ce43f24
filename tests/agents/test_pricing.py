from datetime import UTC, datetime
from types import SimpleNamespace

import genai_prices
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluations.core.cost import Rates, Usage
from evaluations.core.pricing import Prices

PRICES = Prices({})
tokens = st.integers(0, 400_000)


@given(
    st.sampled_from(["claude-sonnet-4-5", "claude-sonnet-5-6", "gpt-4o-mini", "gemini-2.5-pro"]),
    tokens,
    tokens,
    tokens,
    tokens,
)
def test_our_quick_sum_equals_the_librarys_tiers_included(model, fresh, output, read, written):
    ours = Usage(
        model=model, input_tokens=fresh, output_tokens=output, cache_read_tokens=read, cache_write_tokens=written
    )
    theirs = genai_prices.Usage(
        input_tokens=fresh + read + written, output_tokens=output, cache_read_tokens=read, cache_write_tokens=written
    )
    assert PRICES.priced(ours).usd == pytest.approx(genai_prices.calc_price(theirs, model).total_price)


def test_a_price_that_goes_by_the_hour_changes_during_a_run(monkeypatch):
    prices, seen = Prices({}), set()
    for hour in range(24):
        when = datetime(2026, 10, 13, hour, tzinfo=UTC)
        monkeypatch.setattr("evaluations.core.pricing.time", SimpleNamespace(time=when.timestamp))
        theirs = genai_prices.calc_price(
            genai_prices.Usage(input_tokens=1000), "deepseek-v4-pro", genai_request_timestamp=when
        )
        assert prices.priced(Usage(model="deepseek-v4-pro", input_tokens=1000)).usd == theirs.total_price
        seen.add(theirs.total_price)
    assert len(seen) > 1


def test_googles_long_name_for_a_model_has_its_price():
    long, short = (PRICES.priced(Usage(model=name)).rates for name in ("models/gemini-4-live", "gemini-4-live"))
    assert long == short is not None


@pytest.mark.parametrize("model", ["deepseek-chat", "mistral-small-latest", "gpt-oss-120b", "kimi-k2.5", "command-r"])
@pytest.mark.parametrize(
    "url", ["http://localhost:11434/v1", "https://llm.example.com", "https://us--vllm.modal.run/v1"]
)
def test_a_self_hosted_model_has_only_the_teams_own_price(model, url):
    usage = Usage(model=model, input_tokens=10**6)
    assert PRICES.priced(usage, url).usd is None
    assert Prices({model: Rates(input=2, output=2)}).priced(usage, url).usd == 2


def test_an_open_model_has_its_hosts_price_and_no_other_hosts():
    usage = Usage(model="deepseek-chat")
    assert PRICES.priced(usage, "https://API.deepseek.com/v1").rates == PRICES.priced(usage).rates is not None
    assert PRICES.priced(usage, "https://api.groq.com/openai/v1").rates is None


@pytest.mark.parametrize("model", ["claude-haiku-4-5", "gpt-4o-mini", "o3", "gemini-2.5-pro", "grok-4"])
def test_a_model_that_only_its_maker_runs_keeps_its_price_behind_a_gateway(model):
    usage = Usage(model=model)
    assert PRICES.priced(usage, "http://gateway.example:4000").rates == PRICES.priced(usage).rates is not None


def test_a_model_with_a_fee_for_each_request_is_not_priced_by_its_tokens_alone():
    assert PRICES.priced(Usage(model="sonar"), "https://api.perplexity.ai").rates is None
