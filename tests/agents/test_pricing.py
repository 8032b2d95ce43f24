import genai_prices
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluations.core.cost import Usage
from evaluations.pricing import Prices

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
