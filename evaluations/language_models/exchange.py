"""A request for JSON and its reply. Both are in the terms of Anthropic's Messages API, whichever API is asked."""

import re
from typing import NamedTuple, Protocol

from evaluations.core.cost import Usage
from evaluations.language.thoughts import without_thoughts
from scenarios_app.spec.base import Row

CHARACTERS_A_TOKEN = 3
_FENCED = re.compile(r"[^`{]*```(?:json)?\s*(\{.*\})\s*```[^`{]*", re.DOTALL | re.IGNORECASE)


class Reply(NamedTuple):
    """`usage` is None if the server reported none."""

    text: str
    stop_reason: str
    usage: Usage | None

    @property
    def whole_text(self) -> str:
        """Empty for a reply that was refused or cut off, even if what came would parse."""
        return self.text if self.stop_reason == "end_turn" else ""


class Api(Protocol):
    address: str

    @property
    def why_unusable(self) -> str: ...

    async def create(self, request: Row, seconds: float) -> Reply:
        """Raises an `Outage`. One that is `Unfinished` has the usage that was paid for."""

    async def close(self) -> None: ...


def json_request(model: str, instructions: str, text: str, schema: Row, max_tokens: int) -> Row:
    return {
        "model": model,
        "max_tokens": max_tokens,
        "system": instructions,
        "messages": [{"role": "user", "content": text}],
        **asking_for(schema),
    }


def asking_for(schema: Row) -> Row:
    return {"output_config": {"format": {"type": "json_schema", "schema": schema}}}


def list_schema(item: Row, length: int) -> Row:
    """A small model that is not held to a length loses count, or goes on until it is cut off."""
    return {"type": "array", "items": item, "minItems": length, "maxItems": length}


def json_in(text: str) -> str:
    """Without the reasoning before it, or a code fence around it. Tags inside the JSON are only quoted."""
    text = text.strip()
    if not text.startswith(("{", "```")):
        answer = without_thoughts(text)
        text = text[answer.start :] if answer.text else ""
    fenced = _FENCED.fullmatch(text)
    return fenced[1] if fenced else text
