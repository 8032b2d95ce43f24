"""One small request, to see that a model can be reached and answers in JSON."""

import time
from contextlib import aclosing
from typing import Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from evaluations.core.cost import Usage
from evaluations.language_models.client import ModelClient
from evaluations.language_models.exchange import Reply, json_request
from evaluations.net.outage import Outage

SECONDS = 30
MAX_TOKENS = 4096  # thinking counts too
INSTRUCTIONS = "Say whether the agent who spoke the user message was polite."
SAID = "Thank you for calling, and have a lovely evening."


class _Answer(BaseModel, extra="forbid"):
    polite: Literal["yes", "no"]


class Tried(NamedTuple):
    works: bool
    message: str


async def try_model(client: ModelClient) -> Tried:
    """It closes the client."""
    model = client.choice.model
    request = json_request(model, INSTRUCTIONS, SAID, _Answer.model_json_schema(), MAX_TOKENS)
    spent: list[Usage] = []
    async with aclosing(client):
        is_priced = client.priced(Usage(model=model)).rates is not None
        began = time.monotonic()
        try:
            await client.ask(request, _answer_in, spent.append, SECONDS, may_repeat=lambda _: False)
        except Outage as outage:
            return Tried(False, outage.message)
    answered = f"{model} answered in the form asked for, in {time.monotonic() - began:.1f} s."
    return Tried(True, f"{answered} {_on_cost(spent[0], is_priced)}".strip())


def _answer_in(reply: Reply) -> _Answer:
    try:
        return _Answer.model_validate_json(reply.whole_text.lower())
    except ValidationError:
        why = f"It answered, but not with the JSON that was asked for (it ended with {reply.stop_reason})."
        raise Outage(f"{why} Use a model and a server that support structured output.", "lost") from None


def _on_cost(spent: Usage, is_priced: bool) -> str:
    if not is_priced:
        return "It has no price, so it cannot judge under a daily cap. Add one under Prices."
    if spent.usd is None:
        return "It reports no usage, so its cost is unknown, and the daily cap counts an estimate."
    return "" if spent.usd else "It is counted as free. If you pay for it, add its price under Prices."
