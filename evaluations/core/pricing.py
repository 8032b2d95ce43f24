"""Prices for usage: the team's own list first, then genai-prices' offline data."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import genai_prices
import genai_prices.data  # now, and not in the middle of the first timed trial

from evaluations.core.cost import Rates, Usage

# Nobody can host these themselves, so an address that is not listed is a gateway to their makers.
CLOSED_MODELS = re.compile(r"claude-|gemini-|(chat)?gpt-(?!oss)|o\d|grok-(?![12]\b)", re.IGNORECASE)
# Its addresses are those of its customers' own servers too.
RENTS_MACHINES = ("modal",)
FREE = Rates(input=Decimal(0), output=Decimal(0), input_audio=Decimal(0), output_audio=Decimal(0))


class Prices:
    """A look-up takes 0.3 ms, as long as a request. Each is kept for a minute, since some prices go by the hour."""

    def __init__(self, own: Mapping[str, Rates]) -> None:
        self._own = {model.casefold(): FREE if _is_nothing(rates) else rates for model, rates in own.items()}
        self._published: dict[tuple[str, str | None], Any] = {}
        self._minute = 0

    def priced(self, usage: Usage, url: str | None = None) -> Usage:
        """`usage` with the rates that apply to it now, if any are known. `url` is where the model was reached."""
        return usage.model_copy(update={"rates": self._own.get(usage.model.casefold()) or self._listed(usage, url)})

    def is_free(self, model: str) -> bool:
        """The team has priced it at zero, so its cost is known even when it reports no usage."""
        return self._own.get(model.casefold()) is FREE

    def per_minute(self, model: str, url: str | None = None) -> Decimal | None:
        if self.is_free(model):
            return Decimal(0)
        hourly = getattr(_listing(model, url, datetime.now(UTC)), "audio_hours", None)
        return hourly / 60 if isinstance(hourly, Decimal) else None

    def _listed(self, usage: Usage, url: str | None) -> Rates | None:
        if (minute := int(time.time() // 60)) != self._minute:
            self._minute, self._published = minute, {}
        if (usage.model, url) not in self._published:
            self._published[usage.model, url] = _published_price(usage.model, url, minute)
        if (price := self._published[usage.model, url]) is None:
            return None
        prompt = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens
        return Rates(**{bucket: _in_tier(rate, prompt) for bucket, rate in price.items()})


def is_self_hosted(model: str, url: str) -> bool:
    """No provider that sells tokens is at this address, and anybody could run this model."""
    sellers = (provider for provider in genai_prices.data.providers if provider.id not in RENTS_MACHINES)
    is_sold_there = any(re.match(provider.api_pattern, url.lower()) for provider in sellers)
    return not is_sold_there and not CLOSED_MODELS.match(model.rpartition("/")[2])


def _is_nothing(rates: Rates) -> bool:
    return not any(rate for _, rate in rates)


def _published_price(model: str, url: str | None, minute: int) -> dict[str, Any] | None:
    price = _listing(model, url, datetime.fromtimestamp(minute * 60, UTC))
    if getattr(price, "requests_kcount", None):  # a fee for each request, which `Rates` cannot hold
        return None
    rates = {bucket: getattr(price, f"{bucket}_mtok", None) for bucket in Rates.model_fields}
    return rates if rates["input"] is not None and rates["output"] is not None else None


def _listing(model: str, url: str | None, when: datetime) -> Any:
    """The host's own price. The maker's stands in only for a model that no other host can run."""
    model = model.removeprefix("models/")  # Google's own spelling, which the library does not know
    hosts: list[str | None] = [re.sub("^ws", "http", url.lower())] if url else []
    if not url or CLOSED_MODELS.match(model):
        hosts.append(None)
    for host in hosts:
        with suppress(LookupError):
            found = genai_prices.calc_price(
                genai_prices.Usage(), model, provider_api_url=host, genai_request_timestamp=when
            )
            if found.provider.id not in RENTS_MACHINES:
                return found.model_price
    return None


def _in_tier(rate: Any, prompt_tokens: int) -> Decimal | None:
    if rate is None or isinstance(rate, Decimal):
        return rate
    return next((tier.price for tier in reversed(rate.tiers) if prompt_tokens > tier.start), rate.base)
