import pytest

from evaluations.connectors.usage import openai_usage


@pytest.mark.parametrize(
    "counts",
    [
        {"prompt_tokens": 5300, "total_tokens": 5320},
        {"prompt_tokens": 300, "total_tokens": 5320},
        {"prompt_tokens": 300, "total_tokens": 320},
        {"prompt_tokens": 300},
    ],
)
def test_cached_tokens_count_once_whether_or_not_the_prompts_count_has_them(counts):
    usage = openai_usage("m", counts | {"completion_tokens": 20, "cache_read_input_tokens": 5000})
    assert (usage.input_tokens, usage.cache_read_tokens, usage.output_tokens) == (300, 5000, 20)
