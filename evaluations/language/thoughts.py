"""Reasoning that a model writes into its reply, between tags. It is never speech."""

import re
from typing import NamedTuple

CLOSERS = {
    **{f"<{name}>": f"</{name}>" for name in ("think", "thinking", "thought", "reasoning", "seed:think")},
    "[think]": "[/think]",
    "◁think▷": "◁/think▷",
    "<|channel>thought": "<channel|>",
}
TAG = re.compile("|".join(map(re.escape, [*CLOSERS, *CLOSERS.values()])), re.IGNORECASE | re.ASCII)


class Spoken(NamedTuple):
    text: str
    start: int  # of its first character, in the whole reply
    ends_in_thought: bool


def without_thoughts(reply: str) -> Spoken:
    """A reply can begin inside a thought, since some chat templates write the opening tag themselves."""
    stretches: list[tuple[int, str]] = []
    position, awaited = 0, None
    for match in TAG.finditer(reply):
        tag = match[0].lower()
        if awaited is None:
            if tag in CLOSERS or position > 0:
                stretches.append((position, reply[position : match.start()]))
            awaited = CLOSERS.get(tag)
        elif tag == awaited:
            awaited = None
        position = match.end()
    if awaited is None:
        stretches.append((position, reply[position:]))
    said = [(start + len(text) - len(text.lstrip()), text.strip()) for start, text in stretches if text.strip()]
    return Spoken(" ".join(text for _, text in said), said[0][0] if said else 0, awaited is not None)
