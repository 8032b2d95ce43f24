"""The steps that an agent takes between the end of the caller's words and its own. They come from its traces."""

from typing import NamedTuple

STAGES = {
    "turn_detection": "Turn detection",
    "recognition": "Recognition",
    "model": "Model",
    "tool": "Tool",
    "synthesis": "Synthesis",
}


class Step(NamedTuple):
    """`start_ms` counts from 1970, by the agent's clock. `name` is that of its model or tool."""

    start_ms: int
    duration_ms: int
    stage: str
    name: str = ""
    failed: bool = False
