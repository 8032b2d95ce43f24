"""What a call cost. Unknown is None, never zero."""

from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer

from scenarios_app.spec.scenario import CostDefaults

Amount = Annotated[Decimal, Field(ge=0, le=10**7), PlainSerializer(float, when_used="json")]
PARTS = {"voice_usd": "Voice minutes", "model_usd": "Models", "tools_usd": "Tools and transport"}
MOST_TOKENS = 10**10
Tokens = Annotated[int, Field(ge=0, le=MOST_TOKENS)]


class Rates(BaseModel):
    """US dollars for a million tokens. A cache rate that is not given is the input rate."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    input: Amount
    output: Amount
    cache_read: Amount | None = None
    cache_write: Amount | None = None
    input_audio: Amount | None = None
    output_audio: Amount | None = None
    cache_audio_read: Amount | None = None


class Usage(BaseModel):
    """One model request's tokens. The buckets are disjoint, so a cached token is billed once."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    model: str
    input_tokens: Tokens = 0
    output_tokens: Tokens = 0
    cache_read_tokens: Tokens = 0
    cache_write_tokens: Tokens = 0
    input_audio_tokens: Tokens = 0
    output_audio_tokens: Tokens = 0
    cache_audio_read_tokens: Tokens = 0
    rates: Rates | None = None

    @property
    def usd(self) -> Decimal | None:
        if not (rates := self.rates):
            return None
        cached_audio = rates.input_audio if rates.cache_audio_read is None else rates.cache_audio_read
        audio = [
            (self.input_audio_tokens, rates.input_audio),
            (self.output_audio_tokens, rates.output_audio),
            (self.cache_audio_read_tokens, cached_audio),
        ]
        if any(tokens and rate is None for tokens, rate in audio):  # audio costs many times what text does
            return None
        return (
            sum(tokens * rate for tokens, rate in audio if rate)
            + self.input_tokens * rates.input
            + self.output_tokens * rates.output
            + self.cache_read_tokens * (rates.input if rates.cache_read is None else rates.cache_read)
            + self.cache_write_tokens * (rates.input if rates.cache_write is None else rates.cache_write)
        ) / 1_000_000


class Cost(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)

    voice_seconds: Amount | None = None
    voice_rate_usd_per_min: Amount | None = None
    backend_usd: Amount | None = None
    tool_usd: Amount | None = None
    transport_usd: Amount | None = None
    total_usd: Amount | None = None
    caller_usd: Amount | None = None
    usage: list[Usage] = Field(default_factory=list)
    unpriced: list[str] = Field(default_factory=list)
    usage_gap: str | None = None  # usage that was never reported, so that no price would make it whole

    def with_defaults(self, defaults: CostDefaults) -> "Cost":
        stated = {name: value for name, value in defaults if value is not None and getattr(self, name) is None}
        return self.model_copy(update=stated) if stated else self

    @property
    def agent_usd(self) -> Decimal | None:
        """The agent's known spend. The simulated caller's is never part of it."""
        return total(list(self.parts.values())) if self.total_usd is None else self.total_usd

    @property
    def parts(self) -> dict[str, Decimal]:
        """Those of `PARTS` that are known. A vendor's own total is not divided."""
        seconds, rate = self.voice_seconds, self.voice_rate_usd_per_min
        parts = {
            "voice_usd": None if seconds is None or rate is None else seconds * rate / 60,
            "model_usd": total([usage.usd for usage in self.usage]) if self.backend_usd is None else self.backend_usd,
            "tools_usd": total([self.tool_usd, self.transport_usd]),
        }
        return {name: usd for name, usd in parts.items() if usd is not None and self.total_usd is None}

    @property
    def complete(self) -> bool:
        if self.total_usd is not None:
            return True
        no_rate = bool(self.voice_seconds) and self.voice_rate_usd_per_min is None
        no_seconds = bool(self.voice_rate_usd_per_min) and self.voice_seconds is None
        no_price = self.unpriced or (self.backend_usd is None and any(usage.usd is None for usage in self.usage))
        return self.agent_usd is not None and not (no_rate or no_seconds or no_price or self.usage_gap)


def total(amounts: list[Decimal | None]) -> Decimal | None:
    known = [amount for amount in amounts if amount is not None]
    return sum(known, Decimal(0)) if known else None
