"""How a trial is played: in text, or with sound at one of three stages and over some kind of line."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

STAGES = {"crawl": "Crawl", "walk": "Walk", "run": "Run"}
STAGES_EXPLAINED = {
    "crawl": "synthetic speech, in several voices",
    "walk": "recordings of people",
    "run": "a caller who cuts in and says “I see”",
}
CONDITIONS = {
    "clean": "Clean",
    "telephone": "Telephone",
    "noise": "Noise",
    "background_speech": "Background speech",
    "packet_loss": "Packet loss",
}
FLUENT = "none"


class Setting(NamedTuple):
    """`repeat` counts the trials of one scenario in this setting, from 0. It chooses the voice or the recording."""

    stage: str = "crawl"
    condition: str = "clean"
    repeat: int = 0


def setting_of(trial_number: int, stages: Sequence[str], conditions: Sequence[str]) -> Setting | None:
    """None for a text run. The pairs take turns, so that a run which ends early has covered them evenly."""
    if not (pairs := list(product(stages, conditions))):
        return None
    repeat, place = divmod(trial_number - 1, len(pairs))
    return Setting(*pairs[place], repeat)
