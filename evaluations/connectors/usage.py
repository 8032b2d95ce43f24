"""Token counts in OpenAI's style, under each name that servers give them."""

from typing import Any

from pydantic import AliasChoices, AliasPath, Field

from evaluations.core.cost import MOST_TOKENS, Tokens, Usage
from scenarios_app.spec.base import BadInput, Record, parse

CACHE_READS = ("cached_tokens", "prompt_cache_hit_tokens", "cache_read_input_tokens", "num_cached_tokens")
CACHE_WRITES = ("cache_write_tokens", "cache_creation_input_tokens", "cache_creation_tokens")


class _Counts(Record):
    prompt: Tokens = Field(validation_alias=AliasChoices("prompt_tokens", "input_tokens"))
    completion: Tokens = Field(validation_alias=AliasChoices("completion_tokens", "output_tokens"))
    total_tokens: Tokens | None = None
    audio_in: Tokens | None = Field(None, validation_alias=AliasPath("prompt_tokens_details", "audio_tokens"))
    audio_out: Tokens | None = Field(None, validation_alias=AliasPath("completion_tokens_details", "audio_tokens"))


def openai_usage(model: str, reported: Any) -> Usage | None:
    """None if counts are null or missing. Cached and audio tokens are counted inside the prompt and the completion."""
    try:
        counts = parse(_Counts, reported)
    except BadInput:
        return None
    read, written = _largest(reported, CACHE_READS), _largest(reported, CACHE_WRITES)
    audio_in, audio_out = counts.audio_in or 0, counts.audio_out or 0
    prompt, total = counts.prompt, counts.total_tokens or 0
    if read + written > prompt or total == prompt + read + written + counts.completion:
        prompt += read + written  # a gateway to Claude may count them apart, as Claude does
    output = max(counts.completion, total - prompt)  # reasoning may be only in the total
    return Usage(
        model=model,
        input_tokens=max(prompt - read - written - audio_in, 0),
        output_tokens=max(output - audio_out, 0),
        cache_read_tokens=read,
        cache_write_tokens=written,
        input_audio_tokens=audio_in,
        output_audio_tokens=audio_out,
    )


def _largest(reported: dict[str, Any], names: tuple[str, ...]) -> int:
    """A server may give one count under several names, and leave some of them at zero."""
    places = [reported, reported.get("prompt_tokens_details"), reported.get("input_tokens_details")]
    counts = [place.get(name) for place in places if isinstance(place, dict) for name in names]
    return max((count for count in counts if isinstance(count, int) and 0 <= count <= MOST_TOKENS), default=0)
